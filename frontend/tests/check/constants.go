package p

import "unsafe"

// A false condition is a duplicate key.
type holds = map[bool]int

const (
	huge  = 1 << 200
	third = 1.0 / 3
	zero  = iota * 10
	thirty
)

var (
	_ = holds{false: 0, huge>>198 == 4: 0}
	_ = holds{false: 0, third*3 == 1: 0}
	_ = holds{false: 0, thirty == 30: 0}
	_ = holds{false: 0, 7/2 == 3 && 7/2.0 == 3.5 && -7%2 == -1: 0}
	_ = holds{false: 0, ^uint8(1) == 254 && ^1 == -2: 0}
	_ = holds{false: 0, float32(0.1) != 0.1+1e-8: 0}
	_ = holds{false: 0, real(2i*2i) == -4 && imag(complex(1, 2)) == 2: 0}
	_ = holds{false: 0, min(2, 1.5, 'a') == 1.5 && max("a", "b") == "b": 0}
	_ = holds{false: 0, len("é") == 2 && len([3]int{}) == 3 && string(rune(-1)) == "\uFFFD": 0}
	_ = holds{false: 0, unsafe.Offsetof(pair{}.b) == 8 && unsafe.Sizeof(pair{}) == 16: 0}
	_ = holds{false: 0, 1 == 2: 0} // ERROR "duplicate key false"
)

type pair struct {
	a byte
	b int
}

var n uint

var (
	_ int8    = 127
	_ int8    = 128                // ERROR "cannot use 128 (untyped int constant) as int8 value in variable declaration (overflows)"
	_ int     = 1.5                // ERROR "(truncated)"
	_ any     = huge               // ERROR "(overflows)"
	_         = uint(1) - 2        // ERROR "(constant -1 of type uint) overflows uint"
	_         = byte(256)          // ERROR "constant 256 overflows byte"
	_         = 1 / 0              // ERROR "division by zero"
	_         = 1 << 4000000000    // ERROR "invalid shift count"
	_         = huge * huge * huge // ERROR "constant multiplication overflow"
	_         = 1 << -1            // ERROR "negative shift count"
	_ int     = 1.0 << n
	_ float64 = 1 << n     // ERROR "shifted operand 1 (type float64) must be integer"
	_ uint8   = 1<<n + 256 // ERROR "256 (untyped int constant) overflows uint8"
	_         = "a" + 1    // ERROR "mismatched types untyped string and untyped int"
	_         = iota       // ERROR "cannot use iota outside constant declaration"
	_ [n]int               // ERROR "invalid array length n"
)

func array() (a [2]int) { return }

const (
	_          = n            // ERROR "n (variable of type uint) is not constant"
	_          = len(array()) // ERROR "is not constant"
	_    []int = nil          // ERROR "invalid constant type []int"
	_, _       = 1            // ERROR "missing init expr"
)

const (
	_ byte = 254 + iota
	_
	_ // ERROR "(overflows)"
)

const zeroWithAnyExponent = 0e+01234567890123456789
