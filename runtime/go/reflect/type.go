package reflect

import (
	"internal/phitype"
	"iter"
	"unsafe"
)

// A Type represents a Go type. Two are equal if the types are identical.
// A method that does not apply to the type's kind panics.
type Type interface {
	Kind() Kind
	Name() string
	PkgPath() string
	String() string
	Size() uintptr
	Align() int
	FieldAlign() int
	Bits() int
	Comparable() bool

	Implements(u Type) bool
	AssignableTo(u Type) bool
	ConvertibleTo(u Type) bool

	Elem() Type
	Key() Type
	Len() int
	ChanDir() ChanDir

	NumField() int
	Field(i int) StructField
	Fields() iter.Seq[StructField]
	FieldByIndex(index []int) StructField
	FieldByName(name string) (StructField, bool)
	FieldByNameFunc(match func(string) bool) (StructField, bool)

	NumMethod() int
	Method(int) Method
	Methods() iter.Seq[Method]
	MethodByName(string) (Method, bool)

	NumIn() int
	In(i int) Type
	Ins() iter.Seq[Type]
	NumOut() int
	Out(i int) Type
	Outs() iter.Seq[Type]
	IsVariadic() bool

	OverflowInt(x int64) bool
	OverflowUint(x uint64) bool
	OverflowFloat(x float64) bool
	OverflowComplex(x complex128) bool

	CanSeq() bool
	CanSeq2() bool

	describe() *descriptor
}

type descriptor = phitype.Type

// rtype is the one implementation of Type.
type rtype struct{ d descriptor }

func asRtype(t *descriptor) *rtype { return (*rtype)(unsafe.Pointer(t)) }
func asType(t *descriptor) Type    { return asRtype(t) }
func kindOf(t *descriptor) Kind    { return Kind(t.Kind) }

func describe[T any]() *descriptor { return phitype.Of((*T)(nil)).Element }

// TypeOf returns the dynamic type of i, or nil if i is nil.
func TypeOf(i any) Type { return typeOrNil(phitype.Of(i)) }

//go:linkname typeOrNil reflect.toType
func typeOrNil(t *descriptor) Type {
	if t == nil {
		return nil
	}
	return asType(t)
}

// TypeFor returns the Type of T.
func TypeFor[T any]() Type { return asType(describe[T]()) }

func (t *rtype) describe() *descriptor { return &t.d }
func (t *rtype) Kind() Kind            { return Kind(t.d.Kind) }
func (t *rtype) Name() string          { return t.d.Name }
func (t *rtype) PkgPath() string       { return t.d.Package }
func (t *rtype) String() string        { return t.d.String }
func (t *rtype) Size() uintptr         { return t.d.Size }
func (t *rtype) Align() int            { return int(t.d.Align) }
func (t *rtype) FieldAlign() int       { return int(t.d.Align) }
func (t *rtype) Comparable() bool      { return t.d.Has(phitype.Comparable) }

// of returns the descriptor, having checked its kind for the operation that is described.
func (t *rtype) of(kinds kindSet, operation string) *descriptor {
	if !kinds.has(t.Kind()) {
		t.refuse(operation)
	}
	return &t.d
}

//go:noinline
func (t *rtype) refuse(operation string) { panic("reflect: " + operation + " " + t.d.String) }

func (t *rtype) Bits() int {
	return 8 * int(t.of(realKinds|complexKinds, "Bits of non-arithmetic Type").Size)
}

func (t *rtype) Elem() Type {
	return asType(t.of(1<<Array|1<<Chan|1<<Map|1<<Pointer|1<<Slice, "Elem of invalid type").Element)
}

func (t *rtype) Key() Type        { return asType(t.of(1<<Map, "Key of non-map type").Key) }
func (t *rtype) Len() int         { return t.of(1<<Array, "Len of non-array type").Length }
func (t *rtype) ChanDir() ChanDir { return ChanDir(t.of(1<<Chan, "ChanDir of non-chan type").Length) }

func parameters(t *descriptor) []*descriptor { return t.Signature.All()[:t.Length:t.Length] }
func results(t *descriptor) []*descriptor    { return t.Signature.All()[t.Length:] }

func (t *rtype) NumIn() int     { return t.of(1<<Func, "NumIn of non-func type").Length }
func (t *rtype) NumOut() int    { return len(results(t.of(1<<Func, "NumOut of non-func type"))) }
func (t *rtype) In(i int) Type  { return asType(parameters(t.of(1<<Func, "In of non-func type"))[i]) }
func (t *rtype) Out(i int) Type { return asType(results(t.of(1<<Func, "Out of non-func type"))[i]) }

func (t *rtype) Ins() iter.Seq[Type] {
	return each(t.of(1<<Func, "Ins of non-func type").Length, t.In)
}

func (t *rtype) Outs() iter.Seq[Type] {
	return each(len(results(t.of(1<<Func, "Outs of non-func type"))), t.Out)
}

func (t *rtype) IsVariadic() bool {
	return t.of(1<<Func, "IsVariadic of non-func type").Has(phitype.Variadic)
}

func (t *rtype) OverflowInt(x int64) bool {
	unused := 64 - 8*t.of(signedKinds, "OverflowInt of non-int type").Size
	return x<<unused>>unused != x
}

func (t *rtype) OverflowUint(x uint64) bool {
	return x>>(8*t.of(unsignedKinds, "OverflowUint of non-uint type").Size) != 0
}

func (t *rtype) OverflowFloat(x float64) bool {
	return t.of(floatKinds, "OverflowFloat of non-float type").Size == 4 && exceedsFloat32(x)
}

func (t *rtype) OverflowComplex(x complex128) bool {
	narrow := t.of(complexKinds, "OverflowComplex of non-complex type").Size == 8
	return narrow && (exceedsFloat32(real(x)) || exceedsFloat32(imag(x)))
}

// exceedsFloat32 is false for an infinity, which a float32 can hold.
func exceedsFloat32(x float64) bool { return max(x, -x) > 0x1p128-0x1p104 && x-x == 0 }

// SliceHeader is the representation of a slice.
//
// Deprecated: Use unsafe.Slice or unsafe.SliceData.
type SliceHeader struct {
	Data     uintptr
	Len, Cap int
}

// StringHeader is the representation of a string.
//
// Deprecated: Use unsafe.String or unsafe.StringData.
type StringHeader struct {
	Data uintptr
	Len  int
}
