package time

import "internal/phitext"

// Layouts show how to write one reference time: 01/02 03:04:05PM '06 -0700.
const (
	Layout      = "01/02 03:04:05PM '06 -0700"
	ANSIC       = "Mon Jan _2 15:04:05 2006"
	UnixDate    = "Mon Jan _2 15:04:05 MST 2006"
	RFC822      = "02 Jan 06 15:04 MST"
	RubyDate    = "Mon Jan 02 15:04:05 -0700 2006"
	RFC822Z     = "02 Jan 06 15:04 -0700"
	RFC850      = "Monday, 02-Jan-06 15:04:05 MST"
	RFC1123     = "Mon, 02 Jan 2006 15:04:05 MST"
	RFC1123Z    = "Mon, 02 Jan 2006 15:04:05 -0700"
	RFC3339     = "2006-01-02T15:04:05Z07:00"
	RFC3339Nano = "2006-01-02T15:04:05.999999999Z07:00"
	Kitchen     = "3:04PM"
	Stamp       = "Jan _2 15:04:05"
	StampMilli  = "Jan _2 15:04:05.000"
	StampMicro  = "Jan _2 15:04:05.000000"
	StampNano   = "Jan _2 15:04:05.000000000"
	DateTime    = "2006-01-02 15:04:05"
	DateOnly    = "2006-01-02"
	TimeOnly    = "15:04:05"
)

func (t Time) String() string {
	text := t.Format("2006-01-02 15:04:05.999999999 -0700 MST")
	if !t.isMonotonic() {
		return text
	}
	sign, reading := '+', t.ext
	if reading < 0 {
		sign, reading = '-', -reading
	}
	return phitext.Format("%s m=%c%d.%09d", text, sign, reading/1e9, reading%1e9)
}

// GoString returns a call of Date.
func (t Time) GoString() string {
	year, month, day := t.Date()
	hour, minute, second := t.Clock()
	place := "time." + t.Location().name
	if t.loc != nil && t.loc != Local {
		place = phitext.Format("time.Location(%q)", t.loc.name)
	}
	return phitext.Format("time.Date(%d, time.%s, %d, %d, %d, %d, %d, %s)",
		year, month.String(), day, hour, minute, second, t.Nanosecond(), place)
}

// Format writes t as the layout writes the reference time.
func (t Time) Format(layout string) (text string) {
	for layout != "" {
		written, length := t.formatStart(layout)
		text, layout = text+written, layout[length:]
	}
	return text
}

// formatStart writes what the first length bytes of layout stand for.
func (t Time) formatStart(layout string) (text string, length int) {
	is := func(element string) bool {
		_, found := phitext.CutPrefix(layout, element)
		length = len(element)
		return found
	}
	isWord := func(element string) bool {
		return is(element) && (length == len(layout) || layout[length] < 'a' || layout[length] > 'z')
	}
	number := func(format string, n int) (string, int) { return phitext.Format(format, n), length }
	switch {
	case is("January"):
		text = t.Month().String()
	case isWord("Jan"):
		text = t.Month().String()[:3]
	case is("Monday"):
		text = t.Weekday().String()
	case isWord("Mon"):
		text = t.Weekday().String()[:3]
	case is("MST"):
		if text, _ = t.Zone(); text == "" {
			text = t.formatOffset("-0700")
		}
	case is("2006"):
		return number("%.4d", t.Year())
	case is("_2006"):
		return "_", 1
	case is("06"):
		return number("%02d", max(t.Year(), -t.Year())%100)
	case is("002"):
		return number("%03d", t.YearDay())
	case is("__2"):
		return number("%3d", t.YearDay())
	case is("_2"):
		return number("%2d", t.Day())
	case is("15"):
		return number("%02d", t.Hour())
	case is("01"), is("02"), is("03"), is("04"), is("05"):
		return number("%02d", t.field(layout[1]))
	case is("1"), is("2"), is("3"), is("4"), is("5"):
		return number("%d", t.field(layout[0]))
	case is("PM"):
		text = "AMPM"[t.Hour()/12*2:][:2]
	case is("pm"):
		text = "ampm"[t.Hour()/12*2:][:2]
	case is("-070000"), is("-07:00:00"), is("-0700"), is("-07:00"), is("-07"),
		is("Z070000"), is("Z07:00:00"), is("Z0700"), is("Z07:00"), is("Z07"):
		text = t.formatOffset(layout[:length])
	case is(".0"), is(",0"), is(".9"), is(",9"):
		return t.formatFraction(layout)
	default:
		return layout[:1], 1
	}
	return text, length
}

// field returns what has the given value in the reference time.
func (t Time) field(digit byte) int {
	return [...]int{int(t.Month()), t.Day(), (t.Hour()+11)%12 + 1, t.Minute(), t.Second()}[digit-'1']
}

func (t Time) formatOffset(element string) string {
	_, offset := t.Zone()
	if offset == 0 && element[0] == 'Z' {
		return "Z"
	}
	sign, colon := '+', ""
	if offset < 0 {
		sign, offset = '-', -offset
	}
	if phitext.IndexByte(element, ':') >= 0 {
		colon = ":"
	}
	return phitext.Format("%c%02d%s%02d%s%02d", sign, offset/3600, colon, offset/60%60, colon, offset%60)[:len(element)]
}

// formatFraction is formatStart for a separator and a run of zeros or of nines.
func (t Time) formatFraction(layout string) (text string, length int) {
	run, rest := span(layout[1:], func(c byte) bool { return c == layout[1] })
	if rest != "" && isDigit(rest[0]) {
		return layout[:1], 1
	}
	digits := min(len(run), 9)
	if text = fraction(uint64(t.Nanosecond()), digits); run[0] == '0' {
		text = phitext.Format(".%09d", t.Nanosecond())[:1+digits]
	}
	if text != "" {
		text = layout[:1] + text[1:]
	}
	return text, 1 + len(run)
}
