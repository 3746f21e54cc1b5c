// Two benchmarks of one function. Only the second measures it.
package checksum

import "testing"

func checksum(data []byte) uint32 {
	sum := uint32(1)
	for _, b := range data {
		sum = sum*31 + uint32(b)
	}
	return sum
}

var input = make([]byte, 1024)

func BenchmarkDiscarded(b *testing.B) {
	for i := 0; i < b.N; i++ {
		checksum(input)
	}
}

func BenchmarkKept(b *testing.B) {
	for b.Loop() {
		checksum(input)
	}
}
