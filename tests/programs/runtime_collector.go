// The collector keeps what is reachable, in every kind of object, and frees the rest.
package main

import (
	"fmt"
	"runtime"
	"time"
)

type wide struct {
	padding [70]int
	name    *string
	rest    [3]struct {
		number int
		next   *int
	}
}

func text(i int) *string {
	s := fmt.Sprint("item ", i)
	return &s
}

var garbage []byte

func churn() {
	for i := range 2000 {
		garbage = make([]byte, i%97*1000)
		text(i)
	}
	runtime.GC()
}

func survivors() {
	var inner []*int
	var grown []*string
	var wides []wide
	table := map[string]wide{}
	queue := make(chan any, 3000)
	for i := range 3000 {
		block := new([5]int)
		block[4] = i
		inner = append(inner, &block[4])
		grown = append(grown, text(i))
		w := wide{name: text(i)}
		w.rest[2].next = new(i)
		wides = append(wides, w)
		table[*text(i)] = wide{name: text(i)}
		queue <- *text(i)
	}
	churn()
	intact := 0
	for i, w := range wides {
		want := *text(i)
		if *inner[i] == i && *grown[i] == want && *w.name == want && *w.rest[2].next == i &&
			*table[want].name == want && <-queue == want {
			intact++
		}
	}
	fmt.Println(intact, "intact")
}

func finalizers() {
	finalized := make(chan bool, 200)
	for i := range 100 {
		runtime.SetFinalizer(&wide{name: text(i)}, func(w *wide) { finalized <- *w.name == *text(i) })
		runtime.AddCleanup(new(wide), func(ok bool) { finalized <- ok }, true)
	}
	kept := new(wide)
	runtime.SetFinalizer(kept, func(*wide) { panic("finalized while reachable") })
	// A stale word on the stack may keep a few.
	for len(finalized) < 190 {
		runtime.GC()
		time.Sleep(time.Millisecond)
	}
	for range 190 {
		if !<-finalized {
			panic("damaged before its finalizer ran")
		}
	}
	runtime.SetFinalizer(kept, nil)
	fmt.Println("finalized")
}

var last *wide

func counts() {
	var before, after runtime.MemStats
	runtime.ReadMemStats(&before)
	for range 500_000 {
		last = new(wide)
	}
	runtime.ReadMemStats(&after)
	fmt.Println((after.Mallocs-before.Mallocs)/1000, after.NumGC > before.NumGC, after.HeapSys < 64<<20)
}

func main() {
	counts()
	survivors()
	finalizers()
}
