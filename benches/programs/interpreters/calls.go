// Recursive calls: counts the ways to climb a staircase, one or two steps at a time.
package main

import "fmt"

func ways(steps int) int {
	if steps < 2 {
		return 1
	}
	return ways(steps-1) + ways(steps-2)
}

func main() {
	fmt.Println(ways(34))
}
