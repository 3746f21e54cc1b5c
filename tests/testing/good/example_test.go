package good_test

import (
	"fmt"

	"example.com/sample/good"
)

func ExampleDouble() {
	fmt.Println(good.Double(2))
	// Output: 4
}

func Example_unordered() {
	fmt.Println("b\na")
	// Unordered output:
	// a
	// b
}

func Example_neverRun() {
	panic("it has no output comment")
}
