// Package philink serves the private names that Go keeps in its runtime and in reflect because
// popular modules reach them with //go:linkname. It has those whose meaning does not rest on the
// layout of Go's goroutines, heap or tables. A program gets it once a module links to a built-in
// package.
package philink

import (
	"internal/phitype"
	"unsafe"
)

type (
	descriptor = phitype.Type
	pointer    = unsafe.Pointer
	slice      = phitype.Header
)

//phiscope:runtime rt_new
func allocate(shape *phitype.Shape) pointer

//phiscope:runtime rt_make_slice
func allocateArray(element *phitype.Shape, len, cap int) pointer

//phiscope:runtime rt_grow_slice
func grow(element *phitype.Shape, data pointer, len, cap, added int) (pointer, int)

//go:linkname newObject runtime.newobject
//go:linkname newObject reflect.unsafe_New
func newObject(t *descriptor) pointer { return allocate(t.Shape) }

//go:linkname newArray runtime.newarray
//go:linkname newArray reflect.unsafe_NewArray
func newArray(t *descriptor, n int) pointer { return allocateArray(t.Shape, n, n) }

//go:linkname makeSlice runtime.makeslice
func makeSlice(t *descriptor, len, cap int) pointer { return allocateArray(t.Shape, len, cap) }

// With a type, size is that of some number of its values. Without one, there are no pointers.
//
//go:linkname allocateBytes runtime.mallocgc
func allocateBytes(size uintptr, t *descriptor, _ bool) pointer {
	if t == nil || t.Size == 0 {
		return pointer(unsafe.SliceData(make([]uint64, (size+7)/8)))
	}
	return newArray(t, int((size+t.Size-1)/t.Size))
}

//go:linkname growTo runtime.growslice
func growTo(data pointer, newLen, oldCap, added int, t *descriptor) slice {
	data, cap := grow(t.Shape, data, newLen-added, oldCap, added)
	return slice{Data: data, Len: newLen, Cap: cap}
}

// There is room for so many elements beyond the capacity afterwards.
//
//go:linkname growBy reflect.growslice
func growBy(t *descriptor, old slice, added int) slice {
	data, cap := grow(t.Shape, old.Data, old.Cap, old.Cap, old.Len+added-old.Cap)
	return slice{Data: data, Len: old.Len, Cap: cap}
}

//go:linkname move runtime.memmove
//go:linkname move reflect.memmove
func move(to, from pointer, size uintptr) { phitype.Move(to, from, size) }

//go:linkname moveValue runtime.typedmemmove
//go:linkname moveValue reflect.typedmemmove
func moveValue(t *descriptor, to, from pointer) { move(to, from, t.Size) }

//go:linkname copyElements runtime.typedslicecopy
func copyElements(t *descriptor, to pointer, room int, from pointer, available int) int {
	count := min(room, available)
	move(to, from, uintptr(count)*t.Size)
	return count
}

//go:linkname copySlice reflect.typedslicecopy
func copySlice(t *descriptor, to, from slice) int {
	return copyElements(t, to.Data, to.Len, from.Data, from.Len)
}

func bytesAt(p pointer, size uintptr) []byte { return unsafe.Slice((*byte)(p), size) }

//go:linkname zero runtime.memclrNoHeapPointers
//go:linkname zero runtime.memclrHasPointers
func zero(p pointer, size uintptr) { clear(bytesAt(p, size)) }

//go:linkname zeroValue runtime.typedmemclr
//go:linkname zeroValue reflect.typedmemclr
func zeroValue(t *descriptor, p pointer) { zero(p, t.Size) }

//go:linkname equal runtime.memequal
func equal(a, b pointer, size uintptr) bool {
	return string(bytesAt(a, size)) == string(bytesAt(b, size))
}

//go:linkname compare runtime.cmpstring
func compare(a, b string) int {
	if a < b {
		return -1
	} else if a > b {
		return 1
	}
	return 0
}

//go:linkname zeros runtime.zeroVal
var zeros [1024]byte

//go:linkname add runtime.add
func add(p pointer, bytes uintptr) pointer { return unsafe.Add(p, bytes) }

//go:linkname addWithReason reflect.add
func addWithReason(p pointer, bytes uintptr, _ string) pointer { return unsafe.Add(p, bytes) }

// Our escape analysis is told no lies.
//
//go:linkname same runtime.noescape
func same(p pointer) pointer { return p }

//go:linkname storeInterface reflect.ifaceE2I
func storeInterface(t *descriptor, value any, to pointer) { phitype.Store(t, to, phitype.Open(value)) }

//go:linkname isBoxed reflect.ifaceIndir
func isBoxed(t *descriptor) bool { return !t.Has(phitype.Direct) }

//phiscope:runtime rt_all_types
func compiledTypes() (first **descriptor, count int)

// All types lie in one section, and are counted from the first.
//
//go:linkname allTypes reflect.typelinks
func allTypes() (sections []pointer, offsets [][]int32) {
	types := unsafe.Slice(compiledTypes())
	list := make([]int32, len(types))
	for i, t := range types {
		list[i] = int32(uintptr(pointer(t)) - uintptr(pointer(types[0])))
	}
	return []pointer{pointer(types[0])}, [][]int32{list}
}

//go:linkname typeAt reflect.resolveTypeOff
//go:linkname typeAt reflect.rtypeOff
func typeAt(_ pointer, offset int32) pointer {
	first, _ := compiledTypes()
	return unsafe.Add(pointer(*first), offset)
}
