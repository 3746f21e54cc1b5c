package sync

import "sync/atomic"

type Once struct {
	running Mutex
	done    atomic.Bool
}

// Do calls f if this is the first call of Do. No call returns before f has ended.
func (o *Once) Do(f func()) {
	if !o.done.Load() {
		o.first(f)
	}
}

func (o *Once) first(f func()) {
	o.running.Lock()
	defer o.finish()
	if !o.done.Load() {
		f()
	}
}

func (o *Once) finish() {
	o.done.Store(true)
	o.running.Unlock()
}

// OnceFunc returns a function that calls f the first time. If f panics, so does every call.
func OnceFunc(f func()) func() {
	var state struct {
		once     Once
		returned bool
		failure  any
	}
	call := func() {
		defer func() {
			f = nil
			if !state.returned {
				state.failure = recover()
				panic(state.failure)
			}
		}()
		f()
		state.returned = true
	}
	return func() {
		state.once.Do(call)
		if !state.returned {
			panic(state.failure)
		}
	}
}

func OnceValue[T any](f func() T) func() T {
	var result T
	compute := OnceFunc(func() { result = f() })
	return func() T {
		compute()
		return result
	}
}

func OnceValues[T1, T2 any](f func() (T1, T2)) func() (T1, T2) {
	var first T1
	var second T2
	compute := OnceFunc(func() { first, second = f() })
	return func() (T1, T2) {
		compute()
		return first, second
	}
}
