package sync

import (
	"internal/phirt"
	"sync/atomic"
	"unsafe"
)

type WaitGroup struct {
	count int32
	// One while a goroutine may be waiting.
	awaited uint32
	// The synctest bubble of the goroutine that last raised the count from zero.
	bubble int64
}

func (wg *WaitGroup) Add(delta int) {
	count := atomic.AddInt32(&wg.count, int32(delta))
	if count < 0 {
		panic("sync: negative WaitGroup counter")
	} else if count == 0 {
		if atomic.LoadUint32(&wg.awaited) != 0 {
			atomic.StoreUint32(&wg.awaited, 0)
			phirt.Wake(&wg.awaited, true)
		}
	} else if int(count) == delta {
		atomic.StoreInt64(&wg.bubble, int64(phirt.Bubble()))
	}
}

func (wg *WaitGroup) Done() { wg.Add(-1) }

func (wg *WaitGroup) Wait() {
	for atomic.LoadInt32(&wg.count) != 0 {
		// Either Add sees this bit, or the second look sees Add's zero.
		atomic.StoreUint32(&wg.awaited, 1)
		if atomic.LoadInt32(&wg.count) != 0 {
			phirt.Wait(&wg.awaited, 1, "sync.WaitGroup.Wait", atomic.LoadInt64(&wg.bubble) == int64(phirt.Bubble()))
		}
	}
}

// Go calls f in a new goroutine, which counts until it ends.
func (wg *WaitGroup) Go(f func()) {
	wg.Add(1)
	go func() {
		defer wg.doneUnlessPanicking()
		f()
	}()
}

// A waiter that went on could end the program before the panic is reported.
func (wg *WaitGroup) doneUnlessPanicking() {
	if cause := recover(); cause != nil {
		panic(cause)
	}
	wg.Done()
}

type Cond struct {
	L Locker

	lock        Mutex
	first, last *waiter
	self        uintptr // shows that it has been copied
}

type waiter struct {
	next      *waiter
	signalled uint32
}

func NewCond(l Locker) *Cond { return &Cond{L: l} }

func (c *Cond) enter() {
	c.lock.Lock()
	if self := uintptr(unsafe.Pointer(c)); c.self == 0 {
		c.self = self
	} else if c.self != self {
		c.lock.Unlock()
		panic("sync.Cond is copied")
	}
}

func (c *Cond) Wait() {
	// It joins the queue before it unlocks, so a signal that is sent meanwhile is not lost.
	w := new(waiter)
	c.enter()
	if c.first == nil {
		c.first = w
	} else {
		c.last.next = w
	}
	c.last = w
	c.lock.Unlock()
	c.L.Unlock()
	for atomic.LoadUint32(&w.signalled) == 0 {
		phirt.Wait(&w.signalled, 0, "sync.Cond.Wait", true)
	}
	c.L.Lock()
}

func (c *Cond) Signal() {
	c.enter()
	w := c.first
	if w != nil {
		c.first, w.next = w.next, nil
	}
	c.lock.Unlock()
	w.wakeAll()
}

func (c *Cond) Broadcast() {
	c.enter()
	w := c.first
	c.first = nil
	c.lock.Unlock()
	w.wakeAll()
}

func (w *waiter) wakeAll() {
	for ; w != nil; w = w.next {
		atomic.StoreUint32(&w.signalled, 1)
		phirt.Wake(&w.signalled, false)
	}
}
