package reflect

// Spec, "Type identity", "Assignability" and "Conversions".

import "internal/phitype"

func (t *rtype) Implements(u Type) bool {
	wanted := argumentOf("Implements", u)
	if kindOf(wanted) != Interface {
		panic("reflect: non-interface type passed to Type.Implements")
	}
	return t.d.Implements(wanted)
}

func (t *rtype) AssignableTo(u Type) bool {
	to := argumentOf("AssignableTo", u)
	return assignableAsIs(&t.d, to) || implements(&t.d, to)
}

func (t *rtype) ConvertibleTo(u Type) bool {
	return classify(&t.d, argumentOf("ConvertibleTo", u)) != impossible
}

func argumentOf(method string, t Type) *descriptor {
	if t == nil {
		panic("reflect: nil type passed to Type." + method)
	}
	return t.describe()
}

func implements(t, wanted *descriptor) bool {
	return kindOf(wanted) == Interface && t.Implements(wanted)
}

// assignableAsIs reports whether an assignment is allowed and changes no bit.
func assignableAsIs(from, to *descriptor) bool {
	if from == to {
		return true
	}
	if from.Name != "" && to.Name != "" || from.Kind != to.Kind {
		return false
	}
	narrowsChannel := kindOf(from) == Chan && ChanDir(from.Length) == BothDir && from.Element == to.Element
	return narrowsChannel || sameStructure(from, to, true)
}

// sameStructure reports whether the underlying types are identical, or would be without tags.
func sameStructure(a, b *descriptor, tags bool) bool {
	// The runtime keeps notes of its own in the Length of a map.
	lengthsDiffer := a.Length != b.Length && kindOf(a) != Map
	if a.Kind != b.Kind || lengthsDiffer || a.Has(phitype.Variadic) != b.Has(phitype.Variadic) {
		return false
	}
	same := func(a, b *descriptor) bool {
		return a == b || !tags && a.Name == "" && b.Name == "" && sameStructure(a, b, false)
	}
	switch kindOf(a) {
	case Func:
		return pairwise(a.Signature, b.Signature, same)
	case Struct:
		return pairwise(a.Fields, b.Fields, func(a, b phitype.Field) bool {
			return a.Name == b.Name && a.Package == b.Package && a.Embedded == b.Embedded && same(a.Type, b.Type) && (!tags || a.Tag == b.Tag)
		})
	case Interface:
		return a.Methods.Len == b.Methods.Len && a.Implements(b)
	}
	return same(a.Element, b.Element) && same(a.Key, b.Key)
}

func pairwise[T any](a, b phitype.List[T], same func(a, b T) bool) bool {
	if a.Len != b.Len {
		return false
	}
	for i, element := range a.All() {
		if !same(element, b.All()[i]) {
			return false
		}
	}
	return true
}

type conversion int

const (
	impossible conversion = iota
	relabel
	betweenReals
	betweenComplexes
	runeToString
	stringToSlice
	sliceToString
	sliceToArray
	sliceToArrayPointer
	toInterface
)

func classify(from, to *descriptor) conversion {
	source, target := kindOf(from), kindOf(to)
	switch {
	case sameStructure(from, to, false) || assignableAsIs(from, to):
		return relabel
	case source == Pointer && target == Pointer && from.Name == "" && to.Name == "" && sameStructure(from.Element, to.Element, false):
		return relabel
	case realKinds.has(source) && realKinds.has(target):
		return betweenReals
	case complexKinds.has(source) && complexKinds.has(target):
		return betweenComplexes
	case integerKinds.has(source) && target == String:
		return runeToString
	case source == String && holdsText(to):
		return stringToSlice
	case holdsText(from) && target == String:
		return sliceToString
	case source == Slice && target == Array && from.Element == to.Element:
		return sliceToArray
	case source == Slice && target == Pointer && kindOf(to.Element) == Array && from.Element == to.Element.Element:
		return sliceToArrayPointer
	case implements(from, to):
		return toInterface
	}
	return impossible
}

func holdsText(t *descriptor) bool {
	return kindOf(t) == Slice && (t.Element == describe[byte]() || t.Element == describe[rune]())
}
