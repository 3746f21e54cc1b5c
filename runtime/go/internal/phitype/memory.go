package phitype

import "unsafe"

// A Header is the representation of a slice.
type Header struct {
	Data     unsafe.Pointer
	Len, Cap int
}

// Move copies size bytes, which may overlap and may hold pointers.
//
//phiscope:runtime rt_memmove
//go:noescape
func Move(to, from unsafe.Pointer, size uintptr)

//phiscope:runtime rt_assert_itab
func itab(wanted, dynamic *Type) unsafe.Pointer

// Store assigns x to the variable of type t at the given address. The type must be that of x,
// one with the same structure, or an interface that x implements.
func Store(t *Type, address unsafe.Pointer, x Words) {
	switch {
	case t.Kind == Interface:
		if t.Methods.Len > 0 && x.Type != nil {
			x.Type = (*Type)(itab(t, x.Type))
		}
		*(*Words)(address) = x
	case t.Has(Direct):
		*(*unsafe.Pointer)(address) = x.Data
	default:
		Move(address, x.Data, t.Size)
	}
}

// StoreInteger stores the low bytes of x in the integer variable of the given size.
func StoreInteger(address unsafe.Pointer, size uintptr, x uint64) {
	switch size {
	case 1:
		*(*uint8)(address) = uint8(x)
	case 2:
		*(*uint16)(address) = uint16(x)
	case 4:
		*(*uint32)(address) = uint32(x)
	default:
		*(*uint64)(address) = x
	}
}

// Swapper returns a function that swaps two elements of a slice whose elements have type element.
// Pointers may move as plain words, because the collector has no write barrier.
func Swapper(element *Type, slice Header) func(i, j int) {
	switch size := int(element.Size); {
	case size == 8:
		return swapperOf[uint64](slice)
	case size == 16:
		return swapperOf[[2]uint64](slice)
	case size == 24:
		return swapperOf[[3]uint64](slice)
	case size%8 == 0:
		return swapperByUnits[uint64](slice, size/8)
	default:
		return swapperByUnits[byte](slice, size)
	}
}

func swapperOf[T any](slice Header) func(i, j int) {
	elements := unsafe.Slice((*T)(slice.Data), slice.Len)
	return func(i, j int) { elements[i], elements[j] = elements[j], elements[i] }
}

func swapperByUnits[Unit any](slice Header, count int) func(i, j int) {
	units := unsafe.Slice((*Unit)(slice.Data), slice.Len*count)
	return func(i, j int) {
		if uint(i) >= uint(slice.Len) || uint(j) >= uint(slice.Len) {
			panic("reflect: slice index out of range")
		}
		first, second := units[i*count:][:count], units[j*count:][:count]
		for k := range first {
			first[k], second[k] = second[k], first[k]
		}
	}
}
