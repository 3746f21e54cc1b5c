// What a program sees of its own calls: the names of instances, and the frames under a panic.
package main

import (
	"fmt"
	"runtime"
)

func name(skip int) string {
	pc, _, _, _ := runtime.Caller(skip + 1)
	return runtime.FuncForPC(pc).Name()
}

type stack[T any] struct{}

func (*stack[T]) push() string          { return name(0) }
func load[K comparable, V any]() string { return name(0) }

// depth prints how far below a deferred call the function that panicked lies.
func depth(f func()) {
	defer func() {
		recover()
		skip := 1
		for name(skip)[:5] != "main." {
			skip++
		}
		fmt.Println(name(1), skip, name(skip))
	}()
	f()
}

var (
	none    []int
	nowhere *int
	zero    int
	nothing any = ""
)

func explicit()  { panic("x") }
func index()     { _ = none[3] }
func pointer()   { *nowhere = 1 }
func divide()    { zero /= zero }
func assertion() { zero = nothing.(int) }

func main() {
	first, _, _, _ := runtime.Caller(0)
	second, _, _, _ := runtime.Caller(0)
	fmt.Println(runtime.FuncForPC(first) == runtime.FuncForPC(second))
	fmt.Println(new(stack[[]int]).push(), load[string, map[int][]byte]())
	for _, f := range []func(){explicit, index, pointer, divide, assertion} {
		depth(f)
	}
}
