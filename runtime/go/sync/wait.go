package sync

import "internal/phirt"

type WaitGroup struct {
	waiters phirt.Queue
	count   int
}

func (wg *WaitGroup) Add(delta int) {
	wg.count += delta
	if wg.count < 0 {
		panic("sync: negative WaitGroup counter")
	}
	if wg.count == 0 {
		wg.waiters.WakeAll()
	}
}

func (wg *WaitGroup) Done() { wg.Add(-1) }

func (wg *WaitGroup) Wait() {
	if wg.count != 0 {
		wg.waiters.Wait("sync.WaitGroup.Wait")
	}
}

// Go calls f in a new goroutine, which counts until it ends.
func (wg *WaitGroup) Go(f func()) {
	wg.Add(1)
	go func() {
		// Readying a waiter does not run it, so a panic in f still ends the program first.
		defer wg.Done()
		f()
	}()
}

type Cond struct {
	L Locker
	// Waiters take numbered tickets before they unlock, because a custom Locker may yield, and a
	// signal sent meanwhile must not be lost. Tickets below served are free to go.
	issued, served uint64
	waiters        map[uint64]phirt.Goroutine
}

func NewCond(l Locker) *Cond { return &Cond{L: l} }

func (c *Cond) Wait() {
	ticket := c.issued
	c.issued++
	c.L.Unlock()
	if ticket >= c.served {
		if c.waiters == nil {
			c.waiters = map[uint64]phirt.Goroutine{}
		}
		c.waiters[ticket] = phirt.Current()
		phirt.Park("sync.Cond.Wait")
	}
	c.L.Lock()
}

func (c *Cond) Signal() {
	if c.served == c.issued {
		return
	}
	if waiter, parked := c.waiters[c.served]; parked {
		delete(c.waiters, c.served)
		phirt.Ready(waiter)
	}
	c.served++
}

func (c *Cond) Broadcast() {
	for c.served < c.issued {
		c.Signal()
	}
}
