// Results that nothing uses, each beside the same work done soundly.
//
// A comment "want VERDICT GO" stands on the line whose work is lost, or else on the line that
// names the benchmark.
package bench

import (
	"math"
	"math/bits"
	"runtime"
	"testing"
)

var (
	total  uint64
	level  float64
	bytes  [1024]byte
	lookup = map[int]int{1: 2, 3: 4}
)

func mix(x uint64) uint64 {
	x ^= x >> 33
	x *= 0xff51afd7ed558ccd
	return x ^ x>>33
}

func crc(p []byte) uint32 {
	c := ^uint32(0)
	for _, b := range p {
		c ^= uint32(b)
		c = c>>3 ^ c<<5
	}
	return ^c
}

// bounds returns the least and the greatest byte.
func bounds(p []byte) (lo, hi byte) {
	lo = 255
	for _, b := range p {
		if b < lo {
			lo = b
		}
		if b > hi {
			hi = b
		}
	}
	return lo, hi
}

func divide(a, b uint64) (quotient, remainder uint64) {
	quotient = a / 1000003 * b
	remainder = (a ^ b) % 998244353
	return
}

// large is over Go's inlining budget.
func large(x uint64) uint64 {
	x = (x^x>>30)*0xbf58476d1ce4e5b9 + x/7
	x = (x^x>>27)*0x94d049bb133111eb + x/11
	x = (x^x>>25)*0xbf58476d1ce4e5b9 + x/13
	x = (x^x>>23)*0x94d049bb133111eb + x/17
	x = (x^x>>21)*0xbf58476d1ce4e5b9 + x/19
	x = (x^x>>19)*0x94d049bb133111eb + x/23
	return x ^ x>>31
}

//go:noinline
func pinned(x uint64) uint64 { return x*x + 1 }

func around(x uint64) uint64 {
	return pinned(x)*31%1009 + 7
}

func record(x uint64) uint64 {
	total += x
	return total
}

func fill(p []byte, x uint32) {
	p[0] = byte(x)
	p[1] = byte(x >> 8)
	p[2] = byte(x >> 16)
	p[3] = byte(x >> 24)
}

type matrix [3][3]float64

func (m *matrix) trace() float64 {
	return m[0][0] + m[1][1] + m[2][2]
}

var grids [16]matrix

func BenchmarkDropped(b *testing.B) {
	for i := 0; i < b.N; i++ {
		mix(uint64(i)) // want eliminated gone
	}
}

func BenchmarkSummed(b *testing.B) { // want sound kept
	var sum uint64
	for i := 0; i < b.N; i++ {
		sum += mix(uint64(i))
	}
	total = sum
}

func BenchmarkUnreadSum(b *testing.B) {
	var sum uint64
	for i := range b.N {
		sum += mix(uint64(i)) // want eliminated gone
	}
	_ = sum
}

func BenchmarkKeptAlive(b *testing.B) { // want sound kept
	for i := range b.N {
		runtime.KeepAlive(mix(uint64(i)))
	}
}

func BenchmarkCountDown(b *testing.B) {
	for n := b.N; n > 0; n-- {
		_ = mix(uint64(n)) // want eliminated gone
	}
}

func BenchmarkInnerLoop(b *testing.B) {
	for i := 0; i < b.N; i++ {
		crc(bytes[:]) // want eliminated partial
	}
}

func BenchmarkTooLargeToInline(b *testing.B) {
	for i := 0; i < b.N; i++ {
		large(uint64(i)) // want eliminated kept
	}
}

func BenchmarkNoInline(b *testing.B) { // want sound kept
	for i := 0; i < b.N; i++ {
		pinned(uint64(i))
	}
}

func BenchmarkAroundNoInline(b *testing.B) {
	for i := 0; i < b.N; i++ {
		around(uint64(i)) // want partial partial
	}
}

func BenchmarkEffect(b *testing.B) { // want sound kept
	for i := 0; i < b.N; i++ {
		record(uint64(i))
	}
}

func BenchmarkOneOfTwoResults(b *testing.B) {
	for i := 0; i < b.N; i++ {
		lo, _ := bounds(bytes[i&255:][:64]) // want partial kept
		total += uint64(lo)
	}
}

func BenchmarkOneOfTwoAssigned(b *testing.B) {
	for i := 0; i < b.N; i++ {
		_, total = divide(uint64(i), total) // want partial partial
	}
}

func BenchmarkBothResults(b *testing.B) { // want sound kept
	for i := 0; i < b.N; i++ {
		lo, hi := bounds(bytes[i&255:][:64])
		total += uint64(hi - lo)
	}
}

func BenchmarkOneOfTwoCalls(b *testing.B) {
	for i := 0; i < b.N; i++ {
		total += mix(uint64(i))
		divide(uint64(i), 3) // want partial partial
	}
}

func BenchmarkLocalBuffer(b *testing.B) {
	var p [4]byte
	for i := 0; i < b.N; i++ {
		fill(p[:], uint32(i)) // want eliminated gone
	}
}

func BenchmarkSharedBuffer(b *testing.B) { // want sound kept
	for i := 0; i < b.N; i++ {
		fill(bytes[:], uint32(i))
	}
}

func BenchmarkMethod(b *testing.B) {
	for i := 0; i < b.N; i++ {
		grids[i%len(grids)].trace() // want eliminated gone
	}
}

func BenchmarkIntrinsic(b *testing.B) {
	for i := 0; i < b.N; i++ {
		bits.LeadingZeros64(uint64(i)) // want eliminated gone
	}
}

func BenchmarkSquareRoot(b *testing.B) { // want sound kept
	for i := 0; i < b.N; i++ {
		level += math.Sqrt(float64(i))
	}
}

func BenchmarkExpression(b *testing.B) {
	for i := 0; i < b.N; i++ {
		_ = i * i / 7 // want eliminated gone
	}
}

func BenchmarkMapLookup(b *testing.B) { // want sound kept
	for i := 0; i < b.N; i++ {
		total += uint64(lookup[i&3])
	}
}

func BenchmarkEmpty(b *testing.B) { // want sound kept
	for i := 0; i < b.N; i++ {
	}
}
