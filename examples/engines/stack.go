// An expression on the operand stack.
package main

import "fmt"

func scale(a, b int) int {
	return a * (b + 2)
}

func main() {
	fmt.Println(scale(7, 4))
}
