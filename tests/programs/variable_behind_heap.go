// A variable that only a slice on the heap leads to must keep what it points to.
package main

import (
	"fmt"
	"runtime"
)

type holder struct{ numbers *[64]int }

var litter *[64]int

//go:noinline
func filled(with int) *[64]int {
	numbers := new([64]int)
	for i := range numbers {
		numbers[i] = with
	}
	return numbers
}

//go:noinline
func churn() {
	runtime.GC()
	for range 10000 {
		litter = filled(-1)
	}
}

//go:noinline
func made(n int) int {
	variable := holder{filled(1)}
	list := make([]*holder, n)
	list[n-1] = &variable
	churn()
	return list[n-1].numbers[9]
}

//go:noinline
func appended(n int) int {
	variable := holder{filled(2)}
	var list []*holder
	for range n {
		list = append(list, &variable)
	}
	churn()
	return list[n-1].numbers[9]
}

func main() { fmt.Println(made(3), appended(3)) }
