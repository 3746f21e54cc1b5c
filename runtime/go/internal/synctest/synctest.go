// Package synctest gives package testing/synctest the runtime's bubbles.
package synctest

import "internal/phirt"

//phiscope:runtime rt_run_bubble
func run(main func())

//phiscope:runtime rt_wait_in_bubble
func wait() bool

// Run calls f in a new bubble, and returns when all its goroutines have ended.
func Run(f func()) {
	if IsInBubble() {
		panic("synctest.Run called from within a synctest bubble")
	}
	run(f)
}

// Wait returns when every other goroutine of the caller's bubble is durably blocked.
func Wait() {
	if !IsInBubble() {
		panic("goroutine is not in a bubble")
	} else if !wait() {
		panic("wait already in progress")
	}
}

func IsInBubble() bool { return phirt.Bubble() != 0 }
