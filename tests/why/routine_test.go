// Sound benchmarks that lose a little to the optimizer, as any caller would.
package bench

import "testing"

type log struct {
	bytes [64]byte
	used  int
}

// add has an effect, and a constant argument decides one of its tests.
func (l *log) add(c byte, times int) int {
	if times < 0 || times > len(l.bytes) {
		return 0
	}
	for range times {
		l.bytes[l.used&63] = c
		l.used++
	}
	return times
}

//go:noinline
func search(text string, c byte) int {
	for i := range len(text) {
		if text[i] == c {
			return i
		}
	}
	return -1
}

// find has a pure way, which these benchmarks may never take.
func find(text, pattern string) int {
	if len(pattern) == 0 {
		sum := 0
		for i := range len(text) {
			sum += int(text[i]) % 7
		}
		return sum
	}
	return search(text, pattern[0])
}

type failure struct{ at int }

func (*failure) Error() string { return "not a digit" }

func digit(c byte) (int, error) {
	if c < '0' || c > '9' {
		return 0, &failure{int(c)}
	}
	return int(c - '0'), nil
}

func sum(xs ...int) (total int) {
	for _, x := range xs {
		total += x
	}
	return total
}

func add(x, y, carry uint8) (sum, carryOut uint8) {
	sum = x + y + carry
	return sum, (x&y | (x|y)&^sum) >> 7
}

var (
	wide    [2]uint8
	journal log
	count   int
	words   = []string{"one", "two", "three", "four"}
)

func BenchmarkConstantDecidesATest(b *testing.B) { // want sound kept
	for i := 0; i < b.N; i++ {
		journal.add(byte(i), 3)
	}
}

func BenchmarkLossOnAnotherWay(b *testing.B) { // want sound kept
	for i := 0; i < b.N; i++ {
		find(words[i&3], words[0])
	}
}

func BenchmarkIgnoredError(b *testing.B) { // want sound kept
	for i := 0; i < b.N; i++ {
		n, _ := digit(byte(i))
		count += n
	}
}

func BenchmarkVariadic(b *testing.B) { // want sound kept
	b.ReportAllocs()
	for i := 0; i < b.N; i++ {
		count += sum(i, count, 3)
	}
}

func BenchmarkLengthLoadedOnce(b *testing.B) { // want sound kept
	for i := 0; i < b.N; i++ {
		count += len(words[i%len(words)])
	}
}

func BenchmarkLastCarry(b *testing.B) { // want sound kept
	for i := 0; i < b.N; i++ {
		var carry uint8
		wide[0], carry = add(wide[0], uint8(i), 0)
		wide[1], _ = add(wide[1], uint8(i), carry)
	}
}

//go:noinline
func addAll(l *log, text string) {
	for i := range len(text) {
		l.add(text[i], 1)
	}
}

func newLog() *log { return &journal }

func BenchmarkHelperWithFixedInput(b *testing.B) { // want sound kept
	for i := 0; i < b.N; i++ {
		addAll(newLog(), "some text")
	}
}
