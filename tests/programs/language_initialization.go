// Package-level variables start from static data where they can, and otherwise in Go's order.
package main

import "fmt"

type node struct {
	name  string
	next  *node
	extra any
	run   func() int
	parts []complex64
}

var (
	last         = trace("last", middle+1)
	middle, more = pair()
	first        = trace("first", 1)
	_            = trace("blank", 0)
	copied       = changed
	changer      = func() int { later = 2; return 0 }()
	afterwards   = later
	changed      = 1
	later        = 1
)

var list = node{"a", &node{name: "b", extra: &first, run: answer}, [2]string{1: "x"}, nil, []complex64{2: 1i}}

var sparse = [...]int8{20: -1, 2, 1: 3}

func answer() int { return 42 }

func trace(name string, n int) int { fmt.Println(name); return n }

func pair() (int, string) { return trace("pair", first) + 1, "more" }

func squares() map[int]string {
	return map[int]string{0: "0", 1: "1", 2: "4", 3: "9", 4: "16", 5: "25", 6: "36", 7: "49", 8: "64",
		9: "81", 10: "100", 11: "121", 12: "144", 13: "169", 14: "196", 15: "225", 16: "256", last: "last"}
}

func fresh() [][]int {
	return [][]int{{0}, {1}, {2}, {3}, {4}, {5}, {6}, {7}, {8}, {9}, {10}, {11}, {12}, {13}, {14}, {15}, nil, {last}}
}

func init() { fmt.Println("init", last, more, copied, changer, afterwards) }

func main() {
	fmt.Println(list.name, list.extra, list.parts, list.next.run(), list.next.extra == &first, sparse)
	delete(squares(), 1)
	fresh()[0][0] = 5
	fmt.Println(squares(), fresh())
}
