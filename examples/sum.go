package main

import (
	"fmt"
	"os"
)

func scale(x, by int) int {
	return x * by
}

//go:noinline
func total(prices []int) int {
	sum := 0
	for i := 0; i < len(prices); i++ {
		sum += scale(prices[i], 8)
	}
	return sum
}

func main() {
	fmt.Println(total([]int{3, 4, len(os.Args)}))
}
