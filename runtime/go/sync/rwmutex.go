package sync

import (
	"internal/phirt"
	"sync/atomic"
)

// An RWMutex is held by one writer or by any number of readers. They take turns: a writer waits for
// the readers before it, and those after it go next when it is done. This is the phase-fair ticket
// lock of Brandenburg and Anderson (2010).
type RWMutex struct {
	writers Mutex
	// How many readers have come and how many have left, in units of oneReader. The low bits of came
	// tell of the writer.
	came, left uint32
	// The value of left at which the writer may go in.
	turn uint32
	// The phase of the latest writer, which only that one reads.
	phase uint32
}

const (
	present    = 1
	oddPhase   = 2 // tells a writer from the next, for a reader that slept through the gap
	writerBits = present | oddPhase
	oneReader  = 4
)

func (rw *RWMutex) RLock() {
	if writer := atomic.AddUint32(&rw.came, oneReader) & writerBits; writer != 0 {
		rw.awaitWriter(writer)
	}
}

//go:noinline
func (rw *RWMutex) awaitWriter(writer uint32) {
	for i := 0; ; i++ {
		came := atomic.LoadUint32(&rw.came)
		if came&writerBits != writer {
			return
		} else if i >= spins || !phirt.Spin() {
			phirt.Wait(&rw.came, came, "sync.RWMutex.RLock", false)
		}
	}
}

func (rw *RWMutex) TryRLock() bool {
	for {
		came := atomic.LoadUint32(&rw.came)
		if came&writerBits != 0 {
			return false
		} else if atomic.CompareAndSwapUint32(&rw.came, came, came+oneReader) {
			return true
		}
	}
}

func (rw *RWMutex) RUnlock() {
	left := atomic.AddUint32(&rw.left, oneReader)
	if came := atomic.LoadUint32(&rw.came); came&writerBits != 0 || int32(came-left) < 0 {
		rw.admitWriter(came, left)
	}
}

//go:noinline
func (rw *RWMutex) admitWriter(came, left uint32) {
	if int32(came-left) < 0 {
		phirt.Fatal("sync: RUnlock of unlocked RWMutex")
	}
	// A writer that has yet to set its turn will see for itself that it has come.
	if left == atomic.LoadUint32(&rw.turn) {
		phirt.Wake(&rw.left, false)
	}
}

func (rw *RWMutex) Lock() {
	rw.writers.Lock()
	rw.phase ^= oddPhase
	rw.turn = atomic.AddUint32(&rw.came, present|rw.phase) &^ writerBits
	if atomic.LoadUint32(&rw.left) != rw.turn {
		rw.awaitReaders(rw.turn)
	}
}

//go:noinline
func (rw *RWMutex) awaitReaders(turn uint32) {
	atomic.StoreUint32(&rw.turn, turn) // a fence: the last reader sees this, or this sees it leave
	for i := 0; ; i++ {
		left := atomic.LoadUint32(&rw.left)
		if left == turn {
			return
		} else if i >= spins || !phirt.Spin() {
			phirt.Wait(&rw.left, left, "sync.RWMutex.Lock", false)
		}
	}
}

func (rw *RWMutex) TryLock() bool {
	if !rw.writers.TryLock() {
		return false
	}
	left := atomic.LoadUint32(&rw.left)
	if !atomic.CompareAndSwapUint32(&rw.came, left, left|present|(rw.phase^oddPhase)) {
		rw.writers.Unlock()
		return false
	}
	rw.phase ^= oddPhase
	rw.turn = left
	return true
}

func (rw *RWMutex) Unlock() {
	if atomic.LoadUint32(&rw.came)&present == 0 {
		phirt.Fatal("sync: Unlock of unlocked RWMutex")
	}
	if atomic.AddUint32(&rw.came, -(present|rw.phase)) != rw.turn {
		phirt.Wake(&rw.came, true)
	}
	rw.writers.Unlock()
}

// RLocker returns a Locker that takes rw for reading.
func (rw *RWMutex) RLocker() Locker { return (*readLocker)(rw) }

type readLocker RWMutex

func (r *readLocker) Lock()   { (*RWMutex)(r).RLock() }
func (r *readLocker) Unlock() { (*RWMutex)(r).RUnlock() }
