// Run-time panics have Go's messages, and their values implement runtime.Error.
package main

import (
	"fmt"
	"runtime"
)

type shape interface{ area() int }

type square struct{ side int }

func (s square) area() int { return s.side * s.side }

func try(f func()) {
	defer func() {
		value := recover()
		_, isRuntime := value.(runtime.Error)
		_, isAssertion := value.(*runtime.TypeAssertionError)
		fmt.Println(isRuntime, isAssertion, value)
	}()
	f()
}

var (
	zero, five, negative = 0, 5, -1
	huge                 = ^uint64(0)
	slice                = make([]int, 2, 3)
	text                 = "abc"
	pointer              *square
	function             func()
	table                map[any]int
	boxed                any = "text"
	sink                 any
)

func main() {
	try(func() { sink = slice[five] })
	try(func() { sink = slice[negative] })
	try(func() { sink = slice[huge] })
	try(func() { sink = slice[:five] })
	try(func() { sink = text[:five] })
	try(func() { sink = slice[five:] })
	try(func() { sink = slice[negative:] })
	try(func() { sink = slice[:1:five] })
	try(func() { sink = slice[:five:3] })
	try(func() { sink = slice[five:1:3] })
	try(func() { sink = [4]int(slice) })
	try(func() { sink = five / zero })
	try(func() { sink = five << negative })
	try(func() { sink = pointer.side })
	try(func() { function() })
	try(func() { defer function() })
	try(func() { sink = make([]int, negative) })
	try(func() { sink = make([]int, five, zero) })
	try(func() { sink = make(chan int, negative) })
	try(func() { table[1] = 1 })
	try(func() { sink = table[slice] })
	try(func() { map[any]int{}[slice] = 1 })
	try(func() { sink = any(slice) == any(slice) })
	try(func() { sink = boxed.(int) })
	try(func() { sink = boxed.(shape) })
	try(func() { sink = nil; sink = sink.(int) })
	try(func() { sink = nil; sink = sink.(shape) })
	try(func() { panic(nil) })
	try(func() { var c chan int; close(c) })
	try(func() { c := make(chan int); close(c); close(c) })
	try(func() { c := make(chan int); go close(c); c <- 1 })
	try(func() {})
}
