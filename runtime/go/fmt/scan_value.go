package fmt

import (
	"internal/phitext"
	"internal/phitype"
	"io"
	"unsafe"
)

const floatVerbs = "beEfFgGv"

// operand reads one value into the variable that target points to.
func (in *input) operand(target any, verb rune) {
	in.token = in.token[:0]
	if scanner, ok := target.(Scanner); ok {
		if err := scanner.Scan(in, verb); err == io.EOF {
			panic(scanFailure{io.ErrUnexpectedEOF})
		} else if err != nil {
			panic(scanFailure{err})
		}
		return
	}
	pointer := phitype.Open(target)
	if pointer.Type.Kind != phitype.Pointer {
		in.fail("type not a pointer: " + pointer.Type.String)
	}
	if !in.variable(pointer.Type.Element, pointer.Data, verb) {
		in.fail("can't scan type: " + pointer.Type.String)
	}
}

func (in *input) variable(t *phitype.Type, address unsafe.Pointer, verb rune) bool {
	switch kind := t.Kind; {
	case kind == phitype.Bool:
		*(*bool)(address) = in.boolean(verb)
	case kind <= phitype.Uintptr:
		phitype.StoreInteger(address, t.Size, in.integer(verb, kind < phitype.Uint, 8*t.Size))
	case kind == phitype.Float32:
		in.begin(verb, floatVerbs, "float32")
		*(*float32)(address) = float32(parseFloat(in.floatToken(), 32))
	case kind == phitype.Float64:
		in.begin(verb, floatVerbs, "float64")
		*(*float64)(address) = parseFloat(in.floatToken(), 64)
	case kind == phitype.Complex64:
		*(*complex64)(address) = complex64(in.complex(verb, 32))
	case kind == phitype.Complex128:
		*(*complex128)(address) = in.complex(verb, 64)
	case kind == phitype.String:
		*(*string)(address) = in.text(verb)
	case kind == phitype.Slice && t.Element.Kind == phitype.Uint8:
		*(*[]byte)(address) = []byte(in.text(verb))
	default:
		return false
	}
	return true
}

// begin checks the verb, and moves to the start of the value.
func (in *input) begin(verb rune, allowed, what string) {
	if verb >= 0x80 || phitext.IndexByte(allowed, int(verb)) < 0 {
		in.fail("bad verb '%" + string(verb) + "' for " + what)
	}
	in.SkipSpace()
	in.expectMore()
}

func (in *input) boolean(verb rune) bool {
	in.begin(verb, "tv", "boolean")
	first, rest := in.next(), ""
	switch first {
	case 't', 'T':
		rest = "rue"
	case 'f', 'F':
		rest = "alse"
	}
	length := in.takeWord(rest)
	in.require(length == 0 || length == len(rest), "syntax error scanning boolean")
	return rest == "rue" || first == '1'
}

func (in *input) complex(verb rune, bits int) complex128 {
	const complaint = "syntax error scanning complex number"
	in.begin(verb, floatVerbs, "complex")
	parenthesized := in.skip("(")
	first := in.floatToken()
	sign := in.nextOf("+-")
	in.require(sign != 0, complaint)
	second := string(rune(sign)) + in.floatToken()
	in.require(in.skip("i") && (!parenthesized || in.skip(")")), complaint)
	return complex(parseFloat(first, bits), parseFloat(second, bits))
}

func (in *input) text(verb rune) string {
	in.begin(verb, "svqxX", "string")
	switch verb {
	case 'q':
		return in.quoted()
	case 'x', 'X':
		for high := in.nextOf(hexadecimal); high != 0; high = in.nextOf(hexadecimal) {
			low := phitext.Digit(in.mustNext())
			in.require(low < 16, "illegal hex digit")
			in.token = append(in.token, byte(phitext.Digit(rune(high))<<4|low))
		}
		in.require(len(in.token) > 0, "no hex data for %x string")
	default:
		in.takeWhile(isWordRune)
	}
	return string(in.token)
}

func (in *input) quoted() string {
	mark := in.next()
	in.require(mark == '"' || mark == '`', "expected quoted string")
	for r := in.mustNext(); r != mark; r = in.mustNext() {
		in.token = append(in.token, string(r)...)
		if r == '\\' && mark == '"' {
			in.token = append(in.token, string(in.mustNext())...)
		}
	}
	if mark == '`' {
		return string(in.token)
	}
	value, ok := phitext.Unescape(string(in.token))
	in.require(ok, "invalid syntax")
	return value
}
