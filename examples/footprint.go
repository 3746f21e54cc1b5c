// A function for the explorer: most passes have something to do or to say in it.
package main

import (
	"fmt"
	"os"
)

func cells(rows, cols int) int { return rows * cols }

// footprint adds up the first n pages. Nothing relates n to len(pages), so a check must stay.
func footprint(pages []int, n int) int {
	bytes := 0
	unused := n * n
	_ = unused
	for p := 0; p < n; p++ {
		bytes += pages[p]*4096 + cells(n, 2)
	}
	return bytes
}

// largest needs no check: the loop's own test keeps i in range.
func largest(pages []int) int {
	most := 0
	for i := 0; i < len(pages); i++ {
		most = max(most, pages[i])
	}
	return most
}

func main() {
	pages := []int{3, 1, 4, 1, 5}
	fmt.Println(footprint(pages, len(os.Args)+2), largest(pages))
}
