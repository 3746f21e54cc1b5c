// One call site that meets one type, then three, and then many.
package main

import "fmt"

type animal interface{ legs() int }

type (
	dog    struct{}
	hen    struct{}
	ant    struct{}
	spider struct{}
	snake  struct{}
)

func (*dog) legs() int    { return 4 }
func (*hen) legs() int    { return 2 }
func (*ant) legs() int    { return 6 }
func (*spider) legs() int { return 8 }
func (*snake) legs() int  { return 0 }

func count(animals ...animal) int {
	sum := 0
	for _, a := range animals {
		sum += a.legs()
	}
	return sum
}

func main() {
	one := count(&dog{}, &dog{}, &dog{})
	three := count(&dog{}, &hen{}, &ant{})
	many := count(&dog{}, &spider{}, &snake{})
	fmt.Println(one, three, many)
}
