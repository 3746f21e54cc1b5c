package pprof

import "time"

// samples are the contents of a profile.
type samples struct {
	columns    []unit
	shown      string // the column that a viewer starts with
	periodUnit unit
	period     int64
	start      time.Time
	duration   time.Duration

	stacks  []stack
	frames  numbering[frame]
	indexes map[string]int // of each stack, by its encoded frames
}

type unit struct{ what, in string }

type frame struct {
	address        uint64
	function, file string
	line           int
}

type stack struct {
	frames  []frame
	numbers message
	values  []int64
}

// A numbering gives each value a number, from 1.
type numbering[T comparable] struct {
	list    []T
	numbers map[T]uint64
}

func (n *numbering[T]) of(value T) uint64 {
	if n.numbers == nil {
		n.numbers = map[T]uint64{}
	}
	if n.numbers[value] == 0 {
		n.list = append(n.list, value)
		n.numbers[value] = uint64(len(n.list))
	}
	return n.numbers[value]
}

func (s *samples) add(frames []frame, values ...int64) {
	var numbers message
	for _, f := range frames {
		numbers = numbers.varint(s.frames.of(f))
	}
	if s.indexes == nil {
		s.indexes = map[string]int{}
	}
	index, known := s.indexes[string(numbers)]
	if !known {
		index, s.indexes[string(numbers)] = len(s.stacks), len(s.stacks)
		s.stacks = append(s.stacks, stack{frames, numbers, make([]int64, len(values))})
	}
	for i, value := range values {
		s.stacks[index].values[i] += value
	}
}

// encode writes the fields of pprof's profile.proto, by their numbers.
func (s *samples) encode() []byte {
	var texts numbering[string]
	var functions numbering[[2]string]
	text := func(t string) uint64 { return texts.of(t) - 1 }
	text("")
	encodeUnit := func(u unit) message { return message{}.number(1, text(u.what)).number(2, text(u.in)) }

	var m message
	for _, column := range s.columns {
		m = m.bytes(1, encodeUnit(column))
	}
	for _, stack := range s.stacks {
		var values message
		for _, value := range stack.values {
			values = values.varint(uint64(value))
		}
		m = m.bytes(2, message{}.bytes(1, stack.numbers).bytes(2, values))
	}
	// One mapping holds all code, and says that its names, files and lines are known.
	m = m.bytes(3, message{}.number(1, 1).number(3, 1<<32).number(7, 1).number(8, 1).number(9, 1).number(10, 1))
	for i, f := range s.frames.list {
		line := message{}.number(1, functions.of([2]string{f.function, f.file})).number(2, uint64(f.line))
		m = m.bytes(4, message{}.number(1, uint64(i+1)).number(2, 1).number(3, f.address).bytes(4, line))
	}
	for i, f := range functions.list {
		m = m.bytes(5, message{}.number(1, uint64(i+1)).number(2, text(f[0])).number(3, text(f[0])).number(4, text(f[1])))
	}
	if !s.start.IsZero() {
		m = m.number(9, uint64(s.start.UnixNano())).number(10, uint64(s.duration))
	}
	m = m.bytes(11, encodeUnit(s.periodUnit)).number(12, uint64(s.period)).number(14, text(s.shown))
	for _, t := range texts.list {
		m = m.bytes(6, message(t))
	}
	return gzipped(m)
}

// A message is in the wire format of protocol buffers.
type message []byte

func (m message) varint(n uint64) message {
	for ; n >= 0x80; n >>= 7 {
		m = append(m, byte(n)|0x80)
	}
	return append(m, byte(n))
}

func (m message) number(field, n uint64) message { return m.varint(field << 3).varint(n) }

func (m message) bytes(field uint64, data message) message {
	return append(m.varint(field<<3|2).varint(uint64(len(data))), data...)
}

// gzipped stores the data in a gzip file (RFC 1952), as readers expect. Every test executable
// holds this package, so it does without a compressor.
func gzipped(data []byte) []byte {
	file := []byte{0x1f, 0x8b, 8, 0, 0, 0, 0, 0, 0, 0xff}
	for rest := data; len(rest) > 0; {
		n := min(len(rest), 0xffff)
		file = append(append(file, 0, byte(n), byte(n>>8), ^byte(n), ^byte(n>>8)), rest[:n]...)
		rest = rest[n:]
	}
	file = append(file, 1, 0, 0, 0xff, 0xff) // the last block, which is empty
	checksum := ^uint32(0)
	for _, b := range data {
		checksum ^= uint32(b)
		for range 8 {
			checksum = checksum>>1 ^ 0xedb88320*(checksum&1)
		}
	}
	for _, word := range [...]uint32{^checksum, uint32(len(data))} {
		file = append(file, byte(word), byte(word>>8), byte(word>>16), byte(word>>24))
	}
	return file
}
