package reflect

import (
	"internal/phirt"
	"internal/phitype"
	"unsafe"
)

// A Value is a Go value of any type. The zero Value represents no value.
// A method that does not apply to the value's kind panics with a *ValueError.
//
// The engine of package fmt knows this layout and these flags.
type Value struct {
	typ  *descriptor
	data unsafe.Pointer
	flag flag
}

// A flag holds a Kind in its low bits.
type flag uintptr

const (
	kindBits    flag = 1<<5 - 1
	sealed      flag = 1 << 5 // reached through an unexported field
	embedded    flag = 1 << 6 // is an unexported embedded field, whose exported fields are open
	indirect    flag = 1 << 7 // data points to the value; otherwise it is the value, one pointer
	addressable flag = 1 << 8 // data points to a variable; otherwise to memory that never changes
	hidden           = sealed | embedded
)

// A ValueError reports a method called on a Value of the wrong kind.
type ValueError struct {
	Method string
	Kind   Kind
}

func (e *ValueError) Error() string {
	kind := "zero"
	if e.Kind != Invalid {
		kind = e.Kind.String()
	}
	return "reflect: call of " + e.Method + " on " + kind + " Value"
}

// ValueOf returns the dynamic value of i, or the zero Value if i is nil.
func ValueOf(i any) Value { return fromWords(phitype.Open(i)) }

func fromWords(words phitype.Words) Value {
	if words.Type == nil {
		return Value{}
	}
	if isPointerLike(words.Type) {
		return Value{words.Type, words.Data, flag(words.Type.Kind)}
	}
	if words.Type.Has(phitype.Direct) {
		return at(words.Type, unsafe.Pointer(new(words.Data)), 0)
	}
	return at(words.Type, words.Data, 0)
}

// isPointerLike leaves out the structs and arrays that are one pointer, since a Value finds their
// parts by address.
func isPointerLike(t *descriptor) bool {
	return t.Has(phitype.Direct) && kindOf(t) != Struct && kindOf(t) != Array
}

// at returns the value that is stored at an address.
func at(t *descriptor, address unsafe.Pointer, more flag) Value {
	return Value{t, address, flag(t.Kind) | indirect | more}
}

// variable returns a new variable that holds the zero value.
func variable(t *descriptor) Value { return at(t, allocate(t.Shape), addressable) }

// copyOf returns the value that is stored at an address now.
func copyOf(t *descriptor, address unsafe.Pointer) Value {
	if isPointerLike(t) {
		return Value{t, *(*unsafe.Pointer)(address), flag(t.Kind)}
	}
	return at(t, allocateCopy(t.Shape, address), 0)
}

// frozen turns a variable that nothing else refers to into a value.
func (v Value) frozen() Value { return Value{v.typ, v.data, v.flag &^ addressable} }

// snapshot returns v as a value that later assignments cannot change.
func (v Value) snapshot() Value {
	if v.CanAddr() {
		return copyOf(v.typ, v.data)
	}
	return v
}

// inherited returns the restriction on whatever is reached through v.
func (v Value) inherited() flag {
	if v.flag&hidden != 0 {
		return sealed
	}
	return 0
}

// word returns a value that is one pointer.
func (v Value) word() unsafe.Pointer {
	if v.flag&indirect != 0 {
		return *(*unsafe.Pointer)(v.data)
	}
	return v.data
}

// address returns where the value can be read, until the next call.
func (v Value) address() unsafe.Pointer {
	if v.flag&indirect != 0 {
		return v.data
	}
	// Taking the address of a Value would move it to the heap.
	return phirt.Hold(v.data)
}

// words returns the empty interface that holds v, or v's content if it is an interface.
func (v Value) words() phitype.Words {
	switch {
	case v.Kind() == Interface:
		words := *(*phitype.Words)(v.data)
		if v.typ.Methods.Len > 0 && words.Type != nil {
			words.Type = *(**descriptor)(unsafe.Pointer(words.Type))
		}
		return words
	case v.typ.Has(phitype.Direct):
		return phitype.Words{Type: v.typ, Data: v.word()}
	}
	return phitype.Words{Type: v.typ, Data: v.snapshot().data}
}

// storeAt copies v to a variable of its own type.
func (v Value) storeAt(address unsafe.Pointer) {
	if v.flag&indirect != 0 {
		phitype.Move(address, v.data, v.typ.Size)
	} else {
		*(*unsafe.Pointer)(address) = v.data
	}
}

func (v Value) mustBe(kinds kindSet, method string) {
	if !kinds.has(v.Kind()) {
		panic(v.wrongKind(method))
	}
}

func (v Value) mustBeOpen(method string) {
	if v.flag == 0 || v.flag&hidden != 0 {
		v.refuseAccess(method)
	}
}

func (v Value) mustBeSettable(kinds kindSet, method string) {
	if !v.CanSet() {
		v.refuseAccess(method)
	}
	v.mustBe(kinds, method)
}

//go:noinline
func (v Value) wrongKind(method string) *ValueError {
	return &ValueError{"reflect.Value." + method, v.Kind()}
}

//go:noinline
func (v Value) refuseAccess(method string) {
	v.mustBe(validKinds, method)
	if v.flag&hidden != 0 {
		panic("reflect: reflect.Value." + method + " using value obtained using unexported field")
	}
	panic("reflect: reflect.Value." + method + " using unaddressable value")
}

// Kind returns the kind of v's type, or Invalid for the zero Value.
func (v Value) Kind() Kind { return Kind(v.flag & kindBits) }

// IsValid reports whether v is not the zero Value.
func (v Value) IsValid() bool { return v.flag != 0 }

// CanAddr reports whether v is a variable.
func (v Value) CanAddr() bool { return v.flag&addressable != 0 }

// CanSet reports whether v is a variable that was not reached through an unexported field.
func (v Value) CanSet() bool { return v.flag&(addressable|hidden) == addressable }

// CanInterface reports whether Interface would succeed.
func (v Value) CanInterface() bool {
	v.mustBe(validKinds, "CanInterface")
	return v.flag&hidden == 0
}

// Type returns the type of v.
func (v Value) Type() Type {
	v.mustBe(validKinds, "Type")
	return asType(v.typ)
}

// Interface returns v's current value.
func (v Value) Interface() (i any) {
	v.mustBe(validKinds, "Interface")
	if v.flag&hidden != 0 {
		panic("reflect.Value.Interface: cannot return value obtained from unexported field or method")
	}
	return v.words().Close()
}

// TypeAssert is v.Interface().(T), without a copy in between.
func TypeAssert[T any](v Value) (T, bool) {
	if !v.IsValid() {
		panic(&ValueError{"reflect.TypeAssert", Invalid})
	}
	if v.flag&hidden != 0 {
		panic("reflect.TypeAssert: cannot return value obtained from unexported field or method")
	}
	if wanted := describe[T](); v.Kind() != Interface && kindOf(wanted) != Interface {
		if v.typ == wanted {
			return *(*T)(v.address()), true
		}
		var zero T
		return zero, false
	}
	value, ok := v.words().Close().(T)
	return value, ok
}

// InterfaceData returns the two words of an interface.
//
// Deprecated: They have no meaning that a program can rely on.
func (v Value) InterfaceData() [2]uintptr {
	v.mustBe(1<<Interface, "InterfaceData")
	return *(*[2]uintptr)(v.data)
}

// Set assigns x to v.
func (v Value) Set(x Value) {
	v.mustBeSettable(validKinds, "Set")
	x.mustBeOpen("Set")
	if v.Kind() == Interface && implements(x.typ, v.typ) {
		phitype.Store(v.typ, v.data, x.words())
		return
	}
	x.as(v.typ, "reflect.Set").storeAt(v.data)
}

// SetZero assigns the zero value to v.
func (v Value) SetZero() {
	v.mustBeSettable(validKinds, "SetZero")
	zeroMemory(v.data, v.typ.Size)
}

var zeros [128]uintptr

// Zero returns the zero value of a type.
func Zero(typ Type) Value {
	if typ == nil {
		panic("reflect: Zero(nil)")
	}
	t := typ.describe()
	if t.Size <= unsafe.Sizeof(zeros) {
		return at(t, unsafe.Pointer(&zeros), 0)
	}
	return variable(t).frozen()
}
