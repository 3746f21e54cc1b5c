package time

import "internal/phitext"

type Month int

const (
	January Month = 1 + iota
	February
	March
	April
	May
	June
	July
	August
	September
	October
	November
	December
)

type Weekday int

const (
	Sunday Weekday = iota
	Monday
	Tuesday
	Wednesday
	Thursday
	Friday
	Saturday
)

func (m Month) String() string {
	const names = "January February March April May June July August September October November December"
	if m < January || m > December {
		return phitext.Format("%%!Month(%d)", uint64(m))
	}
	return phitext.Split(names, ' ')[m-1]
}

func (d Weekday) String() string {
	if d < Sunday || d > Saturday {
		return phitext.Format("%%!Weekday(%d)", uint64(d))
	}
	return phitext.Split("Sunday Monday Tuesday Wednesday Thursday Friday Saturday", ' ')[d]
}

// firstDay returns the days from the start of 1970 to that of a month, which may lie outside the year.
func firstDay(year int, month Month) int64 {
	// Years that start in March have their leap day last, and months of 30.6 days.
	years, months := divide(int64(year)*12+int64(month-March), 12)
	cycles, years := divide(years, 400)
	return cycles*146097 + years*365 + years/4 - years/100 + (months*306+5)/10 - 719468
}

// Date returns the instant that the calendar of loc shows so. Values beyond their range carry over.
func Date(year int, month Month, day, hour, min, sec, nsec int, loc *Location) Time {
	if loc == nil {
		panic("time: missing Location in call to Date")
	}
	days := firstDay(year, month) + int64(day-1)
	shown := Unix(days*secondsPerDay+int64(hour*3600+min*60+sec), int64(nsec))
	_, guess := loc.zoneAt(shown.Unix())
	_, offset := loc.zoneAt(shown.Unix() - int64(guess))
	return shown.plus(Duration(-offset) * Second).In(loc)
}

// shown returns the days since 1970 and the seconds since midnight, where t is.
func (t Time) shown() (days, seconds int64) {
	_, offset := t.Zone()
	return divide(t.Unix()+int64(offset), secondsPerDay)
}

func (t Time) Date() (year int, month Month, day int) {
	days, _ := t.shown()
	return dateOf(days)
}

func dateOf(days int64) (year int, month Month, day int) {
	// 4800 months have 146097 days, so this guess is at most two months late.
	months, _ := divide(days*4800, 146097)
	for months++; firstDay(1970, January+Month(months)) > days; {
		months--
	}
	years, rest := divide(months, 12)
	year, month = 1970+int(years), January+Month(rest)
	return year, month, 1 + int(days-firstDay(year, month))
}

func (t Time) Clock() (hour, min, sec int) {
	_, seconds := t.shown()
	return int(seconds / 3600), int(seconds / 60 % 60), int(seconds % 60)
}

func (t Time) Year() int    { year, _, _ := t.Date(); return year }
func (t Time) Month() Month { _, month, _ := t.Date(); return month }
func (t Time) Day() int     { _, _, day := t.Date(); return day }
func (t Time) Hour() int    { hour, _, _ := t.Clock(); return hour }
func (t Time) Minute() int  { _, minute, _ := t.Clock(); return minute }
func (t Time) Second() int  { _, _, second := t.Clock(); return second }

func (t Time) YearDay() int {
	days, _ := t.shown()
	return 1 + int(days-firstDay(t.Year(), January))
}

func (t Time) Weekday() Weekday {
	days, _ := t.shown()
	return weekdayOf(days)
}

func weekdayOf(days int64) Weekday {
	_, weekday := divide(days+int64(Thursday), 7)
	return Weekday(weekday)
}

// AddDate adds to the year, the month and the day, as Date would carry them.
func (t Time) AddDate(years, months, days int) Time {
	year, month, day := t.Date()
	hour, minute, second := t.Clock()
	return Date(year+years, month+Month(months), day+days, hour, minute, second, t.Nanosecond(), t.Location())
}
