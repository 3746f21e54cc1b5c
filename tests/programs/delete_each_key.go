package main

import (
	"fmt"
	"math"
)

type index struct{ names map[string]int }

//go:noinline
func (x *index) reset() {
	for name := range x.names {
		delete(x.names, name)
	}
}

//go:noinline
func drain[K comparable](m map[K]int) {
	for key := range m {
		delete(m, key)
	}
}

// Deleting each key empties a map, except for the keys that no lookup finds.
func main() {
	x := index{map[string]int{"a": 1, "b": 2}}
	x.reset()
	x.names["c"] = 3
	new(index).reset()
	floats, boxes := map[float64]int{1: 1, math.NaN(): 2}, map[any]int{1: 1, math.NaN(): 2}
	numbers := map[int]int{1: 1, 2: 2}
	drain(floats)
	drain(boxes)
	drain(numbers)
	fmt.Println(len(x.names), len(floats), len(boxes), len(numbers))
}
