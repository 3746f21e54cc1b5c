// Package iter defines iterators, and turns those that push values into ones that are pulled.
package iter

import (
	"internal/phirt"
	"runtime"
)

type Seq[V any] func(yield func(V) bool)

type Seq2[K, V any] func(yield func(K, V) bool)

// Pull returns a function that gives the next value of seq, and one that ends it early.
func Pull[V any](seq Seq[V]) (next func() (V, bool), stop func()) {
	var value, zero V
	c := new(coroutine)
	c.body = func() {
		seq(func(v V) bool {
			value = v
			return c.yield()
		})
	}
	return func() (V, bool) {
		if !c.next() {
			return zero, false
		}
		return value, true
	}, c.stop
}

// Pull2 is Pull for pairs.
func Pull2[K, V any](seq Seq2[K, V]) (next func() (K, V, bool), stop func()) {
	type pair struct {
		key   K
		value V
	}
	nextPair, stop := Pull(func(yield func(pair) bool) {
		seq(func(key K, value V) bool { return yield(pair{key, value}) })
	})
	return func() (K, V, bool) {
		p, ok := nextPair()
		return p.key, p.value, ok
	}, stop
}

// A coroutine runs body in a goroutine that takes turns with the one that pulls.
type coroutine struct {
	body func()
	// The side that is parked. Zero until the first pull.
	other phirt.Goroutine
	// Whether it is the body's turn.
	inside bool
	done   bool
	// How the body ended, if not by returning. The puller ends in the same way.
	failure any
	exited  bool
}

func (c *coroutine) next() bool {
	if c.done {
		return false
	}
	if c.inside {
		panic("iter.Pull: next called again before yield")
	}
	if c.other == 0 {
		c.other = phirt.Spawn(c.run)
	}
	c.resume()
	return !c.done
}

func (c *coroutine) stop() {
	suspended := !c.done && c.other != 0 && !c.inside
	c.done = true
	if suspended {
		c.resume()
	}
}

func (c *coroutine) yield() bool {
	if c.done {
		return false
	}
	if !c.inside {
		panic("iter.Pull: yield called again before next")
	}
	c.pass()
	return !c.done
}

func (c *coroutine) pass() {
	c.inside = !c.inside
	other := c.other
	c.other = phirt.Current()
	phirt.SwitchTo(other, "coroutine")
}

func (c *coroutine) resume() {
	c.pass()
	if c.failure != nil {
		panic(c.failure)
	}
	if c.exited {
		runtime.Goexit()
	}
}

func (c *coroutine) run() {
	returned := false
	defer func() {
		c.failure = recover()
		c.exited = !returned && c.failure == nil
		c.done = true
		phirt.Ready(c.other)
	}()
	c.body()
	returned = true
}
