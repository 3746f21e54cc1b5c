package bench

import (
	"sync/atomic"
	"testing"
)

var served atomic.Int64

// The sum that Add returns is dropped, but the addition to memory is the work.
func BenchmarkAtomicAdd(b *testing.B) { // want sound kept
	for range b.N {
		served.Add(1)
	}
}
