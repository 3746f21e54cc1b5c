// The places where a timed loop can be, and what around it is not timed.
package bench

import (
	"fmt"
	"sync"
	"testing"
)

var sum uint32

func hash(x uint32) uint32 {
	x *= 0x9e3779b1
	return x ^ x>>15
}

func keys(n int) []uint32 {
	all := make([]uint32, n)
	for i := range all {
		all[i] = hash(uint32(i))
	}
	return all
}

func BenchmarkNoLoop(b *testing.B) { // want noloop kept
	b.ReportAllocs()
	sum = keys(1000)[999]
}

func BenchmarkFixedCount(b *testing.B) { // want noloop kept
	for i := 0; i < 1000; i++ {
		sum += hash(uint32(i))
	}
}

func BenchmarkSubs(b *testing.B) {
	b.Run("dropped", func(b *testing.B) {
		for i := 0; i < b.N; i++ {
			hash(uint32(i)) // want eliminated gone
		}
	})
	b.Run("kept whole", func(b *testing.B) { // want sound kept
		for i := 0; i < b.N; i++ {
			sum += hash(uint32(i))
		}
	})
	for _, size := range []int{16, 256} {
		b.Run(fmt.Sprint(size), func(b *testing.B) { // want sound kept
			all := keys(size)
			for i := 0; i < b.N; i++ {
				sum += hash(all[i%size])
			}
		})
	}
}

func repeat(n int) {
	for i := 0; i < n; i++ {
		hash(uint32(i)) // want eliminated gone
	}
}

func BenchmarkCountInHelper(b *testing.B) { repeat(b.N) }

func withSeed(b *testing.B, seed uint32) {
	for i := 0; i < b.N; i++ {
		sum += hash(seed + uint32(i))
	}
}

func BenchmarkLoopInHelper(b *testing.B) { withSeed(b, 1) } // want sound kept

func seeded(seed uint32) func(*testing.B) {
	return func(b *testing.B) {
		for range b.N {
			sum = hash(seed) // want hoisted kept
		}
	}
}

func BenchmarkFromFactory(b *testing.B) { b.Run("one", seeded(1)) }

func each(b *testing.B, work func(uint32)) {
	for i := 0; i < b.N; i++ {
		work(uint32(i))
	}
}

func BenchmarkCallback(b *testing.B) { // want sound kept
	each(b, func(x uint32) { sum += hash(x) })
}

func BenchmarkDroppedInClosure(b *testing.B) {
	step := func(x uint32) {
		hash(x)
	}
	for b.Loop() {
		step(sum) // want eliminated gone
	}
}

func BenchmarkParallel(b *testing.B) {
	b.RunParallel(func(pb *testing.PB) {
		for x := uint32(0); pb.Next(); x++ {
			hash(x) // want eliminated gone
		}
	})
}

func BenchmarkGoroutine(b *testing.B) { // want sound kept
	var done sync.WaitGroup
	done.Add(1)
	go func() {
		defer done.Done()
		for i := 0; i < b.N; i++ {
			sum += hash(uint32(i))
		}
	}()
	done.Wait()
}

func BenchmarkInputForEachIteration(b *testing.B) { // want sound kept
	all := keys(b.N)
	for i := 0; i < b.N; i++ {
		hash(all[i])
	}
	b.ResetTimer()
	for _, key := range all {
		sum += hash(key)
	}
}

func BenchmarkTimerStopped(b *testing.B) { // want sound kept
	for i := 0; i < b.N; i++ {
		b.StopTimer()
		hash(uint32(i))
		b.StartTimer()
		sum += hash(sum)
	}
}

func BenchmarkChecked(b *testing.B) { // want sound kept
	for i := 0; i < b.N; i++ {
		if got := hash(uint32(i) | 1); got == 0 {
			b.Fatalf("hash(%d) = %d", i|1, got)
		}
	}
}

var registered []func(*testing.B)

func BenchmarkRegistered(b *testing.B) {
	for _, f := range registered {
		b.Run("any", f) // want unknown not checked
	}
}
