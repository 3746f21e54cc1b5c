package main

import (
	"math"
	"math/bits"
)

// What every generated program shares: inputs, the digest, and small functions to inline.

type integer interface {
	~int8 | ~int16 | ~int32 | ~int64 | ~int | ~uint8 | ~uint16 | ~uint32 | ~uint64 | ~uint
}

type number interface{ integer | ~float32 | ~float64 }

var (
	random, digest uint64
	// span is the length of most slices in this round, so that loops over several often finish.
	span int
	out  []byte
)

func run(seed uint64, entry func()) {
	println("program", seed)
	random, digest, out = seed*2654435761+1, 0, out[:0]
	entry()
	print(string(out))
}

//go:noinline
func rounds(reset, observe, call func()) {
	for range 10 {
		span = [...]int{0, 1, 3, 7, 8, 9, 15, 16, 17, 20, 31, 33, 12, 40, 64, 67}[draw(16)]
		reset()
		attempt(call)
		scribble()
		observe()
		flush()
	}
}

// once is for what has no inputs but the variables of `order.go`.
func once(call func()) {
	resetWorld()
	attempt(call)
	flush()
}

//go:noinline
func flush() {
	for shift := 0; shift < 32; shift += 4 {
		out = append(out, "0123456789abcdef"[(digest^digest>>32)>>shift&15])
	}
	out = append(out, '\n')
}

// scribble overwrites the stack, so that a pointer into a frame that has returned shows.
//
//go:noinline
func scribble() {
	var words [300]int
	for i := range words {
		words[i] = -1 - i
	}
	note(words[span])
}

//go:noinline
func attempt(call func()) {
	defer func() { report(recover()) }()
	call()
}

//go:noinline
func report(recovered any) {
	switch value := recovered.(type) {
	case error:
		out = append(append(append(out, "panic: "...), value.Error()...), '\n')
	case int:
		note(value)
	}
}

//go:noinline
func draw(n uint64) uint64 {
	random = random*6364136223846793005 + 1442695040888963407
	return bits.RotateLeft64(random, 31) % n
}

//go:noinline
func edge[T number]() T {
	var word uint64
	switch draw(8) {
	case 0, 1:
		word = draw(7) - 2
	case 2:
		word = uint64(span) + draw(4) - 2
	case 3:
		word = draw(uint64(span) + 1)
	case 4, 5:
		word = 1<<(8<<draw(4)-1-draw(2)*draw(2)) + draw(5) - 2
	default:
		word = draw(math.MaxUint64)
	}
	if T(1)/2 == 0 {
		return T(word)
	}
	if zero := T(0); draw(12) == 0 {
		return [...]T{-zero, 1 / zero, zero / zero}[draw(3)]
	}
	return T(int16(word)) / 7
}

// extreme is the least or the greatest number of its type, or lies beside one of them or zero.
//
//go:noinline
func extreme[T integer]() T {
	greatest := ^T(0)
	if greatest < 0 {
		for greatest = 1; greatest<<1 > 0; greatest = greatest<<1 | 1 {
		}
	}
	return [...]T{greatest, greatest - 1, greatest + 1, greatest + 1, greatest + 2, ^T(0), ^T(0), 1, 2, 0}[draw(10)]
}

//go:noinline
func extremes[T integer]() []T {
	values := make([]T, span)
	for i := range values {
		values[i] = extreme[T]()
	}
	return values
}

// lengthNear is often just what a signed or unsigned number of that many bits can no longer hold.
//
//go:noinline
func lengthNear(bits int) int {
	return [...]int{2, 1 << (bits - 1), 3 << (bits - 2), 1 << bits}[draw(4)] + int(draw(5)) - 2
}

//go:noinline
func filled[T number](memory []T) []T {
	if memory == nil {
		memory = make([]T, 180)
	}
	memory = memory[:2*span+40]
	for i := range memory {
		memory[i] = edge[T]()
	}
	return memory
}

// window is a part of memory that often overlaps the others, and is sometimes too short.
//
//go:noinline
func window[T number](memory []T) []T {
	start, length := int(draw(2)*draw(18)), span
	if draw(2) == 0 {
		start += span + 10
	}
	if draw(4) == 0 {
		length = max(0, span+int(draw(9))-3)
	}
	return memory[start : start+length : start+length+int(draw(3))]
}

//go:noinline
func note[T number](value T) {
	word := uint64(1)
	if T(1)/2 == 0 {
		word = uint64(value)
	} else if value == value {
		word = math.Float64bits(float64(value))
	}
	digest = bits.RotateLeft64(digest^word, 23)*0x9e3779b97f4a7c15 + 1
}

//go:noinline
func noteAll[T number](values []T) {
	note(len(values))
	for _, value := range values {
		note(value)
	}
}

//go:noinline
func noteText(text string) { noteAll([]byte(text)) }

//go:noinline
func opaque[T any](value T) T { return value }

func truth[T number](condition bool) T {
	if condition {
		return 1
	}
	return 0
}

func choose[T any](condition bool, yes, no T) T {
	if condition {
		return yes
	}
	return no
}

func magnitude[T number](value T) T {
	if value < 0 {
		return -value
	}
	return value
}

// whole converts only what fits every integer type: Go leaves the rest to the machine.
func whole[T integer, F ~float32 | ~float64](value F) T {
	if value >= 0 && value < 128 {
		return T(value)
	}
	return 0
}

// clip hides the capacity that append chose, which Go leaves to the compiler.
func clip[T any](values []T) []T { return values[:len(values):len(values)] }

func boxed[T any](value T) *T { return &value }

func backward[T any](values []T) func(func(int, T) bool) {
	return func(yield func(int, T) bool) {
		for i := len(values) - 1; i >= 0; i-- {
			if !yield(i, values[i]) {
				return
			}
		}
	}
}
