package atomic

import (
	"internal/phirt"
	"unsafe"
)

// A Value holds values of one dynamic type.
type Value struct{ v any }

func (v *Value) Load() any { return load(&v.v) }

func (v *Value) Store(val any) {
	v.admit("store", val)
	v.v = val
}

func (v *Value) Swap(new any) (old any) {
	phirt.Poll()
	v.admit("swap", new)
	old, v.v = v.v, new
	return old
}

func (v *Value) CompareAndSwap(old, new any) (swapped bool) {
	phirt.Poll()
	if old != nil && new != nil && typeOf(old) != typeOf(new) {
		panic("sync/atomic: compare and swap of inconsistently typed values")
	}
	v.admit("compare and swap", new)
	if v.v != old {
		return false
	}
	v.v = new
	return true
}

func (v *Value) admit(operation string, val any) {
	if val == nil {
		panic("sync/atomic: " + operation + " of nil value into Value")
	}
	if v.v != nil && typeOf(v.v) != typeOf(val) {
		panic("sync/atomic: " + operation + " of inconsistently typed value into Value")
	}
}

func typeOf(val any) uintptr { return *(*uintptr)(unsafe.Pointer(&val)) }
