package time

import "internal/phirt"

// Sleep pauses the goroutine for at least d.
func Sleep(d Duration) { phirt.Sleep(int64(d)) }

// A Timer sends the time on C once, or calls a function.
type Timer struct {
	C     <-chan Time
	alarm *phirt.Timer
}

// A Ticker sends the time on C again and again, and drops the ticks that nobody is ready for.
type Ticker struct {
	C     <-chan Time
	alarm *phirt.Timer
}

func sendingAlarm(delay, period Duration) (<-chan Time, *phirt.Timer) {
	channel, alarm := make(chan Time), new(phirt.Timer)
	phirt.Feeds(alarm, channel, func(value *Time, late int64) { *value = Now().Add(Duration(-late)) })
	alarm.Set(phirt.In(int64(delay)), int64(period))
	return channel, alarm
}

// NewTimer returns a timer that fires after d.
func NewTimer(d Duration) *Timer {
	channel, alarm := sendingAlarm(d, 0)
	return &Timer{channel, alarm}
}

// After returns a channel that gets the time after d.
func After(d Duration) <-chan Time { return NewTimer(d).C }

// AfterFunc calls f in a goroutine of its own after d.
func AfterFunc(d Duration, f func()) *Timer {
	t := &Timer{alarm: new(phirt.Timer)}
	t.alarm.Starts(f)
	t.Reset(d)
	return t
}

// Stop keeps the timer from firing, and reports whether it had yet to.
func (t *Timer) Stop() bool {
	if t.alarm == nil {
		panic("time: Stop called on uninitialized Timer")
	}
	return t.alarm.Stop()
}

// Reset is Stop, and then makes the timer fire after d.
func (t *Timer) Reset(d Duration) bool {
	if t.alarm == nil {
		panic("time: Reset called on uninitialized Timer")
	}
	return t.alarm.Set(phirt.In(int64(d)), 0)
}

// NewTicker returns a ticker with the period d.
func NewTicker(d Duration) *Ticker {
	if d <= 0 {
		panic("non-positive interval for NewTicker")
	}
	channel, alarm := sendingAlarm(d, d)
	return &Ticker{channel, alarm}
}

// Tick returns the channel of a new ticker, or nil if d is not positive.
func Tick(d Duration) <-chan Time {
	if d <= 0 {
		return nil
	}
	return NewTicker(d).C
}

// Stop ends the ticks. It does not close the channel.
func (t *Ticker) Stop() {
	if t.alarm != nil {
		t.alarm.Stop()
	}
}

// Reset starts the ticks again, with the period d.
func (t *Ticker) Reset(d Duration) {
	if d <= 0 {
		panic("non-positive interval for Ticker.Reset")
	}
	if t.alarm == nil {
		panic("time: Reset called on uninitialized Ticker")
	}
	t.alarm.Set(phirt.In(int64(d)), int64(d))
}
