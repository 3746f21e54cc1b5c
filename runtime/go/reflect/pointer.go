package reflect

import "unsafe"

// New returns a pointer to a new variable of the given type.
func New(typ Type) Value {
	if typ == nil {
		panic("reflect: New(nil)")
	}
	return variable(typ.describe()).Addr()
}

// NewAt returns p as a pointer to the given type.
func NewAt(typ Type, p unsafe.Pointer) Value { return at(typ.describe(), p, addressable).Addr() }

// Addr returns a pointer to the variable v.
func (v Value) Addr() Value {
	if !v.CanAddr() {
		panic("reflect.Value.Addr of unaddressable value")
	}
	return Value{pointerTo(v.typ), v.data, flag(Pointer) | v.flag&hidden}
}

// Elem returns what a pointer points to or an interface holds, or the zero Value for nil.
func (v Value) Elem() Value {
	v.mustBe(1<<Pointer|1<<Interface, "Elem")
	if v.word() == nil {
		return Value{}
	}
	if v.Kind() == Pointer {
		return at(v.typ.Element, v.word(), addressable|v.flag&hidden)
	}
	content := fromWords(v.words())
	content.flag |= v.inherited()
	return content
}

// Indirect returns what v points to, or v if it is not a pointer.
func Indirect(v Value) Value {
	if v.Kind() == Pointer {
		return v.Elem()
	}
	return v
}

// IsNil reports whether v is nil.
func (v Value) IsNil() bool {
	v.mustBe(addressKinds|1<<Interface, "IsNil")
	return v.word() == nil
}

// UnsafePointer returns the address that v holds. For a func, it is that of the code.
func (v Value) UnsafePointer() unsafe.Pointer { return v.heldAddress("UnsafePointer") }

// Pointer is UnsafePointer as a number.
func (v Value) Pointer() uintptr { return uintptr(v.heldAddress("Pointer")) }

func (v Value) heldAddress(method string) unsafe.Pointer {
	v.mustBe(addressKinds|1<<String, method)
	if v.Kind() == Func && v.word() != nil {
		return *(*unsafe.Pointer)(v.word())
	}
	return v.word()
}

// UnsafeAddr returns the address of the variable v.
func (v Value) UnsafeAddr() uintptr {
	v.mustBe(validKinds, "UnsafeAddr")
	if !v.CanAddr() {
		panic("reflect.Value.UnsafeAddr of unaddressable value")
	}
	return uintptr(v.data)
}

// SetPointer assigns x to an unsafe.Pointer.
func (v Value) SetPointer(x unsafe.Pointer) {
	v.mustBeSettable(1<<UnsafePointer, "SetPointer")
	*(*unsafe.Pointer)(v.data) = x
}
