// Package sync provides locks and other ways for goroutines to wait for each other.
//
// Each is a few atomic words. A goroutine that must wait parks on one of them, as a thread would
// on a futex (Drepper, "Futexes are tricky").
package sync

import (
	"internal/phirt"
	"sync/atomic"
)

type Locker interface {
	Lock()
	Unlock()
}

// A Mutex goes to whoever asks first once it is free, which is fast, until a waiter has starved.
// Then newcomers queue behind the waiters.
type Mutex struct {
	state uint32
	_     uint32 // some packages count on Go's size
}

const (
	locked   = 1 << iota
	awaited  // a goroutine may be parked, so Unlock must wake one
	starving // only those that have waited may take it

	spins    = 40
	patience = 1_000_000 // nanoseconds
)

func (m *Mutex) Lock() {
	if !atomic.CompareAndSwapUint32(&m.state, 0, locked) {
		m.contend()
	}
}

//go:noinline
func (m *Mutex) contend() {
	for i := 0; i < spins && phirt.Spin(); i++ {
		if m.TryLock() {
			return
		}
	}
	var since int64 // when it first parked
	var starved uint32
	for {
		state := atomic.LoadUint32(&m.state)
		if state&locked == 0 && (state&starving == 0 || since != 0) {
			// Others may still be parked, and whoever woke this one left it to say so.
			if atomic.CompareAndSwapUint32(&m.state, state, state&^starved|locked|awaited) {
				return
			}
			continue
		}
		now := phirt.RealNanotime()
		if since != 0 && now-since > patience {
			starved = starving
		}
		waiting := state | awaited | starved
		if atomic.CompareAndSwapUint32(&m.state, state, waiting) &&
			phirt.Wait(&m.state, waiting, "sync.Mutex.Lock", false) && since == 0 {
			since = now
		}
	}
}

func (m *Mutex) TryLock() bool {
	state := atomic.LoadUint32(&m.state)
	return state&(locked|starving) == 0 && atomic.CompareAndSwapUint32(&m.state, state, state|locked)
}

func (m *Mutex) Unlock() {
	if !atomic.CompareAndSwapUint32(&m.state, locked, 0) {
		m.release()
	}
}

//go:noinline
func (m *Mutex) release() {
	state := atomic.AndUint32(&m.state, ^uint32(locked|awaited))
	if state&locked == 0 {
		phirt.Fatal("sync: unlock of unlocked mutex")
	}
	if state&awaited != 0 {
		phirt.Wake(&m.state, false)
	}
}
