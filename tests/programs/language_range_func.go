// The body of a range over a function can leave in every way, and catches an iterator that errs.
package main

import "fmt"

func upTo(n int) func(func(int) bool) {
	return func(yield func(int) bool) {
		defer fmt.Print("| ")
		for i := range n {
			if !yield(i) {
				return
			}
		}
	}
}

func find(target int) (pair [2]int, found bool) {
	for i := range upTo(4) {
		for j := range upTo(4) {
			defer func() { pair[1] += 100 }()
			if i*j == target {
				return [2]int{i, j}, true
			}
		}
	}
	return
}

func jumps() {
rows:
	for i := range upTo(5) {
		for j := range upTo(5) {
			switch {
			case i == 3:
				goto done
			case j > i:
				continue rows
			case j == 1:
				break
			default:
				fmt.Print(i, j, " ")
			}
		}
	}
	fmt.Print("not reached")
done:
	fmt.Println()
}

func attempt(f func()) {
	defer func() { fmt.Println(recover()) }()
	f()
}

func main() {
	fmt.Println(find(2))
	jumps()
	attempt(func() {
		for range func(yield func() bool) { yield(); yield() } {
			return
		}
	})
	attempt(func() {
		var saved func() bool
		for range func(yield func() bool) { saved = yield } {
		}
		saved()
	})
	attempt(func() {
		for range func(yield func() bool) { attempt(func() { yield() }) } {
			panic("from the body")
		}
	})
}
