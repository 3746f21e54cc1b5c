// An object lives on when only a deferred call holds it, even one past those that fit in the frame.
package main

import (
	"fmt"
	"runtime"
)

type box struct{ values [6]int }

var sink *box

//go:noinline
func boxed(value int) *box {
	b := &box{[6]int{value}}
	sink = b
	sink = nil
	return b
}

//go:noinline
func show(b *box) { fmt.Print(b.values[0], ";") }

// Overwrites any box that a collection frees.
//
//go:noinline
func churn() {
	runtime.GC()
	for range 100_000 {
		boxed(-1)
	}
}

//go:noinline
func many(third bool) {
	defer show(boxed(1))
	defer show(boxed(2))
	if third {
		defer show(boxed(3))
	}
	defer show(boxed(4))
	defer show(boxed(5))
	defer churn()
	inner()
}

// The records of outer functions count too.
//
//go:noinline
func inner() {
	defer show(boxed(6))
	churn()
}

func main() {
	many(true)
	many(false)
	fmt.Println()
}
