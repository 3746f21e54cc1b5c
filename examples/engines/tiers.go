// A loop that is compiled while it runs, and then meets a type that it has bet against.
package main

import "fmt"

type shape interface{ cells() int }

type square struct{ side int }
type stairs struct{ steps int }

// The methods stay calls, so that the timeline can time them.
//
//go:noinline
func (s *square) cells() int {
	n := 0
	for row := range s.side {
		n += 2*row + 1
	}
	return n
}

//go:noinline
func (s *stairs) cells() int {
	n := 0
	for row := range s.steps {
		n += row + 1
	}
	return n
}

func sum(shapes []shape) int {
	total := 0
	for _, s := range shapes {
		total += s.cells()
	}
	return total
}

func main() {
	shapes := make([]shape, 400_000)
	halves := [2]shape{&square{40}, &stairs{40}}
	for i := range shapes {
		shapes[i] = halves[i/200_000]
	}
	fmt.Println(sum(shapes))
}
