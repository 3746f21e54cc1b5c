// A goroutine's calls go on from its small segment to its large one, with every kind of argument
// and result, and panics and the collector find their way back.
package main

import (
	"fmt"
	"runtime"
	"sync"
)

//go:noinline
func descend(depth, a, b, c, d, e, f, g int, x float64, s string) (int, float64, string) {
	if depth == 0 {
		runtime.GC()
		return a + b + c + d + e + f + g, x, s
	}
	kept := new([4]int)
	kept[0], sink = depth, kept
	sink = nil
	n, y, t := descend(depth-1, b, c, d, e, f, g, a+1, x+1, s)
	return n + kept[0] - depth, y, t
}

var sink *[4]int

func fall(depth int) int {
	if depth == 0 {
		panic("bottom")
	}
	return fall(depth-1) + 1
}

func survive() (cause any) {
	defer func() { cause = recover() }()
	return fall(100_000)
}

//go:noinline
func wide(i int) byte {
	var buffer [400 << 10]byte
	buffer[i] = 7
	return buffer[i] + buffer[i/2]
}

func once(yield func() bool) {
	done := make(chan bool)
	go func() { done <- yield() }()
	<-done
}

func main() {
	var all sync.WaitGroup
	all.Go(func() {
		fmt.Println(descend(50_000, 1, 2, 3, 4, 5, 6, 7, 0.5, "kept"))
		fmt.Println(survive(), survive(), wide(300_000))
		var nested any = 1
		for range 20_000 {
			nested = [1]any{nested}
		}
		fmt.Println(len(fmt.Sprint(nested)), nested == any([1]any{nested.([1]any)[0]}))
	})
	all.Wait()

	ran, start := make([]int, 2000), make(chan bool)
	for i := range ran {
		all.Go(func() {
			<-start
			for range once {
				defer func() { ran[i]++ }()
			}
		})
	}
	close(start)
	all.Wait()
	total := 0
	for _, n := range ran {
		total += n
	}
	fmt.Println(total)
}
