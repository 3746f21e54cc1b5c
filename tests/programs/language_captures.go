// A closure holds a copy of a variable only if nothing can change the variable afterwards.
package main

import "fmt"

var kept []func() int

func keep(f func() int) bool { kept = append(kept, f); return false }

func show(name string) {
	fmt.Print(name, ":")
	for _, f := range kept {
		fmt.Print(" ", f())
	}
	fmt.Println()
	kept = nil
}

func never(bool) chan int { return nil }

func result() (r int) {
	keep(func() int { return r })
	return 7
}

func twice(yield func(int) bool) { _ = yield(1) && yield(2) }

func main() {
	a := 1
	for range 3 {
		a *= 2
	}
	keep(func() int { return a })
	show("settled")

	b := 1
	keep(func() int { return b })
	b = 2
	show("later")

	c := 0
	for range 3 {
		c++
		keep(func() int { return c })
	}
	show("in a loop")

	for i := 0; i < 3; i++ {
		keep(func() int { return i })
	}
	show("each iteration")

	for i := 0; i < 6; i++ {
		keep(func() int { return i })
		i++
	}
	show("changed in the body")

	for i := 0; !keep(func() int { return i }) && i < 2; i++ {
	}
	show("in the condition")

	d := 0
again:
	d++
	keep(func() int { return d })
	if d < 3 {
		goto again
	}
	show("goto")

	// Go 1.26 gives these closures a stale copy. The specification says that they share the variable.
	e := 0
	switch {
	default:
		e = 5
	case keep(func() int { return e }):
	}
	switch f := 0; {
	default:
		f = 6
	case keep(func() int { return f }):
	}
	show("default first")

	g, ready := 0, make(chan int, 1)
	ready <- 9
	select {
	case g = <-ready:
	case <-never(keep(func() int { return g })):
	}
	show("select")

	h := 0
	set := func() { h = 4 }
	keep(func() int { return h })
	set()
	show("from a closure")

	var depth func(int) int
	depth = func(n int) int {
		if n == 0 {
			return 0
		}
		return depth(n-1) + 1
	}
	keep(func() int { return depth(3) })
	result()
	show("itself, and a result")

	var j int
	for j = range twice {
		keep(func() int { return j })
	}
	show("range")
}
