// A goroutine that never waits holds up neither the others, nor timers, nor the collector, even on
// one processor. It comes back with all its registers.
package main

import (
	"fmt"
	"runtime"
	"sync/atomic"
	"time"
)

var big, other = make([]byte, 1<<20), make([]byte, 1<<20)

//go:noinline
func mix(rounds int) (uint64, float64) {
	x, f := uint64(1), 1.0
	for range rounds {
		x = x*6364136223846793005 + 1
		f = f*0.5 + float64(x>>60)
	}
	return x, f
}

func main() {
	runtime.GOMAXPROCS(1)
	wantX, wantF := mix(30_000_000)
	go func() {
		for {
		}
	}()
	go func() {
		for { // nearly always inside the runtime
			copy(big, other)
		}
	}()
	var stop atomic.Bool
	done := make(chan bool)
	go func() {
		x, f := mix(30_000_000)
		for !stop.Load() {
		}
		done <- x == wantX && f == wantF
	}()
	for range 3 {
		time.Sleep(time.Millisecond)
		runtime.GC()
	}
	time.AfterFunc(time.Millisecond, func() { stop.Store(true) })
	fmt.Println(<-done)

	queue := make(chan int, 1)
	go func() { queue <- 1 }()
	for len(queue) == 0 {
	}
	fmt.Println(runtime.GOMAXPROCS(3), runtime.GOMAXPROCS(0))
}
