package sync

import (
	"internal/phirt"
	"sync/atomic"
)

// An RWMutex is held by one writer or by any number of readers. They take turns: a writer waits for
// the readers before it, and those after it go next when it is done.
//
// Every word is zero again once it is free, since tests compare structs that hold one.
type RWMutex struct {
	writers Mutex
	// The readers that hold it or wait for it, in units of oneReader, and whether a writer does.
	state uint32
	// How many readers the writer still waits for. They may leave before it has counted them.
	ahead uint32
	// How many waiting readers may go in.
	passes uint32
	_      uint32 // some packages count on Go's size
}

const (
	hasWriter = 1
	oneReader = 2
)

func (rw *RWMutex) RLock() {
	if atomic.AddUint32(&rw.state, oneReader)&hasWriter != 0 {
		rw.takePass()
	}
}

//go:noinline
func (rw *RWMutex) takePass() {
	for i := 0; ; i++ {
		if passes := atomic.LoadUint32(&rw.passes); passes != 0 {
			if atomic.CompareAndSwapUint32(&rw.passes, passes, passes-1) {
				return
			}
		} else if i >= spins || !phirt.Spin() {
			phirt.Wait(&rw.passes, 0, "sync.RWMutex.RLock", false)
		}
	}
}

func (rw *RWMutex) TryRLock() bool {
	for {
		state := atomic.LoadUint32(&rw.state)
		if state&hasWriter != 0 {
			return false
		} else if atomic.CompareAndSwapUint32(&rw.state, state, state+oneReader) {
			return true
		}
	}
}

func (rw *RWMutex) RUnlock() {
	const negative = 1 << 31
	if state := atomic.AddUint32(&rw.state, ^uint32(oneReader-1)); state&(hasWriter|negative) != 0 {
		rw.admitWriter(state)
	}
}

//go:noinline
func (rw *RWMutex) admitWriter(state uint32) {
	if int32(state) < 0 {
		phirt.Fatal("sync: RUnlock of unlocked RWMutex")
	}
	if atomic.AddUint32(&rw.ahead, ^uint32(0)) == 0 {
		phirt.Wake(&rw.ahead, false)
	}
}

func (rw *RWMutex) Lock() {
	rw.writers.Lock()
	if state := atomic.AddUint32(&rw.state, hasWriter); state != hasWriter {
		rw.awaitReaders(state / oneReader)
	}
}

//go:noinline
func (rw *RWMutex) awaitReaders(count uint32) {
	ahead := atomic.AddUint32(&rw.ahead, count)
	for i := 0; ahead != 0; i++ {
		if i >= spins || !phirt.Spin() {
			phirt.Wait(&rw.ahead, ahead, "sync.RWMutex.Lock", false)
		}
		ahead = atomic.LoadUint32(&rw.ahead)
	}
}

func (rw *RWMutex) TryLock() bool {
	if !rw.writers.TryLock() {
		return false
	} else if !atomic.CompareAndSwapUint32(&rw.state, 0, hasWriter) {
		rw.writers.Unlock()
		return false
	}
	return true
}

func (rw *RWMutex) Unlock() {
	if state := atomic.AddUint32(&rw.state, ^uint32(hasWriter-1)); state != 0 {
		rw.admitReaders(state)
	}
	rw.writers.Unlock()
}

//go:noinline
func (rw *RWMutex) admitReaders(state uint32) {
	if state&hasWriter != 0 {
		phirt.Fatal("sync: Unlock of unlocked RWMutex")
	}
	atomic.AddUint32(&rw.passes, state/oneReader)
	phirt.Wake(&rw.passes, true)
}

// RLocker returns a Locker that takes rw for reading.
func (rw *RWMutex) RLocker() Locker { return (*readLocker)(rw) }

type readLocker RWMutex

func (r *readLocker) Lock()   { (*RWMutex)(r).RLock() }
func (r *readLocker) Unlock() { (*RWMutex)(r).RUnlock() }
