// An unrecovered panic lists the panics in progress, and the stack through inlined calls.
package main

import "errors"

type code int

func fail() { panic(errors.New("two\nlines")) }

func cleanUp() {
	recover()
	fail()
}

func main() {
	defer cleanUp()
	panic(code(7))
}
