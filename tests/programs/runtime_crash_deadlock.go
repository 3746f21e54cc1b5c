// A ticker that nobody listens to does not hide a deadlock.
package main

import (
	"sync"
	"time"
)

func main() {
	time.NewTicker(time.Millisecond)
	var group sync.WaitGroup
	group.Go(func() { <-make(chan int) })
	group.Wait()
}
