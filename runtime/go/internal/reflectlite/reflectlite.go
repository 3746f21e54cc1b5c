// Package reflectlite is the little of reflect that the standard packages sort, context and errors use.
package reflectlite

import "internal/phitype"

// A Type is a dynamic type.
type Type struct{ descriptor *phitype.Type }

// TypeOf returns the dynamic type of x.
func TypeOf(x any) Type { return Type{phitype.Of(x)} }

func (t Type) String() string { return t.descriptor.String }

// Comparable reports whether values of the type support ==.
func (t Type) Comparable() bool { return t.descriptor.Has(phitype.Comparable) }

// The kinds that errors asks about.
const (
	Interface = phitype.Interface
	Ptr       = phitype.Pointer
)

func (t Type) Kind() phitype.Kind          { return t.descriptor.Kind }
func (t Type) Elem() Type                  { return Type{t.descriptor.Element} }
func (t Type) Implements(wanted Type) bool { return t.descriptor.Implements(wanted.descriptor) }

// AssignableTo is for a type with methods, and so with a name.
func (t Type) AssignableTo(wanted Type) bool {
	return t == wanted || wanted.Kind() == Interface && t.Implements(wanted)
}

// A Variable is what a pointer points to.
type Variable struct{ pointer phitype.Words }

func (v Value) Type() Type     { return Type{v.words.Type} }
func (v Value) IsNil() bool    { return v.words.Data == nil }
func (v Value) Elem() Variable { return Variable{v.words} }

func (v Variable) Set(x Value) { phitype.Store(v.pointer.Type.Element, v.pointer.Data, x.words) }

// A Value is a value of any type.
type Value struct{ words phitype.Words }

// ValueOf returns the value in x.
func ValueOf(x any) Value { return Value{phitype.Open(x)} }

// Len returns the length of the slice.
func (v Value) Len() int { return v.header("reflect.Value.Len").Len }

// Swapper returns a function that swaps two elements of slice.
func Swapper(slice any) func(i, j int) {
	header := ValueOf(slice).header("Swapper")
	return phitype.Swapper(phitype.Of(slice).Element, header)
}

func (v Value) header(operation string) phitype.Header {
	switch t := v.words.Type; {
	case t == nil:
		panic(&ValueError{operation, "zero"})
	case t.Kind != phitype.Slice:
		panic(&ValueError{operation, t.Kind.Name()})
	}
	return *(*phitype.Header)(v.words.Data)
}

// A ValueError reports a value that is not a slice.
type ValueError struct{ operation, kind string }

func (e *ValueError) Error() string {
	return "reflect: call of " + e.operation + " on " + e.kind + " Value"
}
