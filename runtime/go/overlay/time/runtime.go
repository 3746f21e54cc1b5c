package time

import (
	"internal/phirt"
	"unsafe"
)

func Sleep(d Duration) { phirt.Sleep(int64(d)) }

func now() (sec int64, nsec int32, mono int64) {
	mono = phirt.Nanotime()
	wall := phirt.Walltime()
	return wall / 1e9, int32(wall % 1e9), mono
}

func runtimeNow() (sec int64, nsec int32, mono int64) { return now() }
func runtimeNano() int64                              { return phirt.Nanotime() }
func runtimeIsBubbled() bool                          { return false }

// Each Timer and Ticker is the start of one of these.
type runtimeTimer struct {
	Timer
	alarm phirt.Alarm
}

func newTimer(when, period int64, f func(any, uintptr, int64), arg any, channel unsafe.Pointer) *Timer {
	t := &runtimeTimer{Timer: Timer{initTimer: true}}
	t.alarm.Prepare(func(late int64) { f(arg, 0, late) })
	if channel != nil {
		phirt.Feed(&t.alarm, arg.(chan Time))
	}
	t.alarm.Set(when, period)
	return &t.Timer
}

func alarmOf(t *Timer) *phirt.Alarm { return &(*runtimeTimer)(unsafe.Pointer(t)).alarm }

func stopTimer(t *Timer) bool                      { return alarmOf(t).Stop() }
func resetTimer(t *Timer, when, period int64) bool { return alarmOf(t).Set(when, period) }
