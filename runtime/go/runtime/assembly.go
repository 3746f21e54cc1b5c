package runtime

// What packages' assembly calls in the runtime.

import (
	"internal/phitype"
	"unsafe"
)

func memmove(to, from unsafe.Pointer, size uintptr) { phitype.Move(to, from, size) }

func memclrNoHeapPointers(start unsafe.Pointer, size uintptr) {
	clear(unsafe.Slice((*byte)(start), size))
}

func memequal(a, b unsafe.Pointer, size uintptr) bool {
	return unsafe.String((*byte)(a), size) == unsafe.String((*byte)(b), size)
}

// Assembly puts these round a system call that cannot fail, and that soon returns.
func entersyscall() {}
func exitsyscall()  {}

//phiscope:runtime rt_auxiliary_vector
func auxiliaryVector() (first *uintptr, pairs int)

// Package x/sys/cpu links to this.
func getAuxv() []uintptr {
	first, pairs := auxiliaryVector()
	return unsafe.Slice(first, 2*pairs)
}
