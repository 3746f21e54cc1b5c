//go:build go1.21

// Before Go 1.22, all iterations of a loop share its variables.
package main

import "fmt"

func main() {
	var funcs []func() int
	var pointers []*int
	for i := 0; i < 3; i++ {
		funcs = append(funcs, func() int { return i })
	}
	for i, v := range []int{10, 20} {
		funcs = append(funcs, func() int { return i })
		pointers = append(pointers, &v)
	}
	for _, f := range funcs {
		fmt.Println(f())
	}
	fmt.Println(*pointers[0], pointers[0] == pointers[1])
}
