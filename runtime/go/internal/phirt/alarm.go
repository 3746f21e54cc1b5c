package phirt

import "unsafe"

// An Alarm is what a time.Timer or a time.Ticker does. It must be in the heap.
type Alarm struct {
	timer  Timer
	period int64
	// discard empties the channel, and reports whether it held a value. It is nil if there is none.
	discard func() bool
}

// Prepare makes the alarm call ring, which must not block, with how late it is.
func (a *Alarm) Prepare(ring func(late int64)) {
	a.timer.Fire = func() {
		late := monotonicClock() - a.timer.when
		if a.period > 0 {
			// Ticks that were missed are dropped.
			a.timer.Start(saturated(a.timer.when + (late/a.period+1)*a.period))
		}
		ring(late)
	}
}

// Feed says that ringing only sends on the channel, which has room for one value.
func Feed[T any](a *Alarm, channel chan T) {
	a.timer.Channel = *(*unsafe.Pointer)(unsafe.Pointer(&channel))
	a.discard = func() bool {
		select {
		case <-channel:
			return true
		default:
			return false
		}
	}
}

// Stop reports whether the alarm had yet to ring. A value that nobody has received does not count
// as sent.
func (a *Alarm) Stop() bool {
	wasPending := a.timer.Stop()
	return a.discard != nil && a.discard() || wasPending
}

// Set is Stop, and then makes it ring at when, and every period after that if period is not 0.
func (a *Alarm) Set(when, period int64) bool {
	wasPending := a.Stop()
	a.period = period
	a.timer.Start(when)
	return wasPending
}

// In returns what Nanotime will read after the given time.
func In(nanoseconds int64) int64 { return saturated(monotonicClock() + max(nanoseconds, 0)) }

func saturated(sum int64) int64 {
	if sum < 0 {
		return 1<<63 - 1
	}
	return sum
}
