// Many goroutines, deep ones, and every way in which they wait.
package main

import (
	"fmt"
	"iter"
	"runtime"
	"sync"
	"sync/atomic"
	"time"
)

// There are more goroutines than stacks, and each keeps the only pointer to something in its frame.
func chain(length int) {
	first := make(chan [3]int)
	in := first
	for i := range length {
		out := make(chan [3]int)
		go func(in chan [3]int) {
			own := []string{fmt.Sprint(i)}
			select {
			case v := <-in:
				out <- [3]int{v[0] + 1, v[1] + len(own[0]), v[2]}
			case <-chan int(nil):
			}
		}(in)
		in = out
	}
	runtime.GC()
	runtime.GC()
	first <- [3]int{0, 0, 7}
	fmt.Println(<-in)
}

//go:noinline
func depth(n int) int {
	if n == 0 {
		runtime.Gosched()
		return 0
	}
	return depth(n-1)%1000003 + 1
}

func buffered() {
	c := make(chan string, 3)
	go func() {
		defer close(c)
		for i := range 10 {
			c <- fmt.Sprint(i)
		}
	}()
	all := ""
	for s := range c {
		all += s
	}
	fmt.Println(all, len(c), cap(c))
}

func spinning() {
	var flag atomic.Bool
	go flag.Store(true)
	for !flag.Load() {
	}
	var lock sync.RWMutex
	done := false
	go func() { lock.Lock(); done = true; lock.Unlock() }()
	for seen := false; !seen; {
		lock.RLock()
		seen = done
		lock.RUnlock()
	}
	for timeout := time.After(time.Millisecond); timeout != nil; {
		select {
		case <-timeout:
			timeout = nil
		default:
		}
	}
	fmt.Println("spun")
}

func takingTurns() {
	var group sync.WaitGroup
	turn, changed := 0, sync.NewCond(new(sync.Mutex))
	for i := 4; i >= 0; i-- {
		group.Go(func() {
			changed.L.Lock()
			defer changed.L.Unlock()
			for turn != i {
				changed.Wait()
			}
			time.Sleep(time.Microsecond)
			fmt.Print(i, ";")
			turn++
			changed.Broadcast()
		})
	}
	group.Wait()
	fmt.Println()
}

func pulling() {
	next, stop := iter.Pull(func(yield func(int) bool) {
		defer fmt.Println("cleaned up")
		for i := 0; yield(i); i++ {
		}
	})
	fmt.Println(next())
	fmt.Println(next())
	stop()
	fmt.Println(next())
	defer func() { fmt.Println(recover()) }()
	next, _ = iter.Pull(func(func(int) bool) { panic("passed on") })
	next()
}

func main() {
	chain(100_000)
	result := make(chan int)
	go func() { result <- depth(2_000_000) }()
	fmt.Println(<-result)
	buffered()
	spinning()
	takingTurns()
	pulling()
}
