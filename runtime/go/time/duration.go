package time

import (
	"errors"
	"internal/phitext"
)

// A Duration is a number of nanoseconds.
type Duration int64

const (
	Nanosecond  Duration = 1
	Microsecond          = 1000 * Nanosecond
	Millisecond          = 1000 * Microsecond
	Second               = 1000 * Millisecond
	Minute               = 60 * Second
	Hour                 = 60 * Minute

	shortest, longest Duration = -1 << 63, 1<<63 - 1
)

func (d Duration) Nanoseconds() int64  { return int64(d) }
func (d Duration) Microseconds() int64 { return int64(d / Microsecond) }
func (d Duration) Milliseconds() int64 { return int64(d / Millisecond) }
func (d Duration) Seconds() float64    { return d.in(Second) }
func (d Duration) Minutes() float64    { return d.in(Minute) }
func (d Duration) Hours() float64      { return d.in(Hour) }

// in divides in two parts, since a float64 cannot hold every Duration.
func (d Duration) in(unit Duration) float64 { return float64(d/unit) + float64(d%unit)/float64(unit) }

// Abs returns the magnitude of d, or the longest Duration if that does not fit.
func (d Duration) Abs() Duration { return max(d, -max(d, -longest)) }

// Truncate rounds toward zero, to a multiple of m if that is positive.
func (d Duration) Truncate(m Duration) Duration {
	if m <= 0 {
		return d
	}
	return d - d%m
}

// Round rounds to the nearest multiple of m if that is positive, and halves away from zero.
func (d Duration) Round(m Duration) Duration {
	inner := d.Truncate(m)
	switch rest := (d - inner).Abs(); {
	case m <= 0 || rest < m-rest:
		return inner
	case d < 0:
		return max(inner, shortest+m) - m
	}
	return min(inner, longest-m) + m
}

// String returns the duration in a form such as "1h2m0.5s" or "12.5µs".
func (d Duration) String() string {
	sign, n := "", uint64(d)
	if d < 0 {
		sign, n = "-", -n
	}
	switch {
	case n == 0:
		return "0s"
	case n < 1e3:
		return phitext.Format("%s%dns", sign, n)
	case n < 1e6:
		return phitext.Format("%s%d%sµs", sign, n/1e3, fraction(n%1e3*1e6, 9))
	case n < 1e9:
		return phitext.Format("%s%d%sms", sign, n/1e6, fraction(n%1e6*1e3, 9))
	}
	if minutes := n / 60e9; minutes >= 60 {
		sign = phitext.Format("%s%dh%dm", sign, minutes/60, minutes%60)
	} else if minutes > 0 {
		sign = phitext.Format("%s%dm", sign, minutes)
	}
	return phitext.Format("%s%d%ss", sign, n/1e9%60, fraction(n%1e9, 9))
}

// fraction writes billionths after a point, in at most so many digits and with no zero at the end.
func fraction(billionths uint64, digits int) string {
	text := phitext.Format(".%09d", billionths)[:1+digits]
	for text != "" && text[len(text)-1] <= '0' {
		text = text[:len(text)-1]
	}
	return text
}

// ParseDuration reads numbers with units, such as "300ms" or "-1.5h30m".
func ParseDuration(s string) (Duration, error) {
	fail := func(problem string) (Duration, error) {
		return 0, errors.New(phitext.Format("time: %s duration %q", problem, s))
	}
	rest, negative := phitext.CutPrefix(s, "-")
	limit := uint64(1 << 63)
	if !negative {
		rest, _ = phitext.CutPrefix(s, "+")
		limit--
	}
	if rest == "0" {
		return 0, nil
	}
	var total uint64
	for more := true; more; more = rest != "" {
		var whole, decimals, name string
		whole, rest = span(rest, isDigit)
		if after, hasPoint := phitext.CutPrefix(rest, "."); hasPoint {
			decimals, rest = span(after, isDigit)
		}
		name, rest = span(rest, func(c byte) bool { return c != '.' && !isDigit(c) })
		count, fits := phitext.Number("0"+whole, 10)
		unit := uint64(unitNamed(name))
		switch {
		case !fits || whole == "" && decimals == "":
			return fail("invalid")
		case name == "":
			return fail("missing unit in")
		case unit == 0:
			return fail(phitext.Format("unknown unit %q in", name))
		}
		var part uint64
		for i := len(decimals) - 1; i >= 0; i-- {
			part = (part + uint64(decimals[i]-'0')*unit) / 10
		}
		if count > (limit-total)/unit || part > limit-total-count*unit {
			return fail("invalid")
		}
		total += count*unit + part
	}
	if negative {
		total = -total
	}
	return Duration(total), nil
}

func unitNamed(name string) Duration {
	switch name {
	case "ns":
		return Nanosecond
	case "us", "\u00b5s", "\u03bcs":
		return Microsecond
	case "ms":
		return Millisecond
	case "s":
		return Second
	case "m":
		return Minute
	case "h":
		return Hour
	}
	return 0
}

func isDigit(c byte) bool { return '0' <= c && c <= '9' }

// span splits s before the first byte that does not belong.
func span(s string, belongs func(byte) bool) (run, rest string) {
	end := 0
	for end < len(s) && belongs(s[end]) {
		end++
	}
	return s[:end], s[end:]
}
