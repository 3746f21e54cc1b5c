// Appending what make gives must clear the elements that the slice had room for.
package main

import "fmt"

func main() {
	s := []int{1, 2, 3}[:1]
	fmt.Println(append(s, make([]int, 1)...), s[:3], append(s, make([]int, 4, 9)...))
	defer func() { fmt.Println(recover()) }()
	_ = append(s, make([]int, s[0]-2)...)
}
