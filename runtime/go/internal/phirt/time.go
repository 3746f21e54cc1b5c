package phirt

import "unsafe"

// RealNanotime reads the monotonic clock.
//
//phiscope:runtime rt_monotonic_clock
func RealNanotime() int64

// Walltime returns the nanoseconds since 1970.
//
//phiscope:runtime rt_wall_clock
func Walltime() int64

// Nanotime reads the clock that timers go by: the monotonic one, or that of the caller's bubble.
//
//phiscope:runtime rt_now
func Nanotime() int64

// In returns what Nanotime will read after the given time.
func In(nanoseconds int64) int64 {
	if when := Nanotime() + max(nanoseconds, 0); when >= 0 {
		return when
	}
	return 1<<63 - 1
}

//phiscope:runtime rt_sleep
func Sleep(nanoseconds int64)

// A Timer mirrors the one in the runtime image. It must be in the heap.
type Timer struct {
	action, channel unsafe.Pointer
	_               [4]uintptr
}

//phiscope:runtime rt_timer_prepare
func prepare(t *Timer)

//phiscope:runtime rt_timer_set
func set(t *Timer, when, period int64) bool

// Starts makes the timer call f, in a goroutine of its own, each time it fires.
func (t *Timer) Starts(f func()) {
	t.action = *(*unsafe.Pointer)(unsafe.Pointer(&f))
	prepare(t)
}

// Feeds makes the timer's firing a value on the channel. The receiver calls stamp to make that,
// with how long ago it was due.
func Feeds[T any](t *Timer, channel chan T, stamp func(value *T, late int64)) {
	t.action = *(*unsafe.Pointer)(unsafe.Pointer(&stamp))
	t.channel = *(*unsafe.Pointer)(unsafe.Pointer(&channel))
	prepare(t)
}

// Set makes it fire at when, and every period after that if period is not 0. It reports whether it
// had yet to fire. A value that nobody has received does not count as fired.
func (t *Timer) Set(when, period int64) bool { return set(t, max(when, 1), period) }

// Stop reports what Set does.
func (t *Timer) Stop() bool { return set(t, 0, 0) }
