package atomic

import "unsafe"

// A Value holds values of one dynamic type. So once its type is set, only its data word changes.
type Value struct{ v any }

type words struct{ typ, data unsafe.Pointer }

func wordsOf(val *any) *words { return (*words)(unsafe.Pointer(val)) }

// The address of this stands for the type while the first value is being stored.
var filling byte

func (v *Value) Load() (val any) {
	held := wordsOf(&v.v)
	if typ := LoadPointer(&held.typ); typ != nil && typ != unsafe.Pointer(&filling) {
		*wordsOf(&val) = words{typ, LoadPointer(&held.data)}
	}
	return val
}

func (v *Value) Store(val any) { v.exchange("store", val) }

func (v *Value) Swap(new any) (old any) { return v.exchange("swap", new) }

func (v *Value) exchange(operation string, new any) (old any) {
	if given := *wordsOf(&new); !v.admit(operation, given, true) {
		*wordsOf(&old) = words{given.typ, SwapPointer(&wordsOf(&v.v).data, given.data)}
	}
	return old
}

func (v *Value) CompareAndSwap(old, new any) (swapped bool) {
	given := *wordsOf(&new)
	if old != nil && new != nil && wordsOf(&old).typ != given.typ {
		panic("sync/atomic: compare and swap of inconsistently typed values")
	}
	if v.admit("compare and swap", given, old == nil) {
		return old == nil
	}
	current := v.Load()
	return current == old && CompareAndSwapPointer(&wordsOf(&v.v).data, wordsOf(&current).data, given.data)
}

// admit checks the type of a new value, and reports whether v was empty. If so, it may fill v.
func (v *Value) admit(operation string, given words, fills bool) (wasEmpty bool) {
	if given.typ == nil {
		panic("sync/atomic: " + operation + " of nil value into Value")
	}
	for held := wordsOf(&v.v); ; {
		switch LoadPointer(&held.typ) {
		case given.typ:
			return false
		case nil:
			if !fills {
				return true
			} else if CompareAndSwapPointer(&held.typ, nil, unsafe.Pointer(&filling)) {
				StorePointer(&held.data, given.data)
				StorePointer(&held.typ, given.typ)
				return true
			}
		case unsafe.Pointer(&filling):
		default:
			panic("sync/atomic: " + operation + " of inconsistently typed value into Value")
		}
	}
}
