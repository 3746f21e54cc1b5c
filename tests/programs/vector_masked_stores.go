package main

import "fmt"

type number interface {
	int8 | uint16 | int32 | int64 | float32 | float64
}

//go:noinline
func bump[T number](counts []T, owners []int32, me int32) {
	for i := range counts {
		if owners[i] == me {
			counts[i]++
		}
	}
}

//go:noinline
func mark(seen []bool, text []byte) {
	for i := len(seen) - 1; i >= 0; i-- {
		if text[i] > 'm' {
			seen[i] = true
		}
	}
}

func weigh[T number](owners []int32) (sum int) {
	counts := make([]T, len(owners))
	for _, me := range []int32{0, 1, 1, 9} {
		bump(counts, owners, me)
	}
	for i, count := range counts {
		sum += i * int(count)
	}
	return sum
}

// A store under an if, in vectors whose lanes are all on, all off, and mixed.
func main() {
	owners, text := make([]int32, 203), make([]byte, 203)
	for i := range owners {
		owners[i] = int32(min(i/64, i%3+i/128*9, 2) + i/128*(i%2-1))
		text[i] = 'l' + byte(owners[i])
	}
	fmt.Println(weigh[int8](owners), weigh[uint16](owners), weigh[int32](owners))
	fmt.Println(weigh[int64](owners), weigh[float32](owners), weigh[float64](owners))
	seen, sum := make([]bool, len(text)), 0
	mark(seen, text)
	for i, is := range seen {
		if is {
			sum += i
		}
	}
	fmt.Println(sum)
}
