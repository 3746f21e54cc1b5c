// The order of evaluation, and what a statement has done by the time that it panics.
package main

import "fmt"

type wide struct {
	cells [3]int
	next  *wide
}

type inner struct{ n int }
type outer struct{ *inner }

func set(p *int, n int) int { *p = n; return n }

func note(n int) int { fmt.Print(n, " "); return n }

func decoded() (int, int) {
	var v int
	return v, set(&v, 5)
}

func swapped() (a, b wide) {
	a.cells[0], b.cells[0] = 1, 2
	return b, a
}

func attempt(f func()) {
	defer func() { fmt.Println(recover()) }()
	f()
}

func nowhere() *[2]int { return nil }

func main() {
	fmt.Println(decoded())
	fmt.Println(swapped())

	grid := map[int][]int{note(1): {note(2)}, note(3): nil}
	grid[note(1)][note(0)], grid[note(4)] = note(5), []int{note(6)}
	grid[3] = append(grid[3], len(grid), len(grid[3]))
	grid[9] = append(grid[9], len(grid))
	fmt.Println(grid)

	i, s := 0, []int{1, 2, 3}
	i, s[i] = 2, 9
	s, s[0] = nil, s[0]+s[1]
	fmt.Println(i, s)

	first := &inner{1}
	o := outer{first}
	o.inner, o.n = &inner{2}, 3
	fmt.Println(first.n, o.n)

	w := wide{cells: [3]int{1, 2, 3}}
	w = wide{cells: [3]int{w.cells[2], w.cells[1], w.cells[0]}}
	for at, cell := range w.cells {
		w.cells[2-at] = cell * 10
	}
	ws := []wide{w, {}}
	fmt.Println(append(ws[:0], ws[1], ws[0]))

	counts, zero := map[string]int{}, 0
	attempt(func() { counts["a"] /= zero })
	var missing *inner
	attempt(func() { i, missing.n = 7, 8 })
	fmt.Println(counts, i)
	attempt(func() {
		for range *nowhere() {
		}
	})
	attempt(func() {
		for range nowhere() {
		}
	})
}
