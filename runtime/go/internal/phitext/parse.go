package phitext

// Digit returns the value of a digit in any base up to 16, or 16 if r is not one.
func Digit(r rune) int {
	switch lower := r | 0x20; {
	case '0' <= r && r <= '9':
		return int(r - '0')
	case 'a' <= lower && lower <= 'f':
		return int(lower-'a') + 10
	}
	return 16
}

// Number returns the value of digits. It fails if there are none, or a bad one, or too many.
func Number(digits string, base int) (value uint64, ok bool) {
	for _, r := range digits {
		digit := uint64(Digit(r))
		if digit >= uint64(base) || value > (1<<64-1-digit)/uint64(base) {
			return 0, false
		}
		value = value*uint64(base) + digit
	}
	return value, digits != ""
}

// Float returns the value of a decimal float, rounded to 32 or 64 bits, or NaN if s is not one.
//
//phiscope:runtime rt_parse_float
func Float(s string, bits int) float64

// Unescape returns the value of a string literal, given without its double quotes.
func Unescape(body string) (value string, ok bool) {
	if IndexByte(body, '\n') >= 0 {
		return "", false
	}
	for {
		literal, rest, escaped := Cut(body, '\\')
		value += literal
		if !escaped {
			return value, true
		}
		text, length := escape(rest)
		if length == 0 {
			return "", false
		}
		value, body = value+text, rest[length:]
	}
}

// escape reads what follows a backslash. The length is 0 if that is no escape.
func escape(s string) (text string, length int) {
	if s == "" {
		return "", 0
	}
	if i := IndexByte(`abtnvfr\"`, int(s[0])); i >= 0 {
		return "\a\b\t\n\v\f\r\\\""[i : i+1], 1
	}
	start, length, base := 0, 3, 8
	if i := IndexByte("xuU", int(s[0])); i >= 0 {
		start, length, base = 1, 1+2<<i, 16
	}
	if len(s) < length {
		return "", 0
	}
	switch code, ok := Number(s[start:length], base); {
	case ok && length == 3 && code <= 0xff:
		return string([]byte{byte(code)}), length
	case ok && length > 3 && (code < 0xd800 || 0xe000 <= code && code <= 0x10ffff):
		return string(rune(code)), length
	}
	return "", 0
}
