package phirt

import "unsafe"

//phiscope:runtime rt_monotonic_clock
func monotonicClock() int64

// Walltime returns the nanoseconds since 1970.
//
//phiscope:runtime rt_wall_clock
func Walltime() int64

var clockReadings uint32

// Nanotime reads the monotonic clock. It yields now and then, as Poll does.
func Nanotime() int64 {
	clockReadings++
	if clockReadings%256 == 0 {
		Yield()
	}
	return monotonicClock()
}

//phiscope:runtime rt_sleep
func Sleep(nanoseconds int64)

// A Timer calls Fire at a given time. It must be in the heap.
type Timer struct {
	// Fire runs inside the scheduler, so it must not block. It may start goroutines and timers.
	Fire func()
	// Channel is the channel that Fire sends on, if that is all it does. Such a timer does not
	// hide a deadlock, and a select on the channel sees the value as soon as it is due.
	Channel unsafe.Pointer
	when    int64
	serial  int
}

//phiscope:runtime rt_timer_start
func startTimer(t *Timer, when int64) bool

//phiscope:runtime rt_timer_stop
func stopTimer(t *Timer) bool

// Start makes the timer fire once, when Nanotime reaches when. It reports whether it was pending.
func (t *Timer) Start(when int64) bool { return startTimer(t, when) }

// Stop reports whether the timer was pending.
func (t *Timer) Stop() bool { return stopTimer(t) }

// When returns the time given to the last Start.
func (t *Timer) When() int64 { return t.when }
