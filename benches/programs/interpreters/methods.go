// Allocation and dynamic calls: builds trees of expressions, and evaluates them.
package main

import "fmt"

type node interface{ value(x int) int }

type leaf struct{ offset int }
type sum struct{ left, right node }
type product struct{ left, right node }

func (n *leaf) value(x int) int    { return x + n.offset }
func (n *sum) value(x int) int     { return (n.left.value(x) + n.right.value(x)) % 10007 }
func (n *product) value(x int) int { return n.left.value(x) * n.right.value(x) % 10007 }

func build(depth, seed int) node {
	if depth == 0 {
		return &leaf{seed % 10}
	}
	left, right := build(depth-1, seed+1), build(depth-1, seed*3%101)
	if seed%2 == 0 {
		return &sum{left, right}
	}
	return &product{left, right}
}

func main() {
	total := 0
	for seed := 0; seed < 100; seed++ {
		tree := build(11, seed)
		for x := 0; x < 20; x++ {
			total += tree.value(x)
		}
	}
	fmt.Println(total)
}
