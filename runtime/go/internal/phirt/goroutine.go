package phirt

import "unsafe"

// A Goroutine is the runtime's record of one. It is not in the collected heap.
type Goroutine uintptr

//phiscope:runtime rt_current
func Current() Goroutine

// Spawn makes a parked goroutine.
//
//phiscope:runtime rt_spawn
func Spawn(run func()) Goroutine

// Ready lets a goroutine that SwitchTo has parked run again.
//
//phiscope:runtime rt_ready
func Ready(parked Goroutine)

// SwitchTo parks the caller, and runs a parked goroutine at once. The reason must be a constant.
//
//phiscope:runtime rt_switch_to
func SwitchTo(parked Goroutine, reason string)

//phiscope:runtime rt_yield
func Yield()

// Wait parks the caller if the word holds the value, until Wake picks it, and reports whether it
// parked. The reason must be a constant. Only the caller's own bubble can end a durable wait.
//
//go:noescape
//phiscope:runtime rt_wait_on_word
func Wait(word *uint32, value uint32, reason string, durable bool) bool

// Wake readies the goroutine that has waited longest on the word, or all of them.
//
//go:noescape
//phiscope:runtime rt_wake_on_word
func Wake(word *uint32, all bool)

// Spin waits a moment for another processor. It reports false, at once, if none is at work.
//
//phiscope:runtime rt_spin
func Spin() bool

// Processor returns the number of the caller's processor, which may change at any time.
//
//phiscope:runtime rt_processor_id
func Processor() int

// Pin keeps the caller on its processor, whose number it returns, until Unpin. It must not wait.
//
//phiscope:runtime rt_pin
func Pin() int

//phiscope:runtime rt_unpin
func Unpin()

// SetProcessors is runtime.GOMAXPROCS.
//
//phiscope:runtime rt_set_processors
func SetProcessors(count int) int

// Bubble returns the id of the caller's synctest bubble, or 0.
//
//phiscope:runtime rt_bubble_id
func Bubble() int

// Hold returns the address of a copy of the word, which lasts until the caller's next Hold.
//
//phiscope:runtime rt_hold_word
func Hold(word unsafe.Pointer) unsafe.Pointer

// Counts gives the numbers of goroutines that there are and that there have been, and of threads.
func Counts() (goroutines, started, threads int) {
	return Goroutines(), goroutinesStarted(), threadCount()
}

//phiscope:runtime rt_goroutine_count
func Goroutines() int

//phiscope:runtime rt_goroutines_started
func goroutinesStarted() int

//phiscope:runtime rt_thread_count
func threadCount() int
