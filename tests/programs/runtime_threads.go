// Locks, atomics, channels, pools and the allocator, from several threads at once.
package main

import (
	"errors"
	"fmt"
	"reflect"
	"runtime"
	"sync"
	"sync/atomic"
)

const workers, rounds = 8, 4000

func together(work func(worker, round int)) {
	var all sync.WaitGroup
	for worker := range workers {
		all.Go(func() {
			for round := range rounds {
				work(worker, round)
			}
		})
	}
	all.Wait()
}

type cell struct {
	next  *cell
	owner int
}

func main() {
	runtime.GOMAXPROCS(4)
	var lock sync.Mutex
	var shared sync.RWMutex
	var count, a, b int
	var sum, wrong atomic.Int64
	var table sync.Map
	check := func(ok bool) {
		if !ok {
			wrong.Add(1)
		}
	}
	together(func(worker, round int) {
		lock.Lock()
		count++
		lock.Unlock()
		if round%4 == 0 {
			shared.Lock()
			a++
			runtime.Gosched()
			b++
			shared.Unlock()
		}
		shared.RLock()
		check(a == b)
		shared.RUnlock()
		if _, loaded := table.LoadOrStore(round, worker); !loaded {
			sum.Add(1)
		}
	})
	fmt.Println(count, a, sum.Load())
	// Tests compare structs that hold locks.
	check(reflect.DeepEqual(&lock, new(sync.Mutex)) && reflect.DeepEqual(&shared, new(sync.RWMutex)))

	var lists [workers]*cell
	together(func(worker, round int) {
		for range 40 {
			lists[worker] = &cell{&cell{lists[worker], worker}, worker}
		}
		if round%16 == 15 {
			for c := lists[worker]; c != nil; c = c.next {
				check(c.owner == worker)
			}
			lists[worker] = nil
		}
		cause := errors.New(fmt.Sprint(worker))
		check(errors.Unwrap(fmt.Errorf("%d: %w", round, cause)) == cause)
		check(reflect.ValueOf(make(chan int, worker)).Cap() == worker)
	})

	left, right, received := make(chan int), make(chan int, 2), atomic.Int64{}
	together(func(worker, round int) {
		if worker%2 == 0 {
			select {
			case left <- round:
			case right <- round:
			}
			return
		}
		select {
		case v := <-right:
			received.Add(int64(v))
		case v := <-left:
			received.Add(int64(v))
		}
	})
	fmt.Println(received.Load(), wrong.Load())

	turn, baton := 0, sync.NewCond(&lock)
	together(func(worker, round int) {
		if round < 50 {
			runtime.LockOSThread()
			defer runtime.UnlockOSThread()
			lock.Lock()
			for turn%workers != worker {
				baton.Wait()
			}
			turn++
			lock.Unlock()
			baton.Broadcast()
		}
	})
	fmt.Println(turn)

	// A goroutine that ends while locked takes its thread with it, and new threads take their place.
	together(func(worker, round int) {
		if round < 100 {
			ended := make(chan bool)
			go func() {
				runtime.LockOSThread()
				runtime.GC()
				close(ended)
			}()
			<-ended
		}
	})
}
