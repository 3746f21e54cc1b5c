package fmt

import (
	"errors"
	"internal/phitext"
	"math"
)

const hexadecimal = "0123456789abcdefABCDEF"

// digitsOf returns the digits of a base, with the underscore if Go's syntax applies.
func digitsOf(base int, underscore bool) string {
	const all = "_" + hexadecimal
	digits := all
	if base < 16 {
		digits = all[:base+1]
	}
	if underscore {
		return digits
	}
	return digits[1:]
}

// integer reads an integer of the given width, and returns it extended to 64 bits.
func (in *input) integer(verb rune, signed bool, bits uintptr) uint64 {
	if verb == 'c' {
		in.expectMore()
		r := in.next()
		in.require(uint64(r)>>(bits-1) == 0, "overflow on character value "+string(r))
		return uint64(r)
	}
	in.begin(verb, "bdoUxXv", "integer")
	if verb == 'U' {
		in.require(in.skip("U") && in.skip("+"), "bad unicode format ")
	} else if signed {
		in.take("+-")
	}
	negative := string(in.token) == "-"
	digits, base := in.digits(verb)

	function, complaint, limit := "ParseUint", "unsigned integer", uint64(math.MaxUint64)
	if signed {
		function, complaint, limit = "ParseInt", "integer", math.MaxInt64
	}
	digits, wellFormed := withoutUnderscores(digits)
	magnitude, ok := phitext.Number(digits, base)
	size := magnitude
	if negative && size > 0 {
		size-- // there is room for one more negative number
	}
	if !wellFormed || digits == "" {
		failToParse(function, string(in.token), "invalid syntax")
	} else if !ok || size > limit {
		failToParse(function, string(in.token), "value out of range")
	} else if size > limit>>(64-bits) {
		in.fail(complaint + " overflow on token " + string(in.token))
	}
	if negative {
		return -magnitude
	}
	return magnitude
}

// digits takes the digits of an integer. Under %v, a prefix chooses the base.
func (in *input) digits(verb rune) (digits string, base int) {
	start := len(in.token)
	if verb == 'v' && in.take("0") {
		base = 8
		if in.take("bBoOxX") {
			base, start = baseOf(rune(in.token[start+1])), start+2
		}
		in.takeAll(digitsOf(base, true))
		// An underscore may follow a prefix.
		digits, _ = phitext.CutPrefix(string(in.token[start:]), "_")
		return digits, base
	}
	base = baseOf(verb)
	in.expectMore()
	in.takeAll(digitsOf(base, verb == 'v'))
	in.require(len(in.token) > start, "expected integer")
	return string(in.token[start:]), base
}

func baseOf(letter rune) int {
	switch letter | 0x20 {
	case 'b':
		return 2
	case 'o':
		return 8
	case 'x', 'u':
		return 16
	}
	return 10
}

// withoutUnderscores removes them, and reports whether each stood between digits.
func withoutUnderscores(number string) (string, bool) {
	if phitext.IndexByte(number, '_') < 0 {
		return number, true
	}
	groups := phitext.Split(number, '_')
	for i, after := range groups[1:] {
		before := groups[i]
		if before == "" || after == "" || phitext.Digit(rune(before[len(before)-1])) == 16 || phitext.Digit(rune(after[0])) == 16 {
			return "", false
		}
	}
	return phitext.Join(groups, ""), true
}

// floatToken takes the longest text that looks like a float.
func (in *input) floatToken() string {
	in.token = in.token[:0]
	if in.takeWord("nan") == 3 {
		return string(in.token)
	}
	in.take("+-")
	if in.takeWord("inf") == 3 {
		return string(in.token)
	}
	digits, exponents := digitsOf(10, true), "eEpP"
	if in.take("0") && in.take("xX") {
		digits, exponents = digitsOf(16, true), "pP"
	}
	in.takeAll(digits)
	if in.take(".") {
		in.takeAll(digits)
	}
	if in.take(exponents) {
		in.take("+-")
		in.takeAll(digitsOf(10, true))
	}
	return string(in.token)
}

// parseFloat returns the value of a float token. A 'p' brings a power of two, even in decimal.
func parseFloat(token string, bits int) float64 {
	lower := []byte(token)
	for i, c := range lower {
		if 'A' <= c && c <= 'Z' {
			lower[i] |= 0x20
		}
	}
	if string(lower) == "nan" {
		return math.NaN()
	}
	number, _ := withoutUnderscores(string(lower))
	mantissa, exponent, binary := phitext.Cut(number, 'p')
	value, twos := phitext.Float(mantissa, bits), 0.0
	if prefix, digits, isHexadecimal := phitext.Cut(mantissa, 'x'); isHexadecimal && binary {
		value, twos = hexadecimalMantissa(digits)
		value = math.Copysign(value, phitext.Float(prefix, 64))
	}
	if binary {
		if twos += phitext.Float(exponent, 64); math.IsNaN(twos) {
			value = math.NaN()
		}
		value = math.Ldexp(value, int(max(-1e6, min(twos, 1e6))))
	}
	if bits == 32 {
		value = float64(float32(value))
	}
	if math.IsNaN(value) {
		failToParse("ParseFloat", token, "invalid syntax")
	} else if math.IsInf(value, 0) && number[len(number)-1] != 'f' {
		failToParse("ParseFloat", token, "value out of range")
	}
	return value
}

// hexadecimalMantissa returns the value of digits, such as "1.8", as integer × 2**twos.
func hexadecimalMantissa(digits string) (integer, twos float64) {
	whole, fraction, _ := phitext.Cut(digits, '.')
	if whole+fraction == "" {
		return math.NaN(), 0
	}
	var kept uint64
	for _, digit := range whole + fraction {
		if kept < 1<<60 {
			kept = kept<<4 | uint64(phitext.Digit(digit))
			continue
		}
		twos += 4
		if digit != '0' {
			kept |= 1 // enough to break a tie in rounding
		}
	}
	return float64(kept), twos - 4*float64(len(fraction))
}

// failToParse fails in the words of strconv, which a built-in package cannot import.
func failToParse(function, token, problem string) {
	panic(scanFailure{errors.New(Sprintf("strconv.%s: parsing %q: %s", function, token, problem))})
}
