// Package bytealg holds the searches and comparisons behind packages bytes and strings.
package bytealg

import "unsafe"

// The limits up to which callers use Index: of the string sought, and of a text that is too short
// for anything else to pay.
const (
	MaxLen        = 64
	MaxBruteForce = 1<<63 - 1
)

// Cutover is how many false starts callers put up with in n bytes before they turn to Index.
func Cutover(n int) int { return 0 }

// text views bytes as a string, for as long as a search takes.
func text(b []byte) string { return unsafe.String(unsafe.SliceData(b), len(b)) }

//phiscope:runtime rt_index_byte
//go:noescape
func indexByte(s string, c int) int

//phiscope:runtime rt_count_byte
//go:noescape
func countByte(s string, c int) int

//phiscope:runtime rt_index_string
//go:noescape
func IndexString(s, wanted string) int

//phiscope:runtime rt_string_compare
//go:noescape
func CompareString(a, b string) int

func IndexByteString(s string, c byte) int { return indexByte(s, int(c)) }
func IndexByte(b []byte, c byte) int       { return indexByte(text(b), int(c)) }
func CountString(s string, c byte) int     { return countByte(s, int(c)) }
func Count(b []byte, c byte) int           { return countByte(text(b), int(c)) }
func Index(b, wanted []byte) int           { return IndexString(text(b), text(wanted)) }
func Compare(a, b []byte) int              { return CompareString(text(a), text(b)) }
func Equal(a, b []byte) bool               { return text(a) == text(b) }
func LastIndexByte(b []byte, c byte) int   { return LastIndexByteString(text(b), c) }

func LastIndexByteString(s string, c byte) int {
	i := len(s) - 1
	for i >= 0 && s[i] != c {
		i--
	}
	return i
}

// MakeNoZero returns n bytes, with the capacity that append would give them.
func MakeNoZero(n int) []byte {
	data, capacity := makeBytes(n)
	return unsafe.Slice(data, capacity)[:n]
}

//phiscope:runtime rt_make_bytes
func makeBytes(n int) (data *byte, capacity int)
