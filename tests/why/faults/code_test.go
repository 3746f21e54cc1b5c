// Faults that show in the code, each beside a sound benchmark that looks alike.
//
// A comment "fault KIND" stands on the line at fault. "fault KIND, no repair" has no plain one.
package bench

import (
	"bufio"
	"bytes"
	"io"
	"math/rand"
	"sort"
	"strings"
	"testing"
)

var (
	sink int
	text = strings.Repeat("some words ", 30)
)

//go:noinline
func work(x int) int { return x*x + 1 }

func scrambled(n int) []int {
	xs := make([]int, n)
	for i := range xs {
		xs[i] = i * 7919 % 1013
	}
	return xs
}

func total(xs []int) (sum int) {
	for _, x := range xs {
		sum += x
	}
	return sum
}

func cut(s string, seen int) (word, rest string, count int) {
	word, rest, _ = strings.Cut(s, " ")
	return word, rest, seen + 1
}

func BenchmarkNeverStarted(b *testing.B) {
	b.StopTimer() // fault timer
	xs := scrambled(8)
	b.ResetTimer()
	for i := 0; i < b.N; i++ {
		sink = work(xs[i&7])
	}
}

func start(b *testing.B) { b.StartTimer() }

func BenchmarkStartedByHelper(b *testing.B) {
	b.StopTimer()
	xs := scrambled(8)
	start(b)
	for i := 0; i < b.N; i++ {
		sink = work(xs[i&7])
	}
}

func BenchmarkResetEachTime(b *testing.B) {
	for i := 0; i < b.N; i++ {
		b.ResetTimer() // fault timer
		sink = work(i)
	}
}

func BenchmarkResetOnce(b *testing.B) {
	for i := 0; i < b.N; i++ {
		if i == 1 {
			b.ResetTimer()
		}
		sink = work(i)
	}
}

func BenchmarkStoppedForGood(b *testing.B) {
	for i := 0; i < b.N; i++ {
		sink = work(i)
		b.StopTimer() // fault timer, no repair
	}
}

func BenchmarkStoppedBetween(b *testing.B) {
	for i := 0; i < b.N; i++ {
		b.StartTimer()
		sink = work(i)
		b.StopTimer()
	}
}

func BenchmarkTimedInputs(b *testing.B) {
	xs := scrambled(b.N) // fault timer
	for i := 0; i < b.N; i++ {
		sink = work(xs[i])
	}
}

func BenchmarkTimedFilling(b *testing.B) {
	xs := make([]int, b.N)
	for i := range xs { // fault timer
		xs[i] = work(i)
	}
	for i := 0; i < b.N; i++ {
		sink = work(xs[i])
	}
}

func BenchmarkUntimedInputs(b *testing.B) {
	xs := scrambled(b.N)
	b.ResetTimer()
	for i := 0; i < b.N; i++ {
		sink = work(xs[i])
	}
}

func BenchmarkRoomForResults(b *testing.B) {
	results := make([]int, b.N)
	for i := 0; i < b.N; i++ {
		results[i] = work(i)
	}
	sink = results[0]
}

func BenchmarkCountAsSize(b *testing.B) {
	xs := scrambled(b.N)
	b.ResetTimer()
	for i := 0; i < b.N; i++ {
		sink = total(xs) // fault size, no repair
	}
}

func BenchmarkCountAsLimit(b *testing.B) {
	for i := 0; i < b.N; i++ {
		sink = work(i % b.N)
	}
}

func BenchmarkParentsCount(b *testing.B) {
	b.Run("parent", func(sub *testing.B) {
		for i := 0; i < b.N; i++ { // fault noloop
			sink = work(i)
		}
	})
	b.Run("own", func(sub *testing.B) {
		for i := 0; i < sub.N; i++ {
			sink = work(i + b.N)
		}
	})
}

func BenchmarkOnlyDivides(b *testing.B) { // fault noloop
	sink = work(sink)
	b.ReportMetric(1/float64(b.N), "calls/op")
}

func BenchmarkDrained(b *testing.B) {
	rest, count := text, 0
	for i := 0; i < b.N; i++ {
		for len(rest) > 0 { // fault state
			_, rest, count = cut(rest, count)
			sink = count
		}
	}
}

func BenchmarkRefilled(b *testing.B) {
	for i := 0; i < b.N; i++ {
		rest, count := text, 0
		for len(rest) > 0 {
			_, rest, count = cut(rest, count)
			sink = count
		}
	}
}

func BenchmarkScannedOnce(b *testing.B) {
	lines := bufio.NewScanner(strings.NewReader(text))
	for i := 0; i < b.N; i++ {
		for lines.Scan() { // fault state, no repair
			sink++
		}
	}
}

func BenchmarkSpentReader(b *testing.B) {
	reader := bytes.NewReader([]byte(text))
	for i := 0; i < b.N; i++ {
		io.Copy(io.Discard, reader) // fault state
	}
}

func BenchmarkRewoundReader(b *testing.B) {
	reader := strings.NewReader(text)
	for i := 0; i < b.N; i++ {
		reader.Reset(text)
		io.Copy(io.Discard, reader)
	}
}

func BenchmarkSortedAlready(b *testing.B) {
	xs := rand.Perm(100)
	for i := 0; i < b.N; i++ {
		sort.Ints(xs) // fault state
	}
}

func BenchmarkSortedAfresh(b *testing.B) {
	xs, copied := rand.Perm(100), make([]int, 100)
	for i := 0; i < b.N; i++ {
		copy(copied, xs)
		sort.Ints(copied)
	}
}

func BenchmarkSortedFromTheStart(b *testing.B) {
	xs := make([]int, 100)
	for i := 0; i < b.N; i++ {
		sort.Ints(xs)
	}
}

func BenchmarkOneBatch(b *testing.B) {
	var xs []int
	for i := 0; i < b.N; i++ {
		xs = append(xs, i)
	}
	b.ResetTimer()
	sink = total(xs)
}

func BenchmarkResetTooLate(b *testing.B) {
	for i := 0; i < b.N; i++ {
		sink = work(i)
	}
	b.ResetTimer() // fault timer, no repair
}
