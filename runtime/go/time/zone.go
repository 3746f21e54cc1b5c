package time

import (
	"internal/phirt"
	"internal/phitext"
	"sync"
	"unsafe"
)

// A Location says which zone is in force at each instant.
type Location struct {
	name   string
	offset int
	// Only the local one has a file, in the format of RFC 8536. It is read when first needed.
	isLocal bool
	once    sync.Once
	file    string
}

var (
	UTC   = &Location{name: "UTC"}
	Local = &Location{name: "Local", isLocal: true}
)

// FixedZone returns a place that always lies offset seconds east of UTC.
func FixedZone(name string, offset int) *Location { return &Location{name: name, offset: offset} }

func (l *Location) String() string {
	if l == nil {
		return "UTC"
	}
	l.read()
	return l.name
}

func (l *Location) read() {
	if l.isLocal {
		l.once.Do(l.load)
	}
}

func (l *Location) load() {
	path, isSet := "", false
	for _, entry := range phirt.Envs() {
		if value, found := phitext.CutPrefix(entry, "TZ="); found {
			path, isSet = value, true
		}
	}
	if path, _ = phitext.CutPrefix(path, ":"); !isSet {
		path = "/etc/localtime"
	}
	if path != "/etc/localtime" {
		l.name = path
	}
	if path == "" || path[0] != '/' {
		path = "/usr/share/zoneinfo/" + path
	}
	data := readZoneFile(path)
	if len(data) > headerSize && string(data[:4]) == "TZif" && data[4] >= '2' {
		l.file = string(data)
	} else {
		l.name = "UTC"
	}
}

// readZoneFile does without package os, which imports this one.
func readZoneFile(path string) []byte {
	const sysRead, sysOpen, sysClose, largest = 0, 2, 3, 1 << 16
	buffer := make([]byte, max(largest, len(path)+1))
	copy(buffer, path)
	file, errno := phirt.Syscall6(sysOpen, uintptr(unsafe.Pointer(&buffer[0])), 0, 0, 0, 0, 0)
	if errno != 0 {
		return nil
	}
	size, errno := phirt.Syscall6(sysRead, file, uintptr(unsafe.Pointer(&buffer[0])), largest, 0, 0, 0)
	phirt.Syscall6(sysClose, file, 0, 0, 0, 0, 0)
	if errno != 0 {
		return nil
	}
	return buffer[:size]
}

const headerSize = 44

// signed reads a big-endian number.
func signed(bytes string) int64 {
	n := int64(int8(bytes[0]))
	for i := 1; i < len(bytes); i++ {
		n = n<<8 | int64(bytes[i])
	}
	return n
}

// sections splits a block of a zone file, whose instants have the given width.
func sections(block string, width int) (instants, choices, zones, names, rest string) {
	count := func(index int) int { return int(signed(block[20+4*index:][:4])) }
	rest = block[headerSize:]
	take := func(size int) (taken string) {
		taken, rest = rest[:size], rest[size:]
		return taken
	}
	instants, choices, zones, names = take(count(3)*width), take(count(3)), take(count(4)*6), take(count(5))
	take(count(2)*(width+4) + count(1) + count(0))
	return instants, choices, zones, names, rest
}

func (l *Location) zoneAt(unix int64) (name string, offset int) {
	if l.read(); l.file == "" {
		return l.name, l.offset
	}
	_, _, _, _, wide := sections(l.file, 4)
	instants, choices, zones, names, footer := sections(wide, 8)
	zone, passed := zones, 0
	for ; passed < len(choices) && signed(instants[8*passed:][:8]) <= unix; passed++ {
		zone = zones[6*int(choices[passed]):]
	}
	if passed == len(choices) && len(footer) > 2 {
		return rule(footer[1 : len(footer)-1]).zoneAt(unix)
	}
	name, _, _ = phitext.Cut(names[zone[5]:], 0)
	return name, int(signed(zone[:4]))
}

// A rule covers all time after the last listed change, as "CET-1CEST,M3.5.0,M10.5.0/3" does.
type rule string

func (r rule) zoneAt(unix int64) (name string, offset int) {
	parts := phitext.Split(string(r), ',')
	name, rest := zoneName(parts[0])
	west, rest := span(rest, func(c byte) bool { return c <= ':' })
	if offset = -seconds(west); len(parts) < 3 {
		return name, offset
	}
	summerName, west := zoneName(rest)
	summerOffset := offset + 3600
	if west != "" {
		summerOffset = -seconds(west)
	}
	year, _, _ := dateOf((unix + int64(offset)) / secondsPerDay)
	start, end := change(parts[1], year)-int64(offset), change(parts[2], year)-int64(summerOffset)
	// South of the equator, summer spans the new year.
	if (start <= unix) != (end <= unix) == (start < end) {
		return summerName, summerOffset
	}
	return name, offset
}

func zoneName(text string) (name, rest string) {
	if quoted, ok := phitext.CutPrefix(text, "<"); ok {
		name, rest, _ = phitext.Cut(quoted, '>')
		return name, rest
	}
	return span(text, func(c byte) bool { return c >= 'A' })
}

// seconds reads hours, and perhaps minutes and seconds, as in "-3:30".
func seconds(text string) (total int) {
	text, negative := phitext.CutPrefix(text, "-")
	for _, field := range phitext.Split(text+":0:0", ':')[:3] {
		total = total*60 + decimal(field)
	}
	if negative {
		return -total
	}
	return total
}

func decimal(digits string) int {
	n, _ := phitext.Number(digits, 10)
	return int(n)
}

// change returns the local time of "Mmonth.week.weekday/time", in which week 5 is the last.
func change(text string, year int) int64 {
	date, clock, hasClock := phitext.Cut(text[1:], '/')
	if !hasClock {
		clock = "2"
	}
	fields := phitext.Split(date+"..", '.')
	month, week, weekday := Month(decimal(fields[0])), decimal(fields[1]), decimal(fields[2])
	day := firstDay(year, month)
	day += int64((weekday+7-int(weekdayOf(day)))%7 + 7*(week-1))
	if day >= firstDay(year, month+1) {
		day -= 7
	}
	return day*secondsPerDay + int64(seconds(clock))
}
