// Every verb, with every set of flags and several widths and precisions, on values of each kind.
// It prints a digest for each value, or with any argument every result.
package main

import (
	"errors"
	"fmt"
	"math"
	"os"
	"reflect"
	"time"
)

type (
	point struct {
		X, y int
		Name string
	}
	outer struct {
		point
		Any   any
		Err   error
		inner stringer
		Outer stringer
		Nil   *point
	}
	stringer    int
	goStringer  struct{}
	formatter   struct{}
	panicker    struct{}
	byPointer   struct{ n int }
	namedBytes  []byte
	namedString string
	pair[T any] struct{ A, B T }
)

func (s stringer) String() string   { return fmt.Sprintf("<%d>", int(s)) }
func (goStringer) GoString() string { return "made.By(Go)" }
func (panicker) String() string     { panic("no") }
func (p *byPointer) Error() string  { return fmt.Sprint("error ", p.n) }
func (formatter) Format(state fmt.State, verb rune) {
	fmt.Fprintf(state, "[%s]", fmt.FormatString(state, verb))
}

var values = []any{
	nil, true, 0, 7, -7, 65, 0x1f600, 0xd800, 0x110000, int8(-128), uint8(200), int16(-300), uint32(1 << 31),
	math.MinInt64, uint64(math.MaxUint64), uintptr(255), '\n', 'é',
	0.0, math.Copysign(0, -1), 1.0, -1.5, 0.1, 2.5, 0.000012345, 100000.0, 1e6, 123456789.125, 1e20, 1e21, 9.9995,
	math.MaxFloat64, math.SmallestNonzeroFloat64, math.Inf(1), math.Inf(-1), math.NaN(),
	float32(0.1), float32(16777216), float32(1e-40), complex(1, -2.5), complex64(complex(0.1, 1e10)),
	complex(math.Inf(1), math.NaN()),
	"", "abc", "héllo, 世界", "a\"b`c", "tab\there", "\x00\x7f\xff", "\ufeff\u00ad\U0001f600", namedString("named"),
	[]byte(nil), []byte{}, []byte("hi\xff"), [3]byte{1, 2, 3}, namedBytes("xy"),
	[]int(nil), []int{1, -2}, [2]float64{1.5, 1e9}, []string{"a", ""}, []any{nil, 1, "s"}, [][]byte{{1}, nil},
	map[string]int(nil), map[string]int{"b": 2, "a": 1}, map[float64]bool{2: true, -1: false, math.NaN(): true},
	map[point]int{{2, 1, ""}: 1, {1, 2, "x"}: 2}, map[[2]bool]any{{true, false}: nil, {false, true}: 1},
	point{1, 2, "p"}, struct{}{}, pair[string]{"a", "b"},
	outer{point{1, 2, "p"}, 1.5, nil, 3, 4, nil},
	(*point)(nil), (chan int)(nil), (func())(nil),
	stringer(5), []stringer{1, 2}, goStringer{}, formatter{}, []formatter{{}}, panicker{}, (*byPointer)(nil),
	time.Duration(1500), time.March, reflect.ValueOf(point{1, 2, "p"}), reflect.ValueOf(stringer(1)),
	reflect.ValueOf(outer{inner: 3}).Field(3), reflect.Value{},
}

// Verbs that would print their addresses are left out for these.
var pointers = []any{&point{1, 2, "p"}, &[]int{1}, &map[int]int{1: 2}, &byPointer{1}, errors.New("failed")}

func main() {
	for i, value := range values {
		try(i, value, "vTtbcdoOqxXUeEfFgGsz")
	}
	for i, value := range pointers {
		try(i, value, "vTsqx")
	}
}

func try(index int, value any, verbs string) {
	digest := uint32(2166136261)
	for _, verb := range verbs {
		for set := range 32 {
			flags := ""
			for bit, flag := range "+-# 0" {
				if set>>bit&1 != 0 {
					flags += string(flag)
				}
			}
			for _, size := range []string{"", "1", "12", ".0", ".2", "12.5", ".20"} {
				format := "%" + flags + size + string(verb)
				text := fmt.Sprintf(format, value)
				if len(os.Args) > 1 {
					fmt.Println(index, format, text)
				}
				for _, b := range []byte(text + "\n") {
					digest = (digest ^ uint32(b)) * 16777619
				}
			}
		}
	}
	fmt.Printf("%08x %T\n", digest, value)
}
