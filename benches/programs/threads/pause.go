// Keeps 500 MB of linked objects alive while it makes 3 GB of garbage. It prints the collector's
// longest pause, and the longest that a goroutine which sleeps for a millisecond was late, in microseconds.
package main

import (
	"fmt"
	"runtime"
	"slices"
	"sync/atomic"
	"time"
)

type record struct {
	next    *record
	payload [15]int
}

var garbage *record

func main() {
	live := make([]*record, 1<<16)
	for i := range 500 << 20 / 128 {
		chain := &live[i%len(live)]
		*chain = &record{next: *chain}
	}
	var latest atomic.Int64
	go func() {
		for {
			began := time.Now()
			time.Sleep(time.Millisecond)
			latest.Store(max(latest.Load(), (time.Since(began) - time.Millisecond).Microseconds()))
		}
	}()
	for range 3 << 30 / 128 {
		garbage = new(record)
	}
	var stats runtime.MemStats
	runtime.ReadMemStats(&stats)
	fmt.Println(slices.Max(stats.PauseNs[:])/1000, latest.Load())
	runtime.KeepAlive(live)
}
