package reflect

// Where a call's arguments and results go. The compiler says so in each func type's descriptor.

import (
	"internal/phitype"
	"unsafe"
)

// A frame begins as abi::Registers does.
type frame struct {
	integers, floats [8]uintptr
	stack            *uintptr
	stackWords       int
	overflow         *uintptr
}

func (f *frame) at(p phitype.Piece) unsafe.Pointer {
	start := [...]*uintptr{&f.integers[0], &f.floats[0], f.stack, f.overflow}[p.Area]
	return unsafe.Add(unsafe.Pointer(start), 8*uintptr(p.Index))
}

// wordsIn counts the words that a call of type t has in an area.
func wordsIn(area uint8, t *descriptor) (count int) {
	for _, p := range t.Convention.All() {
		if p.Area == area {
			count++
		}
	}
	return count
}

// conventionFor gives the convention of a func type that is made at run time. If its values can
// be converted to a compiled type, the two must agree. If not, compiled code neither makes nor
// calls one, so any convention will do: everything is passed by its address.
func conventionFor(t *descriptor) phitype.List[phitype.Piece] {
	for _, compiled := range unsafe.Slice(compiledTypes()) {
		if sameStructure(compiled, t, false) {
			return compiled.Convention
		}
	}
	pieces := make([]phitype.Piece, t.Signature.Len)
	for i := range pieces {
		pieces[i] = phitype.Piece{Value: uint32(i), Index: uint32(i), Role: phitype.ArgumentAddress, Area: phitype.OnStack}
		if i >= t.Length {
			pieces[i].Value, pieces[i].Role = uint32(i-t.Length), phitype.ResultAddress
		}
	}
	return listOf(pieces)
}
