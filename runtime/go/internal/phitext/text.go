// Package phitext holds what the built-in packages need of strings, strconv and fmt,
// none of which they can import.
package phitext

// The layout of fmt.workspace, and the value of fmt.formatted.
var workspace [8]uintptr

const formatted = 2

//phiscope:runtime rt_fmt_string
func render(workspace *[8]uintptr, style int, format string, a []any) string

// Format is fmt.Sprintf for operands that have no Format method.
func Format(format string, a ...any) string { return render(&workspace, formatted, format, a) }

// IndexByte returns the index of the first c in s, or -1.
//
//phiscope:runtime rt_index_byte
func IndexByte(s string, c int) int

// Cut splits s around the first separator.
func Cut(s string, separator byte) (before, after string, found bool) {
	if i := IndexByte(s, int(separator)); i >= 0 {
		return s[:i], s[i+1:], true
	}
	return s, "", false
}

// CutLast splits s around the last separator. Without one, all of s comes after.
func CutLast(s string, separator byte) (before, after string, found bool) {
	for i := len(s) - 1; i >= 0; i-- {
		if s[i] == separator {
			return s[:i], s[i+1:], true
		}
	}
	return "", s, false
}

// CutPrefix returns s without prefix, and whether it had it.
func CutPrefix(s, prefix string) (after string, found bool) {
	if len(s) >= len(prefix) && s[:len(prefix)] == prefix {
		return s[len(prefix):], true
	}
	return s, false
}

// Split returns the parts of s between separators.
func Split(s string, separator byte) (parts []string) {
	for more := true; more; {
		var part string
		part, s, more = Cut(s, separator)
		parts = append(parts, part)
	}
	return parts
}

// Join is the inverse of Split.
func Join(parts []string, separator string) string {
	var joined []byte
	for i, part := range parts {
		if i > 0 {
			joined = append(joined, separator...)
		}
		joined = append(joined, part...)
	}
	return string(joined)
}

// FirstRune decodes the start of a string that is not empty. A bad byte is U+FFFD, of size 1.
func FirstRune(s string) (r rune, size int) {
	code, size := decodeRune(s, 0)
	return rune(code), size
}

//phiscope:runtime rt_decode_rune
func decodeRune(s string, index int) (r, next int)

// IsSpace reports whether r has Unicode's White_Space property.
func IsSpace(r rune) bool {
	switch r {
	case ' ', 0x85, 0xa0, 0x1680, 0x2028, 0x2029, 0x202f, 0x205f, 0x3000:
		return true
	}
	return '\t' <= r && r <= '\r' || 0x2000 <= r && r <= 0x200a
}
