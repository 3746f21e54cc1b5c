// These are reported only when nothing else is wrong, as under Go's compiler.
package p

func bodiless() // ERROR "missing function body"

var _ [2][1 << 50]int    // ERROR "type [1125899906842624]int is too large"
var _ chan [1 << 16]byte // ERROR "channel element type too large"

type endless interface{ m() interface{ endless } } // ERROR "anonymous interface refers to itself"
