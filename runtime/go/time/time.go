// Package time stands in for Go's, with clocks, durations, timers, and dates without parsing.
package time

import "internal/phirt"

// A Time is an instant, and the place whose calendar shows it.
type Time struct {
	// With the top bit of wall set, the rest of it counts nanoseconds since 1970 and ext reads the
	// monotonic clock. Otherwise ext counts seconds since the year 1, and wall nanoseconds.
	wall uint64
	ext  int64
	loc  *Location // nil for UTC
}

const (
	hasMonotonic  = 1 << 63
	secondsPerDay = 86400
	unixEpoch     = 719162 * secondsPerDay
)

var startOfProcess = phirt.In(0) - 1

// Now returns the local time.
func Now() Time {
	monotonic := phirt.Nanotime() - startOfProcess
	return Time{hasMonotonic | uint64(phirt.Walltime()), monotonic, Local}
}

// Since returns the time that has passed since t.
func Since(t Time) Duration {
	if t.isMonotonic() {
		return Duration(phirt.Nanotime() - startOfProcess - t.ext)
	}
	return Now().Sub(t)
}

// Until returns the time that is left until t.
func Until(t Time) Duration { return t.Sub(Now()) }

// Unix returns the local time that lies so long after the start of 1970 in UTC.
func Unix(sec, nsec int64) Time {
	carry, nsec := divide(nsec, 1e9)
	return Time{uint64(nsec), unixEpoch + sec + carry, Local}
}

func UnixMilli(msec int64) Time { return Unix(msec/1e3, msec%1e3*1e6) }
func UnixMicro(usec int64) Time { return Unix(usec/1e6, usec%1e6*1e3) }

// divide rounds down, so that the remainder is never negative.
func divide(x, y int64) (quotient, remainder int64) {
	if quotient, remainder = x/y, x%y; remainder < 0 {
		return quotient - 1, remainder + y
	}
	return quotient, remainder
}

func (t Time) isMonotonic() bool { return t.wall&hasMonotonic != 0 }

// Unix returns the seconds since the start of 1970 in UTC.
func (t Time) Unix() int64 {
	if t.isMonotonic() {
		return int64(t.wall &^ hasMonotonic / 1e9)
	}
	return t.ext - unixEpoch
}

func (t Time) Nanosecond() int  { return int(t.wall &^ hasMonotonic % 1e9) }
func (t Time) UnixMilli() int64 { return t.Unix()*1e3 + int64(t.Nanosecond())/1e6 }
func (t Time) UnixMicro() int64 { return t.Unix()*1e6 + int64(t.Nanosecond())/1e3 }
func (t Time) UnixNano() int64  { return t.Unix()*1e9 + int64(t.Nanosecond()) }

// IsZero reports whether t is the start of the year 1 in UTC.
func (t Time) IsZero() bool { return t.wall == 0 && t.ext == 0 }

// plus works on the wall clock alone.
func (t Time) plus(d Duration) Time {
	sum := Unix(t.Unix()+int64(d/Second), int64(t.Nanosecond())+int64(d%Second))
	sum.loc = t.loc
	return sum
}

// Add returns t+d.
func (t Time) Add(d Duration) Time {
	if wall := t.wall + uint64(d); t.isMonotonic() && wall&hasMonotonic != 0 {
		return Time{wall, t.ext + int64(d), t.loc}
	}
	return t.plus(d)
}

// Truncate rounds down to a multiple of d since the zero Time, if d is positive.
func (t Time) Truncate(d Duration) Time { return t.plus(-t.modulo(d)) }

// Round is Truncate, but goes to the nearest multiple. Halves go up.
func (t Time) Round(d Duration) Time {
	if rest := t.modulo(d); d > 0 && rest >= d-rest {
		return t.plus(d - rest)
	}
	return t.Truncate(d)
}

func (t Time) modulo(d Duration) Duration {
	if d <= 0 {
		return 0
	}
	// The nanoseconds do not fit a word, so the seconds are multiplied bit by bit.
	_, seconds := divide(t.Unix()+unixEpoch, int64(d))
	var rest uint64
	for bit := Duration(1 << 30); bit > 0; bit >>= 1 {
		if rest = 2 * rest % uint64(d); Second&bit != 0 {
			rest = (rest + uint64(seconds)) % uint64(d)
		}
	}
	return Duration((rest + uint64(t.Nanosecond())) % uint64(d))
}

// Sub returns t-u, or the nearest Duration if that does not fit.
func (t Time) Sub(u Time) Duration {
	if t.isMonotonic() && u.isMonotonic() {
		return Duration(t.ext - u.ext)
	}
	switch d := Duration(t.UnixNano() - u.UnixNano()); {
	case u.plus(d).Equal(t):
		return d
	case t.Before(u):
		return shortest
	}
	return longest
}

// Compare returns -1 if t is before u, 1 if it is after, and 0 otherwise.
func (t Time) Compare(u Time) int {
	a, b := t.ext, u.ext
	if !t.isMonotonic() || !u.isMonotonic() {
		if a, b = t.Unix(), u.Unix(); a == b {
			a, b = int64(t.Nanosecond()), int64(u.Nanosecond())
		}
	}
	switch {
	case a < b:
		return -1
	case a > b:
		return 1
	}
	return 0
}

func (t Time) Before(u Time) bool { return t.Compare(u) < 0 }
func (t Time) Equal(u Time) bool  { return t.Compare(u) == 0 }
func (t Time) After(u Time) bool  { return t.Compare(u) > 0 }

// In returns the same instant in another place.
func (t Time) In(loc *Location) Time {
	if loc == nil {
		panic("time: missing Location in call to Time.In")
	}
	if t = t.plus(0); loc == UTC {
		loc = nil
	}
	t.loc = loc
	return t
}

func (t Time) UTC() Time   { return t.In(UTC) }
func (t Time) Local() Time { return t.In(Local) }

func (t Time) Location() *Location {
	if t.loc == nil {
		return UTC
	}
	return t.loc
}

// Zone returns the name of the zone in force, and how many seconds it lies east of UTC.
func (t Time) Zone() (name string, offset int) { return t.Location().zoneAt(t.Unix()) }
