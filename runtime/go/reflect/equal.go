package reflect

import (
	"internal/phitype"
	"unsafe"
)

// IsZero reports whether v is the zero value of its type.
func (v Value) IsZero() bool {
	v.mustBe(validKinds, "IsZero")
	switch kind := v.Kind(); {
	case v.typ.Has(phitype.PlainMemory) && v.typ.Size <= unsafe.Sizeof(zeros):
		return equalMemory(v.address(), unsafe.Pointer(&zeros), v.typ.Size)
	case kind == Array || kind == Struct:
		for i := range v.parts() {
			if !v.isBlank(i) && !v.part(i).IsZero() {
				return false
			}
		}
		return true
	case kind == String:
		return v.Len() == 0
	case floatKinds.has(kind):
		return v.Float() == 0
	case complexKinds.has(kind):
		return v.Complex() == 0
	}
	return v.IsNil()
}

// parts returns the number of fields of a struct, or of elements of an array or a slice.
func (v Value) parts() int {
	if v.Kind() == Struct {
		return v.NumField()
	}
	return v.Len()
}

func (v Value) part(i int) Value {
	if v.Kind() == Struct {
		return v.Field(i)
	}
	return v.Index(i)
}

func (v Value) isBlank(i int) bool { return v.Kind() == Struct && v.typ.Fields.All()[i].Name == "_" }

// Comparable reports whether comparing v cannot panic.
func (v Value) Comparable() bool {
	switch v.Kind() {
	case Invalid:
		return false
	case Interface:
		return v.IsNil() || v.Elem().Comparable()
	case Array, Struct:
		for i := range v.parts() {
			if !v.part(i).Comparable() {
				return false
			}
		}
	}
	return v.typ.Has(phitype.Comparable)
}

// Equal reports whether v and u have the same type and are equal. It panics where == would.
func (v Value) Equal(u Value) bool {
	if v.Kind() == Interface {
		v = v.Elem()
	}
	if u.Kind() == Interface {
		u = u.Elem()
	}
	if v.typ != u.typ || !v.IsValid() {
		return v.typ == u.typ
	}
	if v.Kind() == Array || v.Kind() == Struct {
		for i := range v.parts() {
			if !v.part(i).Equal(u.part(i)) {
				return false
			}
		}
	}
	if !v.typ.Has(phitype.Comparable) {
		panic("reflect.Value.Equal: values of type " + v.typ.String + " are not comparable")
	}
	return v.Kind() == Array || v.Kind() == Struct || equalScalars(v, u)
}

func equalScalars(a, b Value) bool {
	switch {
	case a.Kind() == String:
		return a.String() == b.String()
	case a.CanFloat():
		return a.Float() == b.Float()
	case a.CanComplex():
		return a.Complex() == b.Complex()
	case a.typ.Has(phitype.Direct):
		return a.word() == b.word()
	}
	return equalMemory(a.data, b.data, a.typ.Size)
}

// DeepEqual is ==, extended to slices and maps, and following pointers. Funcs must both be nil.
func DeepEqual(x, y any) bool {
	var c comparison
	return c.equal(ValueOf(x), ValueOf(y))
}

// A comparison assumes that references which it has begun to compare are equal, so cycles end.
type comparison struct {
	followed int
	begun    map[references]struct{}
}

type references struct {
	t      *descriptor
	a, b   unsafe.Pointer
	length int
}

// Most values are small trees, for which keeping records would cost more than comparing.
const referencesFollowedFreely = 100

func (c *comparison) equal(a, b Value) bool {
	if a.typ != b.typ || !a.IsValid() {
		return a.typ == b.typ
	}
	switch a.Kind() {
	case Interface:
		return c.equal(a.Elem(), b.Elem())
	case Array, Struct:
		return c.equalParts(a, b)
	case Func:
		return a.IsNil() && b.IsNil()
	case Pointer, Slice, Map:
		return c.equalReferences(a, b)
	}
	return equalScalars(a, b)
}

func (c *comparison) equalParts(a, b Value) bool {
	if element := a.typ.Element; element != nil && (integerKinds | 1<<Bool).has(kindOf(element)) {
		left, _ := a.extent()
		right, _ := b.extent()
		return equalMemory(left.Data, right.Data, uintptr(left.Len)*element.Size)
	}
	for i := range a.parts() {
		if !c.equal(a.part(i), b.part(i)) {
			return false
		}
	}
	return true
}

func (c *comparison) equalReferences(a, b Value) bool {
	pair := references{t: a.typ, a: a.word(), b: b.word()}
	if a.Kind() != Pointer {
		if pair.length = a.Len(); pair.length != b.Len() {
			return false
		}
	}
	switch {
	case pair.a == pair.b || pair.a == nil || pair.b == nil:
		return pair.a == pair.b
	case c.hasBegun(pair):
		return true
	case a.Kind() == Pointer:
		return c.equal(a.Elem(), b.Elem())
	case a.Kind() == Slice:
		return c.equalParts(a, b)
	}
	for entries := a.MapRange(); entries.Next(); {
		if !c.equal(entries.element, b.MapIndex(entries.key)) {
			return false
		}
	}
	return true
}

func (c *comparison) hasBegun(pair references) bool {
	if c.followed++; c.followed <= referencesFollowedFreely {
		return false
	}
	if c.begun == nil {
		c.begun = map[references]struct{}{}
	}
	_, begun := c.begun[pair]
	c.begun[pair] = struct{}{}
	return begun
}
