package main

import "testing"

// BenchmarkMixBits shows index. Here the same passes work against you. Once `mixBits` is inlined,
// nothing uses its result, so its work is removed and the benchmark times an empty loop. `phiscope
// why` finds such benchmarks, and `for b.Loop()` is the usual cure.
func BenchmarkMixBits(b *testing.B) {
	for i := 0; i < b.N; i++ {
		mixBits(uint64(i))
	}
}

func mixBits(x uint64) uint64 {
	x ^= x >> 31
	return x * 0x9e3779b97f4a7c15
}
