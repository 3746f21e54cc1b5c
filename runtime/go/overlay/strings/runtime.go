package strings

import "unsafe"

// A Builder keeps its own address as a number, so that it need not be in the heap.
type Builder struct {
	addr uintptr
	buf  []byte
}

func (b *Builder) copyCheck() {
	if self := uintptr(unsafe.Pointer(b)); b.addr == 0 {
		b.addr = self
	} else if b.addr != self {
		panic("strings: illegal use of non-zero Builder copied by value")
	}
}

func (b *Builder) Reset() { *b = Builder{} }
