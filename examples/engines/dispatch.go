// A loop whose instructions do so little that dispatching them is much of its time.
package main

import "fmt"

var turns = 5

func mix(n int) int {
	sum := 0
	for i := 0; i < n; i++ {
		sum = sum*3 + i
	}
	return sum
}

func main() {
	fmt.Println(mix(turns))
}
