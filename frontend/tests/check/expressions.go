package p

type point struct{ x, y int }

func (p *point) move()         {}
func (p point) String() string { return "" }

type mover interface{ move() }
type left struct{ point }
type right struct{ point }
type both struct {
	left
	right
}

func pair() (int, string)     { return 0, "" }
func take(int, string)        {}
func sum(first int, _ ...int) {}

func selectors(p point, m map[int]point, b both) {
	p.move()
	b.left.move()
	m[0].move() // ERROR "cannot call pointer method move on point"
	m[0].x = 1  // ERROR "cannot assign to struct field m[0].x in map"
	_ = b.x     // ERROR "ambiguous selector b.x"
	_ = p.X     // ERROR "p.X undefined (type point has no field or method X, but does have field x)"
	_ = (*point).move
	_ = point.move // ERROR "needs pointer receiver"
	var _ mover = &p
	var _ mover = p // ERROR "point does not implement mover (method move has pointer receiver)"
}

func calls(numbers []int) {
	take(pair())
	sum(1)
	sum(1, numbers...)
	take(1)             // ERROR "not enough arguments in call to take"
	take(1, "", 2)      // ERROR "too many arguments in call to take"
	take("", 1)         // ERROR "as int value in argument to take" "as string value"
	take(1, numbers...) // ERROR "cannot use ... in call to non-variadic take"
	_ = 1 + pair()      // ERROR "multiple-value pair()"
	_ = take(1, "")     // ERROR "(no value) used as value"
	numbers()           // ERROR "cannot call numbers"
}

func operators(i int, f float64, s []int, e any, m mover, send chan<- int) {
	_ = e == i
	_ = s == nil
	_ = i + f      // ERROR "mismatched types int and float64"
	_ = f % 2      // ERROR "operator % not defined on f"
	_ = s == s     // ERROR "slice can only be compared to nil"
	_ = nil == nil // ERROR "operator == not defined"
	_ = &i
	_ = &(i + 1) // ERROR "cannot take address"
	_ = *i       // ERROR "cannot indirect"
	_ = <-send   // ERROR "cannot receive from send-only channel"
	_ = e.(point)
	_ = m.(point) // ERROR "impossible type assertion"
	_ = i.(int)   // ERROR "is not an interface"
}

func indices(a [3]int, s []int, text string) {
	_ = a[2.0] + s[uint8(1)] + len(a[1:3])
	_ = a[3]        // ERROR "index 3 out of bounds [0:3]"
	_ = s[-1]       // ERROR "must not be negative"
	_ = s[2:1]      // ERROR "invalid slice indices: 1 < 2"
	_ = text[0:1:2] // ERROR "3-index slice of string"
	_ = [1]int{}[:] // ERROR "cannot slice unaddressable value"
	text[0] = 'a'   // ERROR "neither addressable nor a map index expression"
}

var (
	_ = []*point{{1, 2}, {x: 1}}
	_ = map[point][]int{{}: {1}}
	_ = [...]int{5: 1, 2}[6]
	_ = point{1}          // ERROR "too few values"
	_ = point{x: 1, 2}    // ERROR "mixture of field:value and value elements"
	_ = point{z: 1}       // ERROR "unknown field z"
	_ = point{x: 1, x: 2} // ERROR "duplicate field name x"
	_ = []int{1, 0: 2}    // ERROR "duplicate index 0"
	_ = [1]int{1, 2}      // ERROR "index 1 is out of bounds"
	_ = map[any]int{1: 0, 1.0: 0}
	_ = int{} // ERROR "invalid composite literal type int"
)

func conversions(b []byte, tagged struct {
	x, y int `tag`
}) {
	_ = string(b) + string([]rune("é"))
	_ = point(tagged)
	_ = (*[2]byte)(b)
	_ = []int(b) // ERROR "cannot convert b"
	_ = int("1") // ERROR "cannot convert"
	_ = int(nil) // ERROR "cannot convert nil"
}

func builtins(b []byte, m map[string]int, receive <-chan int) {
	b = append(b, "text"...)
	copy(b, "text")
	clear(m)
	var _ *float64 = new(1.5)
	var _ *int = new(int)
	_ = new(nil)          // ERROR "use of untyped nil"
	_ = append(m, 1)      // ERROR "must be a slice"
	_ = cap(m)            // ERROR "for built-in cap"
	_ = make([]int)       // ERROR "expects 2 or 3 arguments"
	_ = make([]int, 2, 1) // ERROR "length and capacity swapped"
	_ = min(b[0], "")     // ERROR "mismatched types"
	delete(m, 1)          // ERROR "as string value"
	close(receive)        // ERROR "cannot close receive-only channel"
	len(b)                // ERROR "is not used"
	_ = len               // ERROR "must be called"
}
