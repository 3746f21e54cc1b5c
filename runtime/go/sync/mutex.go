// Package sync provides locks and other ways for goroutines to wait for each other.
//
// Goroutines share one thread, and none of this code is interrupted except where it polls or waits.
// A lock passes straight to the goroutine that has waited longest.
package sync

import "internal/phirt"

type Locker interface {
	Lock()
	Unlock()
}

type Mutex struct {
	waiters phirt.Queue
	locked  bool
}

func (m *Mutex) Lock() {
	if !m.TryLock() {
		m.waiters.Wait("sync.Mutex.Lock")
	}
}

func (m *Mutex) TryLock() bool {
	phirt.Poll()
	wasFree := !m.locked
	m.locked = true
	return wasFree
}

func (m *Mutex) Unlock() {
	if !m.locked {
		phirt.Fatal("sync: unlock of unlocked mutex")
	}
	m.locked = m.waiters.WakeOne()
}

// An RWMutex is held by one writer or by any number of readers. They take turns: a waiting writer
// holds up new readers, and those go next when it is done.
type RWMutex struct {
	waitingReaders, waitingWriters phirt.Queue
	readers                        int32
	writing                        bool
}

func (rw *RWMutex) RLock() {
	if !rw.TryRLock() {
		rw.waitingReaders.Wait("sync.RWMutex.RLock")
	}
}

func (rw *RWMutex) TryRLock() bool {
	phirt.Poll()
	if rw.writing || !rw.waitingWriters.Empty() {
		return false
	}
	rw.readers++
	return true
}

func (rw *RWMutex) RUnlock() {
	if rw.readers == 0 {
		phirt.Fatal("sync: RUnlock of unlocked RWMutex")
	}
	rw.readers--
	rw.admitWriter()
}

func (rw *RWMutex) Lock() {
	if !rw.TryLock() {
		rw.waitingWriters.Wait("sync.RWMutex.Lock")
	}
}

func (rw *RWMutex) TryLock() bool {
	phirt.Poll()
	if rw.writing || rw.readers != 0 {
		return false
	}
	rw.writing = true
	return true
}

func (rw *RWMutex) Unlock() {
	if !rw.writing {
		phirt.Fatal("sync: Unlock of unlocked RWMutex")
	}
	rw.readers = int32(rw.waitingReaders.WakeAll())
	rw.admitWriter()
}

func (rw *RWMutex) admitWriter() { rw.writing = rw.readers == 0 && rw.waitingWriters.WakeOne() }

// RLocker returns a Locker that takes rw for reading.
func (rw *RWMutex) RLocker() Locker { return (*readLocker)(rw) }

type readLocker RWMutex

func (r *readLocker) Lock()   { (*RWMutex)(r).RLock() }
func (r *readLocker) Unlock() { (*RWMutex)(r).RUnlock() }
