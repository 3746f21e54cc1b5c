// A call site that sees one type for a long time, and then another.
package main

import "fmt"

type shape interface{ area() int }

type square struct{ side int }
type strip struct{ width, gap int }

func (s *square) area() int { return s.side * s.side }
func (s *strip) area() int  { return scale(s.width, s.gap) }

func scale(a, b int) int { return a * (b + 2) }

func double(s shape) int { return 2 * s.area() }

func total(shapes []shape) int {
	sum := 0
	for _, s := range shapes {
		sum += double(s)
	}
	return sum
}

func main() {
	shapes := make([]shape, 1000)
	for i := range shapes {
		shapes[i] = &square{i}
	}
	shapes[900] = &strip{3, 4}
	fmt.Println(total(shapes))
}
