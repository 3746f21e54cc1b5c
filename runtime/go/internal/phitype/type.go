// Package phitype is the Go view of type descriptors, whose layout runtime/abi defines.
package phitype

import "unsafe"

// Kind is numbered as reflect.Kind is.
type Kind uint8

const (
	Invalid Kind = iota
	Bool
	Int
	Int8
	Int16
	Int32
	Int64
	Uint
	Uint8
	Uint16
	Uint32
	Uint64
	Uintptr
	Float32
	Float64
	Complex64
	Complex128
	Array
	Chan
	Func
	Interface
	Map
	Pointer
	Slice
	String
	Struct
	UnsafePointer
)

// The bits of Type.Flags.
const (
	Direct = 1 << iota // an interface holds the value itself, not a pointer to a copy
	Comparable
	PlainMemory
	Variadic
)

// A List is a slice without a capacity.
type List[T any] struct {
	Data *T
	Len  int
}

// All returns the elements.
func (l List[T]) All() []T { return unsafe.Slice(l.Data, l.Len) }

// A Type describes a type. There is one for each, so identity is equality of pointers.
type Type struct {
	Size      uintptr
	Shape     *Shape
	Kind      Kind
	Align     uint8
	Flags     uint8
	_         uint8 // the tag, for type switches
	String    string
	Name      string
	Package   string
	Element   *Type
	Key       *Type
	Length    int // of an array; a function's number of parameters; a channel's direction
	Fields    List[Field]
	Signature List[*Type]  // parameters, then results
	Methods   List[Method] // sorted by name
	PointerTo *Type

	Convention List[Piece] // of a func type: the words of a call, after the closure
}

// A Piece is one word of a call.
type Piece struct {
	Value        uint32 // the index of the parameter or result that it belongs to
	Index        uint32 // within the area
	Role, Area   uint8
	Offset, Size uint8 // of a scalar, within its value
}

// The values of Piece.Role.
const (
	Argument = iota
	ArgumentAddress
	ResultAddress
	OverflowAddress
	Result
)

// The values of Piece.Area.
const (
	IntegerRegister = iota
	FloatRegister
	OnStack
	InOverflow
)

// A Shape is what the allocator and the collector know of a type.
type Shape struct {
	_          [5]uintptr
	Size       uintptr
	Stride     uintptr // the pointer map repeats after this many bytes
	PointerMap List[uint64]
}

type Field struct {
	Name     string
	Package  string // empty if the name is exported
	Tag      string
	Type     *Type
	Offset   uintptr
	Embedded bool
}

type Method struct {
	Name    string
	Package string // empty if the name is exported
	Type    *Type  // without the receiver
	Code    uintptr
}

// Words is the representation of an empty interface.
type Words struct {
	Type *Type
	Data unsafe.Pointer
}

// Open returns the two words of x.
func Open(x any) Words { return *(*Words)(unsafe.Pointer(&x)) }

// Close is the inverse of Open.
func (w Words) Close() any { return *(*any)(unsafe.Pointer(&w)) }

// Of returns the dynamic type of x, or nil.
func Of(x any) *Type { return Open(x).Type }

// Has reports whether a flag is set.
func (t *Type) Has(flag uint8) bool { return t.Flags&flag != 0 }

// Implements reports whether t has every method of the interface type wanted.
func (t *Type) Implements(wanted *Type) bool {
	missing := wanted.Methods.All()
	for _, method := range t.Methods.All() {
		if len(missing) > 0 && method.Name == missing[0].Name && method.Package == missing[0].Package && method.Type == missing[0].Type {
			missing = missing[1:]
		}
	}
	return len(missing) == 0
}

// Name returns the name of a valid kind.
func (k Kind) Name() string {
	names := "invalid bool int int8 int16 int32 int64 uint uint8 uint16 uint32 uint64 uintptr " +
		"float32 float64 complex64 complex128 array chan func interface map ptr slice string struct unsafe.Pointer"
	start := 0
	for i := range len(names) {
		if names[i] == ' ' {
			if k == 0 {
				return names[start:i]
			}
			k, start = k-1, i+1
		}
	}
	return names[start:]
}
