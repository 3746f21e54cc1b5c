package p

import (
	"errors"
	"fmt"    // ERROR "imported and not used"
	m "math" // ERROR "imported as m and not used"
	. "math/bits"
	_ "os"
)

var _ = errors.New
var _ = OnesCount
var _ = errors.errorString{} // ERROR "errorString"

var twice int

func twice() {} // ERROR "twice redeclared in this block"

var init = 1   // ERROR "cannot declare init - must be func"
func init(int) {} // ERROR "func init must have no arguments and no return values"

type list struct{ next *list }
type self struct{ next self } // ERROR "invalid recursive type: self refers to itself"
type ping [1]pong             // ERROR "invalid recursive type ping"
type pong struct{ ping }
type loop = []loop           // ERROR "invalid recursive type"
type sized [len(sized{})]int // ERROR "invalid recursive type"

type link = *node
type node struct{ next link }

const a, b = b, 1
const c = d // ERROR "initialization cycle for c"
const d = c

var table = []func(){visit} // ERROR "initialization cycle for table"
func visit()                { _ = table }

var late []func()

func init() { late = []func(){func() { _ = late }} }

type fields struct {
	x, x   int // ERROR "x redeclared"
	y      int
	*error // ERROR "cannot be a pointer to an interface"
}

func (fields) y()  {} // ERROR "field and method with the same name y"
func (fields) m()  {}
func (*fields) m() {} // ERROR "method fields.m already declared"
func (int) m()     {} // ERROR "cannot define new methods on non-local type int"
func (link) m()    {}

type pointer *int

func (pointer) m() {} // ERROR "invalid receiver type pointer"

var _ map[[]int]int // ERROR "invalid map key type []int"

type one interface{ m() }
type same interface {
	one
	m()
}
type different interface {
	m() int
	one // ERROR "duplicate method m"
}
