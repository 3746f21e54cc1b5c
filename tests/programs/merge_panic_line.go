package main

import (
	"fmt"
	"runtime"
)

//go:noinline
func merge(out, a, b []int) {
	for i, j, k := 0, 0, 0; i < len(a) && j < len(b); k++ {
		if a[i] <= b[j] {
			out[k] = a[i]
			i++
		} else {
			out[k] = b[j]
			j++
		}
	}
}

// Each arm's check names its own line, though the arms share one store.
func try(room int) {
	out := make([]int, room)
	defer func() {
		fmt.Print(out, " ", recover())
		for skip := range 8 {
			if _, _, line, _ := runtime.Caller(skip); line == 12 || line == 15 {
				fmt.Print(" at ", line)
			}
		}
		fmt.Println()
	}()
	merge(out, []int{1, 4, 5}, []int{2, 3, 6})
}

func main() {
	for room := range 6 {
		try(room)
	}
}
