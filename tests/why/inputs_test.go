// Inputs that are constant or never change, and results of which only the last is used.
package bench

import (
	"strconv"
	"testing"
)

var (
	result int
	ratio  float64
	text   string
	found  bool
	table  [256]int
)

func triangle(n int) int {
	sum := 0
	for i := 1; i <= n; i++ {
		sum += i * i
	}
	return sum
}

func isLeap(year int) bool {
	return year%4 == 0 && (year%100 != 0 || year%400 == 0)
}

func cube(x float64) float64 {
	return x*x*x - 2*x + 1
}

func scale(x, by int) int {
	if by == 0 {
		return x
	}
	return x*by + x>>3
}

func greatest(xs []int) int {
	best := 0
	for _, x := range xs {
		best = max(best, x)
	}
	return best
}

func ramp(n int) []int {
	xs := make([]int, n)
	for i := range xs {
		xs[i] = i * 7919 % 1013
	}
	return xs
}

func gcd(a, b uint) uint {
	for b != 0 {
		a, b = b, a%b
	}
	return a
}

func fib(n int) int {
	if n < 2 {
		return n
	}
	return fib(n-1) + fib(n-2)
}

func BenchmarkConstant(b *testing.B) {
	for i := 0; i < b.N; i++ {
		ratio = cube(1.5) // want folded gone
	}
}

func BenchmarkConstantVariable(b *testing.B) {
	year := 2024
	for i := 0; i < b.N; i++ {
		found = isLeap(year) // want folded gone
	}
}

func BenchmarkConstantTest(b *testing.B) {
	leaps := 0
	for i := 0; i < b.N; i++ {
		if isLeap(1900) { // want folded gone
			leaps++
		}
	}
	result = leaps
}

func BenchmarkConstantLoop(b *testing.B) {
	for i := 0; i < b.N; i++ {
		result = triangle(100) // want folded kept
	}
}

func BenchmarkConstantEuclid(b *testing.B) {
	for i := 0; i < b.N; i++ {
		result = int(gcd(1071, 462)) // want folded kept
	}
}

func BenchmarkConstantRecursion(b *testing.B) {
	for i := 0; i < b.N; i++ {
		result = fib(10) // want folded kept
	}
}

func BenchmarkOneConstantArgument(b *testing.B) { // want sound kept
	for i := 0; i < b.N; i++ {
		result = scale(i, 10)
	}
}

func BenchmarkConstantPreparesInput(b *testing.B) { // want sound kept
	for i := 0; i < b.N; i++ {
		result = scale(i, triangle(3))
	}
}

func BenchmarkConstantBase(b *testing.B) { // want sound kept
	for i := 0; i < b.N; i++ {
		text = strconv.FormatInt(int64(i), 10)
	}
}

func BenchmarkConstantInLoop(b *testing.B) {
	for b.Loop() {
		cube(2.5) // want sound gone
	}
}

func BenchmarkConstantLoopInLoop(b *testing.B) { // want sound kept
	for b.Loop() {
		triangle(100)
	}
}

func BenchmarkVariableInLoop(b *testing.B) { // want sound kept
	for b.Loop() {
		cube(ratio)
	}
}

func BenchmarkInvariant(b *testing.B) {
	x := float64(len(text))
	for i := 0; i < b.N; i++ {
		ratio = cube(x) // want hoisted kept
	}
}

func BenchmarkInvariantSum(b *testing.B) {
	x, sum := float64(len(text)), 0.0
	for i := 0; i < b.N; i++ {
		sum += cube(x) // want hoisted kept
	}
	ratio = sum
}

func BenchmarkInvariantSlice(b *testing.B) {
	xs := ramp(512)
	b.ResetTimer()
	for range b.N {
		result = greatest(xs) // want hoisted kept
	}
}

func BenchmarkInvariantArray(b *testing.B) {
	for range b.N {
		result += greatest(table[:]) // want hoisted kept
	}
}

func BenchmarkChangingSlice(b *testing.B) { // want sound kept
	xs := ramp(512)
	b.ResetTimer()
	for i := range b.N {
		xs[i&511] = i
		result = greatest(xs)
	}
}

func BenchmarkLastResult(b *testing.B) {
	var last float64
	for i := 0; i < b.N; i++ {
		last = cube(float64(i)) // want hoisted kept
	}
	ratio = last
}

func BenchmarkLastResultOfLoop(b *testing.B) {
	var last int
	for i := 0; i < b.N; i++ {
		last = triangle(i & 63) // want hoisted kept
	}
	result = last
}

func BenchmarkChained(b *testing.B) { // want sound kept
	last := 0.5
	for i := 0; i < b.N; i++ {
		last = cube(last)
	}
	ratio = last
}
