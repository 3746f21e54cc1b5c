// Structs and arrays compare part by part, in order, and stop at the first difference.
package main

import (
	"fmt"
	"math"
)

type record struct {
	name   string
	_      int
	scores [2]float64
	extra  any
	turn   complex64
}

func attempt(f func() bool) {
	defer func() {
		if cause := recover(); cause != nil {
			fmt.Println(cause)
		}
	}()
	fmt.Println(f())
}

func main() {
	a, b := record{"a", 1, [2]float64{0, 1}, 1, 1i}, record{"a", 2, [2]float64{math.Copysign(0, -1), 1}, 1, 1i}
	fmt.Println(a == b, any(a) == b, [9]record{8: a} == [9]record{8: b}, [0]record{} == [0]record{})
	b.turn = 2i
	fmt.Println(a == b, [1]record{a} != [1]record{b}, [9]record{8: a} == [9]record{8: b})
	a.scores[1] = math.NaN()
	fmt.Println(a == a)
	a.extra, b.extra = []int{}, []int{}
	attempt(func() bool { return a == a })
	attempt(func() bool { return b == b })
}
