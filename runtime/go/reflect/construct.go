package reflect

// Types made at run time. Identity is equality of descriptors, so each new one is first looked
// for among those that the compiler emitted and those made before.

import (
	"internal/phitext"
	"internal/phitype"
	"sync"
	"unsafe"
)

// unnamed holds every unnamed type by its string form. It also keeps the new ones alive.
var unnamed map[string][]*descriptor

var unnamedLock sync.Mutex

// intern returns the type with the structure of t. If that is new, it lays t out and records it.
func intern(t descriptor, layOut func(*descriptor)) *descriptor {
	if known := lookUp(&t, false); known != nil {
		return known
	}
	// This may make other types, so the lock is not held. Another goroutine may get there first.
	layOut(&t)
	return lookUp(&t, true)
}

func lookUp(t *descriptor, adds bool) *descriptor {
	unnamedLock.Lock()
	defer unnamedLock.Unlock()
	if unnamed == nil {
		unnamed = map[string][]*descriptor{}
		for _, compiled := range unsafe.Slice(compiledTypes()) {
			if compiled.Name == "" {
				unnamed[compiled.String] = append(unnamed[compiled.String], compiled)
			}
		}
	}
	for _, known := range unnamed[t.String] {
		if sameStructure(known, t, true) {
			return known
		}
	}
	if !adds {
		return nil
	}
	unnamed[t.String] = append(unnamed[t.String], t)
	return t
}

// like lays a type out as the type Model is.
func like[Model any](t *descriptor) {
	model := describe[Model]()
	t.Size, t.Shape, t.Align, t.Flags = model.Size, model.Shape, model.Align, t.Flags|model.Flags
}

// PointerTo returns the type *t.
func PointerTo(t Type) Type { return asType(pointerTo(t.describe())) }

// PtrTo is the old name of PointerTo.
//
// Deprecated: Use PointerTo.
func PtrTo(t Type) Type { return PointerTo(t) }

func pointerTo(t *descriptor) *descriptor {
	if t.PointerTo == nil {
		t.PointerTo = intern(descriptor{Kind: phitype.Pointer, String: "*" + t.String, Element: t}, like[*byte])
	}
	return t.PointerTo
}

// SliceOf returns the type []t.
func SliceOf(t Type) Type { return asType(sliceOf(t.describe())) }

func sliceOf(t *descriptor) *descriptor {
	return intern(descriptor{Kind: phitype.Slice, String: "[]" + t.String, Element: t}, like[[]byte])
}

// MapOf returns the type map[key]elem.
func MapOf(key, elem Type) Type {
	if !key.Comparable() {
		panic("reflect.MapOf: invalid key type " + key.String())
	}
	text := "map[" + key.String() + "]" + elem.String()
	return asType(intern(descriptor{Kind: phitype.Map, String: text, Key: key.describe(), Element: elem.describe()}, like[map[int]int]))
}

// ChanOf returns the type of channels that carry t in the given direction.
func ChanOf(dir ChanDir, t Type) Type {
	if t.Size() >= 1<<16 {
		panic("reflect.ChanOf: element size too large")
	}
	if dir < RecvDir || dir > BothDir {
		panic("reflect.ChanOf: invalid dir")
	}
	element := t.String()
	if dir == BothDir && element[0] == '<' {
		element = "(" + element + ")"
	}
	return asType(intern(descriptor{Kind: phitype.Chan, String: dir.String() + " " + element, Element: t.describe(), Length: int(dir)}, like[chan int]))
}

// FuncOf returns the type of functions with the given parameters and results.
func FuncOf(in, out []Type, variadic bool) Type {
	if variadic && (len(in) == 0 || in[len(in)-1].Kind() != Slice) {
		panic("reflect.FuncOf: last arg of variadic func must be slice")
	}
	if len(in)+len(out) > 128 {
		panic("reflect.FuncOf: too many arguments")
	}
	var signature []*descriptor
	for _, t := range append(in[:len(in):len(in)], out...) {
		signature = append(signature, t.describe())
	}
	return asType(funcOf(signature, len(in), variadic))
}

func funcOf(signature []*descriptor, inputs int, variadic bool) *descriptor {
	t := descriptor{Kind: phitype.Func, Length: inputs, Signature: listOf(signature)}
	names := make([]string, len(signature))
	for i, part := range signature {
		names[i] = part.String
	}
	if variadic {
		t.Flags, names[inputs-1] = phitype.Variadic, "..."+signature[inputs-1].Element.String
	}
	t.String = "func(" + phitext.Join(names[:inputs], ", ") + ")"
	if outputs := names[inputs:]; len(outputs) == 1 {
		t.String += " " + outputs[0]
	} else if len(outputs) > 1 {
		t.String += " (" + phitext.Join(outputs, ", ") + ")"
	}
	return intern(t, func(t *descriptor) {
		like[func()](t)
		t.Convention = conventionFor(t)
	})
}

func listOf[T any](elements []T) phitype.List[T] {
	return phitype.List[T]{Data: unsafe.SliceData(elements), Len: len(elements)}
}

// ArrayOf returns the type [length]elem.
func ArrayOf(length int, elem Type) Type {
	element := elem.describe()
	if length < 0 {
		panic("reflect: negative length passed to ArrayOf")
	}
	if element.Size > 0 && uintptr(length) > ^uintptr(0)/element.Size {
		panic("reflect.ArrayOf: array size would exceed virtual address space")
	}
	text := phitext.Format("[%d]%s", length, element.String)
	return asType(intern(descriptor{Kind: phitype.Array, String: text, Element: element, Length: length}, func(t *descriptor) {
		t.Size, t.Align, t.Flags = uintptr(length)*element.Size, element.Align, element.Flags&comparisonFlags
		t.Shape = &phitype.Shape{Size: t.Size}
		if t.Size > 0 {
			t.Shape.Stride, t.Shape.PointerMap = element.Shape.Stride, element.Shape.PointerMap
		}
		if length == 1 {
			t.Flags |= element.Flags & phitype.Direct
		}
	}))
}

const comparisonFlags = phitype.Comparable | phitype.PlainMemory
