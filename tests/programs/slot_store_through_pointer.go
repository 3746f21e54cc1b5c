// A variable on the stack is no spill: a store through a pointer may change it between two accesses.
package main

import "fmt"

var last uint64

//go:noinline
func record(n uint64) { last = n }

//go:noinline
func bump(start, by uint64, mine bool) {
	var other uint64
	n := start
	p := &other
	if mine {
		p = &n
	}
	*p = by
	record(n)
}

func main() {
	for _, mine := range []bool{true, false} {
		bump(40, 2, mine)
		fmt.Println(last)
	}
}
