// Calling a method for fmt, or for the panic's own message, does not recover the panic.
package main

import "fmt"

type failure struct{}

func (failure) Error() string { return "it failed" }

func main() {
	defer func() { fmt.Println(failure{}) }()
	panic(failure{})
}
