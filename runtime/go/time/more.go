package time

import "errors"

// AppendFormat adds to b what Format returns.
func (t Time) AppendFormat(b []byte, layout string) []byte { return append(b, t.Format(layout)...) }

// ISOWeek numbers weeks as ISO 8601 does: each belongs to the year that has its Thursday.
func (t Time) ISOWeek() (year, week int) {
	days, _ := t.shown()
	thursday := days + 3 - int64(weekdayOf(days)+6)%7
	year, _, _ = dateOf(thursday)
	return year, 1 + int(thursday-firstDay(year, January))/7
}

func (t Time) AppendText(b []byte) ([]byte, error) { return t.marshal("AppendText", b, "") }
func (t Time) MarshalText() ([]byte, error)        { return t.marshal("MarshalText", nil, "") }
func (t Time) MarshalJSON() ([]byte, error)        { return t.marshal("MarshalJSON", nil, `"`) }

// marshal writes t as RFC 3339 has it, if that can express it.
func (t Time) marshal(method string, b []byte, quote string) ([]byte, error) {
	if year := t.Year(); year < 0 || year > 9999 {
		return nil, errors.New("Time." + method + ": year outside of range [0,9999]")
	}
	if _, offset := t.Zone(); max(offset, -offset) >= secondsPerDay {
		return nil, errors.New("Time." + method + ": timezone hour outside of range [0,23]")
	}
	return append(b, quote+t.Format(RFC3339Nano)+quote...), nil
}

// The other methods are declared so that a program which asks for one at run time is refused.

//phiscope:unsupported this method where Go is not installed
func (t Time) ZoneBounds() (start, end Time)

//phiscope:unsupported this method where Go is not installed
func (t Time) IsDST() bool

//phiscope:unsupported this method where Go is not installed
func (t Time) AppendBinary(b []byte) ([]byte, error)

//phiscope:unsupported this method where Go is not installed
func (t Time) MarshalBinary() ([]byte, error)

//phiscope:unsupported this method where Go is not installed
func (t *Time) UnmarshalBinary(data []byte) error

//phiscope:unsupported this method where Go is not installed
func (t Time) GobEncode() ([]byte, error)

//phiscope:unsupported this method where Go is not installed
func (t *Time) GobDecode(data []byte) error

//phiscope:unsupported this method where Go is not installed
func (t *Time) UnmarshalJSON(data []byte) error

//phiscope:unsupported this method where Go is not installed
func (t *Time) UnmarshalText(data []byte) error
