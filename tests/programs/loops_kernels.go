// Loops of the kinds that are split, versioned and vectorized, at sizes around a vector's length,
// on slices that overlap and on slices that are too short.
package main

import (
	"fmt"
	"math"
)

type pixel struct{ r, g, b, a uint8 }

func clamp(v, low, high int) int { return max(low, min(v, high)) }

//go:noinline
func grey(out []uint8, in []pixel) {
	for i, p := range in {
		out[i] = uint8((299*int(p.r) + 587*int(p.g) + 114*int(p.b)) / 1000)
	}
}

//go:noinline
func blend(a, b []uint8, weight, total int) {
	for i := range a {
		a[i] = uint8((int(a[i])*weight - int(b[i])*(total-weight)) / total)
	}
}

//go:noinline
func box(out, in []uint8) {
	for x := range out {
		sum := 0
		for dx := -1; dx <= 1; dx++ {
			sum += int(in[clamp(x+dx, 0, len(out)-1)])
		}
		if sum > 380 {
			out[x] = 255
		} else {
			out[x] = uint8(float32(sum) / 3)
		}
	}
}

//go:noinline
func ring(out, in []float64) (peak, residual float64) {
	n := len(out)
	for i := range out {
		v := 0.25*(in[(i+n-1)%n]+in[(i+1)%n]) + 0.5*in[i]
		change := math.Abs(v-in[i]) / (1 + math.Abs(v))
		if change > peak {
			peak = change
		}
		residual += change
		out[i] = v
	}
	return peak, residual
}

//go:noinline
func product(c, a, b [][]float64) {
	for i := range c {
		for j := range c[i] {
			for k := range b {
				c[i][j] += a[i][k] * b[k][j]
			}
		}
	}
}

//go:noinline
func knapsack(best []int32, weight int, value int32) {
	for j := len(best) - 1; j >= weight; j-- {
		best[j] = max(best[j], best[j-weight]+value)
	}
}

//go:noinline
func digest(data []uint8) (hash uint64, low uint8, odd int) {
	low = 255
	for _, b := range data {
		hash = hash*131 + uint64(b)
		low = min(low, b)
		if b%2 == 1 {
			odd++
		}
	}
	return hash, low, odd
}

//go:noinline
func commonPrefix(a, b []uint8, limit int) int {
	n := 0
	for n < limit && a[n] == b[n] {
		n++
	}
	return n
}

func series[T uint8 | int32 | float64](n int) []T {
	s := make([]T, n)
	for i := range s {
		s[i] = T(i * i * 7919 % 251)
	}
	return s
}

func matrix(rows, columns int) [][]float64 {
	m := make([][]float64, rows)
	for i := range m {
		m[i] = series[float64](columns + i)[i:]
		for j := range m[i] {
			m[i][j] /= 7
		}
	}
	return m
}

// try prints a hash of what each size leaves behind, with its panic if it has one.
func try(name string, run func(n int, keep func(...any))) {
	var text []byte
	for _, n := range []int{0, 1, 7, 8, 9, 16, 31, 32, 33, 64, 100} {
		var kept []any
		func() {
			defer func() { kept = append(kept, recover()) }()
			run(n, func(values ...any) { kept = append(kept, values...) })
		}()
		text = fmt.Appendln(text, kept...)
	}
	hash := uint32(2166136261)
	for _, b := range text {
		hash = (hash ^ uint32(b)) * 16777619
	}
	fmt.Printf("%s %08x\n", name, hash)
}

func main() {
	try("grey", func(n int, keep func(...any)) {
		in, out := make([]pixel, n), make([]uint8, min(n, 70))
		for i, v := range series[uint8](n) {
			in[i] = pixel{v, ^v, v * 3, 0}
		}
		keep(out)
		grey(out, in)
	})
	for _, shift := range []int{0, 1, 40} {
		try("blend", func(n int, keep func(...any)) {
			s := series[uint8](n + shift)
			keep(s)
			blend(s[shift:], s, 100, 255)
			blend(s[:n], s[shift:], 70000, -3)
			blend(s, s, 1, n-33)
		})
		try("box", func(n int, keep func(...any)) {
			s := series[uint8](n + shift)
			keep(s)
			box(s[shift:], s)
			box(s[:n], series[uint8](min(n, 70)))
		})
		try("ring", func(n int, keep func(...any)) {
			s := series[float64](n + 3*shift)
			keep(s)
			keep(ring(s[3*shift:], s))
		})
		try("knapsack", func(n int, keep func(...any)) {
			best := series[int32](n)
			keep(best)
			knapsack(best, shift, 9)
		})
	}
	try("product", func(n int, keep func(...any)) {
		c, a, b := matrix(3, n), matrix(3, 4), matrix(4, n)
		keep(c)
		product(c, a, b)
		product(c, a, c)
		b[2] = b[2][:n*2/3]
		product(c, a, b)
	})
	try("digest", func(n int, keep func(...any)) { keep(digest(series[uint8](n + 1)[1:])) })
	try("commonPrefix", func(n int, keep func(...any)) {
		a, b := series[uint8](80), series[uint8](90)
		keep(commonPrefix(a, b, min(n, 80)))
		b[n*n%90]++
		keep(commonPrefix(a, b, n))
		keep(commonPrefix(a, a, n))
	})
}
