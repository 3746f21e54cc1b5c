// Sampling the heap may stop a goroutine in the allocator, while another collects.
package main

import (
	"fmt"
	"runtime"
	"runtime/pprof"
	"sync"
)

func main() {
	runtime.MemProfileRate = 1
	var all sync.WaitGroup
	var kept [8][]*int
	for worker := range kept {
		all.Go(func() {
			for round := range 100000 {
				kept[worker] = make([]*int, 100+round%400)
			}
		})
	}
	all.Wait()
	runtime.GC()
	fmt.Println(pprof.Lookup("allocs").Count() > 0)
}
