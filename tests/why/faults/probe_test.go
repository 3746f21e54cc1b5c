// Faults that only a run shows, beside sound benchmarks whose first iteration is dearer too.
package bench

import "testing"

var result int

func descending(n int) []int {
	xs := make([]int, n)
	for i := range xs {
		xs[i] = n - i
	}
	return xs
}

func order(xs []int) {
	for i := range xs {
		for j := i; j > 0 && xs[j] < xs[j-1]; j-- {
			xs[j], xs[j-1] = xs[j-1], xs[j]
		}
	}
}

func index(xs []int, x int) int {
	for i := range xs {
		if xs[i] == x {
			return i
		}
	}
	return -1
}

func steps(x float64) (count int) {
	for ; x > 1e-300; x /= 1e10 {
		count++
	}
	return count
}

func BenchmarkOrdered(b *testing.B) {
	xs := descending(64)
	for i := 0; i < b.N; i++ {
		order(xs) // fault state
	}
}

var shared = descending(64)

func BenchmarkOrderedForAll(b *testing.B) {
	for i := 0; i < b.N; i++ {
		order(shared) // fault state
	}
}

func BenchmarkOrderedAfresh(b *testing.B) {
	for i := 0; i < b.N; i++ {
		order(descending(64))
	}
}

func BenchmarkDecays(b *testing.B) {
	x := 1.0
	for i := 0; i < b.N; i++ {
		result = steps(x) // fault state
		x *= 0.5
	}
}

func BenchmarkGrowingSearch(b *testing.B) {
	var set []int
	for i := 0; i < b.N; i++ {
		if index(set, i) < 0 { // fault state
			set = append(set, i)
		}
	}
}

func BenchmarkSearchOfAll(b *testing.B) {
	xs := descending(b.N)
	b.ResetTimer()
	for i := 0; i < b.N; i++ {
		result = index(xs, -1) // fault size
	}
}

func BenchmarkAmortized(b *testing.B) {
	var xs []int
	for i := 0; i < b.N; i++ {
		xs = append(xs, i)
	}
	result = len(xs)
}

func BenchmarkLazyTable(b *testing.B) {
	var table []int
	for i := 0; i < b.N; i++ {
		if table == nil {
			table = descending(4096)
		}
		result = table[i&4095]
	}
}

func BenchmarkHardestFirst(b *testing.B) {
	inputs := [][]int{descending(900), descending(3), descending(5)}
	for i := 0; i < b.N; i++ {
		result = index(inputs[i%3], -1)
	}
}
