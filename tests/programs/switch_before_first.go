// The passes number this jump table just before the function's first instruction. The backend
// must still know which value it came from.
package main

import "fmt"

var total uint

//go:noinline
func classify(n uint) {
	switch n % 9 {
	case 0:
		total += 3
	case 1, 5:
		total *= 5
	case 2:
		total ^= 7
	case 3:
		total--
	default:
		total += n
	}
}

func main() {
	for n := range uint(20) {
		classify(n)
	}
	fmt.Println(total)
}
