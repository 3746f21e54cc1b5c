package time

import (
	"internal/phirt"
	"unsafe"
)

func Sleep(d Duration) { phirt.Sleep(int64(d)) }

func now() (sec int64, nsec int32, mono int64) {
	wall := phirt.Walltime()
	return wall / 1e9, int32(wall % 1e9), phirt.RealNanotime()
}

// A bubble's clock tells the time of day, and has no monotonic reading.
func runtimeNow() (sec int64, nsec int32, mono int64) {
	if runtimeIsBubbled() {
		fake := phirt.Nanotime()
		return fake / 1e9, int32(fake % 1e9), 0
	}
	return now()
}

func runtimeNano() int64     { return phirt.Nanotime() }
func runtimeIsBubbled() bool { return phirt.Bubble() != 0 }

// Each Timer and Ticker is the start of one of these.
type runtimeTimer struct {
	Timer
	timer phirt.Timer
}

// Without a channel, it is for AfterFunc or for the buffered channels of modules before Go 1.23.
func newTimer(when, period int64, f func(any, uintptr, int64), arg any, channel unsafe.Pointer) *Timer {
	t := &runtimeTimer{Timer: Timer{initTimer: true}}
	if channel != nil {
		phirt.Feeds(&t.timer, arg.(chan Time), func(value *Time, late int64) { *value = Now().Add(Duration(-late)) })
	} else if action, isFunc := arg.(func()); isFunc {
		t.timer.Starts(action)
	} else {
		t.timer.Starts(func() { f(arg, 0, 0) })
	}
	t.timer.Set(when, period)
	return &t.Timer
}

func timerOf(t *Timer) *phirt.Timer { return &(*runtimeTimer)(unsafe.Pointer(t)).timer }

func stopTimer(t *Timer) bool                      { return timerOf(t).Stop() }
func resetTimer(t *Timer, when, period int64) bool { return timerOf(t).Set(when, period) }
