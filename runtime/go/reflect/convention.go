package reflect

// Where compiled code passes arguments and results. This must agree with the backend.
//
// The closure comes first. Each value is split into scalars, unless it holds an array or more
// than eight of them: then the address of a copy is passed, and for such a result the caller
// passes an address after the arguments. Results that do not fit in the registers all go to an
// overflow area, whose address comes last.

import "unsafe"

const (
	maxScalars               = 8
	maxFields                = 256
	integerArgumentRegisters = 6
	registersOfEachClass     = 8
)

// A frame begins as abi::Registers does.
type frame struct {
	integers, floats [registersOfEachClass]uintptr
	stack            *uintptr
	stackWords       int
	overflow         *uintptr
}

type area uint8

const (
	integerRegister area = iota
	floatRegister
	onStack
	inOverflow
)

type role uint8

const (
	scalar role = iota
	argumentAddress
	resultAddress
	overflowAddress
)

// A piece is one word of a call.
type piece struct {
	role         role
	value        int     // the index of the argument or result that it belongs to
	offset, size uintptr // of a scalar, within that value
	area         area
	index        int // within the area
}

func (f *frame) at(p piece) unsafe.Pointer {
	start := [...]*uintptr{&f.integers[0], &f.floats[0], f.stack, f.overflow}[p.area]
	return unsafe.Add(unsafe.Pointer(start), 8*p.index)
}

type convention struct {
	arguments, results        []piece
	stackWords, overflowWords int
}

var conventions map[*descriptor]*convention

func conventionOf(t *descriptor) *convention {
	if conventions == nil {
		conventions = map[*descriptor]*convention{}
	}
	if conventions[t] == nil {
		conventions[t] = newConvention(t)
	}
	return conventions[t]
}

func newConvention(t *descriptor) *convention {
	c := &convention{}
	for i, parameter := range parameters(t) {
		pieces, ok := split(parameter, i)
		if !ok {
			pieces = []piece{{role: argumentAddress, value: i}}
		}
		c.arguments = append(c.arguments, pieces...)
	}
	for i, result := range results(t) {
		if pieces, ok := split(result, i); ok {
			c.results = append(c.results, pieces...)
		} else {
			c.arguments = append(c.arguments, piece{role: resultAddress, value: i})
		}
	}
	if assignRegisters(c.results, 0, registersOfEachClass) > 0 {
		for i := range c.results {
			c.results[i].area, c.results[i].index = inOverflow, i
		}
		c.arguments, c.overflowWords = append(c.arguments, piece{role: overflowAddress}), len(c.results)
	}
	c.stackWords = assignRegisters(c.arguments, 1, integerArgumentRegisters)
	return c
}

// assignRegisters gives each piece the next register of its class, or else the next stack word.
func assignRegisters(pieces []piece, firstInteger, integers int) (stackWords int) {
	next := [...]int{integerRegister: firstInteger, floatRegister: 0, onStack: 0}
	limit := [...]int{integerRegister: integers, floatRegister: registersOfEachClass}
	for i := range pieces {
		p := &pieces[i]
		if next[p.area] == limit[p.area] {
			p.area = onStack
		}
		p.index = next[p.area]
		next[p.area]++
	}
	return next[onStack]
}

// nestedFields counts the fields of a struct at all depths.
func nestedFields(t *descriptor) (count int) {
	if kindOf(t) == Struct {
		for _, field := range t.Fields.All() {
			count += 1 + nestedFields(field.Type)
		}
	}
	return count
}

// split returns the scalars of a value of type t, or false if it lives in memory.
func split(t *descriptor, value int) (pieces []piece, ok bool) {
	count, area := max(t.Size/8, 1), integerRegister
	switch kindOf(t) {
	case Array:
		return nil, false
	case Struct:
		for _, field := range t.Fields.All() {
			inner, ok := split(field.Type, value)
			if !ok {
				return nil, false
			}
			for _, p := range inner {
				p.offset += field.Offset
				pieces = append(pieces, p)
			}
		}
		return pieces, len(pieces) <= maxScalars && nestedFields(t) <= maxFields
	case Float32, Float64:
		area = floatRegister
	case Complex64, Complex128:
		count, area = 2, floatRegister
	}
	for i := range count {
		pieces = append(pieces, piece{value: value, offset: i * t.Size / count, size: t.Size / count, area: area})
	}
	return pieces, true
}
