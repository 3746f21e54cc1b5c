package cgo

import (
	"internal/phirt"
	"unsafe"
)

// The generated code reaches all that is in this file by //go:linkname.

//go:linkname call runtime.cgocall
//go:noescape
//phiscope:runtime rt_call_c
func call(wrapper, frame unsafe.Pointer) (errno int)

// After each call comes `if alwaysFalse { use(argument) }`. That keeps the argument alive while C
// runs, and moves what it points to to the heap, since a callback might keep the pointer.
//
//go:linkname alwaysFalse runtime.cgoAlwaysFalse
var alwaysFalse bool

//go:linkname use runtime.cgoUse
func use(argument any) { escaped = argument }

var escaped any

// This is in its place where the function is declared to keep no pointer and make no callback.
//
//go:linkname keepAlive runtime.cgoKeepAlive
func keepAlive(argument any) { keep(argument) }

//phiscope:intrinsic keep_alive
func keep(any)

// The rules on passing pointers and on callbacks are not checked.

//go:linkname checkPointer runtime.cgoCheckPointer
func checkPointer(any, any) {}

//go:linkname checkResult runtime.cgoCheckResult
func checkResult(any) {}

//go:linkname forbidCallbacks runtime.cgoNoCallback
func forbidCallbacks(bool) {}

//go:linkname copyString runtime.gostring
func copyString(text *byte) string {
	length := 0
	for text != nil && *(*byte)(unsafe.Add(unsafe.Pointer(text), length)) != 0 {
		length++
	}
	return copyStringOfLength(text, length)
}

//go:linkname copyStringOfLength runtime.gostringn
func copyStringOfLength(text *byte, length int) string {
	bytes := copyBytes(text, length)
	return unsafe.String(unsafe.SliceData(bytes), length)
}

//go:linkname copyBytes runtime.gobytes
func copyBytes(data *byte, length int) []byte {
	if length < 0 {
		phirt.PanicError("runtime error: gobytes: length out of range")
	}
	bytes := make([]byte, length)
	copy(bytes, unsafe.Slice(data, length))
	return bytes
}
