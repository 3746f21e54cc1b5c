// A failed check reports both operands when one is a constant that was converted.
package main

import "fmt"

func report() { fmt.Println(recover()) }

//go:noinline
func index(s []int) {
	defer report()
	i := int16(3)
	s[i]++
}

//go:noinline
func reslice(s []int, high int) {
	defer report()
	low := uint8(0)
	_ = s[low+2 : high]
}

func main() {
	index(make([]int, 2))
	reslice(make([]int, 2), 1)
}
