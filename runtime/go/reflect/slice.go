package reflect

import (
	"internal/phitype"
	"unsafe"
)

func (v Value) header() *phitype.Header { return (*phitype.Header)(v.data) }

func sliceValue(t *descriptor, header phitype.Header, more flag) Value {
	return at(t, unsafe.Pointer(&header), more)
}

// extent describes the elements of an array, a slice or a string.
func (v Value) extent() (header phitype.Header, element *descriptor) {
	switch v.Kind() {
	case Array:
		return phitype.Header{Data: v.data, Len: v.typ.Length, Cap: v.typ.Length}, v.typ.Element
	case String:
		length := len(v.String())
		return phitype.Header{Data: v.word(), Len: length, Cap: length}, describe[byte]()
	}
	return *v.header(), v.typ.Element
}

func offset(start unsafe.Pointer, element *descriptor, index int) unsafe.Pointer {
	return unsafe.Add(start, uintptr(index)*element.Size)
}

// MakeSlice is the built-in make, for a slice type.
func MakeSlice(typ Type, len, cap int) Value {
	switch {
	case typ.Kind() != Slice:
		panic("reflect.MakeSlice of non-slice type")
	case len < 0:
		panic("reflect.MakeSlice: negative len")
	case cap < 0:
		panic("reflect.MakeSlice: negative cap")
	case len > cap:
		panic("reflect.MakeSlice: len > cap")
	}
	t := typ.describe()
	return sliceValue(t, phitype.Header{Data: makeSlice(t.Element.Shape, len, cap), Len: len, Cap: cap}, 0)
}

// SliceAt is unsafe.Slice for elements of the given type.
func SliceAt(typ Type, p unsafe.Pointer, n int) Value {
	_ = unsafe.Slice((*byte)(p), n) // for its checks
	return sliceValue(sliceOf(typ.describe()), phitype.Header{Data: p, Len: n, Cap: n}, 0)
}

// Len is the built-in len.
func (v Value) Len() int {
	switch v.Kind() {
	case Slice, String:
		return (*StringHeader)(v.data).Len
	case Map:
		return len(*(*map[int]int)(v.address()))
	case Chan:
		return len(*(*chan int)(v.address()))
	}
	return v.arrayLength("Len")
}

// Cap is the built-in cap.
func (v Value) Cap() int {
	switch v.Kind() {
	case Slice:
		return v.header().Cap
	case Chan:
		return cap(*(*chan int)(v.address()))
	}
	return v.arrayLength("Cap")
}

func (v Value) arrayLength(method string) int {
	v.mustBe(1<<Array|1<<Pointer, method)
	if v.Kind() == Array {
		return v.typ.Length
	}
	if kindOf(v.typ.Element) != Array {
		panic("reflect: call of reflect.Value." + method + " on ptr to non-array Value")
	}
	return v.typ.Element.Length
}

// Index returns v[i], for an array, a slice or a string.
func (v Value) Index(i int) Value {
	v.mustBe(1<<Array|1<<Slice|1<<String, "Index")
	header, element := v.extent()
	if uint(i) >= uint(header.Len) {
		panic("reflect: " + v.Kind().String() + " index out of range")
	}
	access := v.inherited()
	if v.Kind() == Slice || v.Kind() == Array && v.CanAddr() {
		access |= addressable
	}
	return at(element, offset(header.Data, element, i), access)
}

// Slice returns v[i:j].
func (v Value) Slice(i, j int) Value {
	if v.Kind() != String {
		v.mustBe(1<<Array|1<<Slice, "Slice")
		return v.slice("Slice", i, j, v.Cap())
	}
	if i < 0 || j < i || j > v.Len() {
		panic("reflect.Value.Slice: string slice index out of bounds")
	}
	part := v.String()[i:j]
	return at(v.typ, unsafe.Pointer(&part), v.inherited())
}

// Slice3 returns v[i:j:k].
func (v Value) Slice3(i, j, k int) Value {
	v.mustBe(1<<Array|1<<Slice, "Slice3")
	return v.slice("Slice3", i, j, k)
}

func (v Value) slice(method string, low, high, limit int) Value {
	t := v.typ
	if v.Kind() == Array {
		if !v.CanAddr() {
			panic("reflect.Value." + method + ": slice of unaddressable array")
		}
		t = sliceOf(t.Element)
	}
	header, element := v.extent()
	if low < 0 || high < low || limit < high || limit > header.Cap {
		panic("reflect.Value." + method + ": slice index out of bounds")
	}
	// An empty result must not point just past the array, into the next object.
	if low < limit {
		header.Data = offset(header.Data, element, low)
	}
	header.Len, header.Cap = high-low, limit-low
	return sliceValue(t, header, v.inherited())
}

// SetLen sets the length of a slice.
func (v Value) SetLen(n int) {
	v.mustBeSettable(1<<Slice, "SetLen")
	if n < 0 || n > v.Cap() {
		panic("reflect: slice length out of range in SetLen")
	}
	v.header().Len = n
}

// SetCap lowers the capacity of a slice.
func (v Value) SetCap(n int) {
	v.mustBeSettable(1<<Slice, "SetCap")
	if n < v.Len() || n > v.Cap() {
		panic("reflect: slice capacity out of range in SetCap")
	}
	v.header().Cap = n
}

// Bytes returns a slice of bytes, or a slice of an array variable of bytes.
func (v Value) Bytes() []byte {
	v.mustBe(1<<Array|1<<Slice, "Bytes")
	switch {
	case kindOf(v.typ.Element) != Uint8:
		panic("reflect.Value.Bytes of non-byte " + v.Kind().String())
	case v.Kind() == Slice:
		return *(*[]byte)(v.data)
	case !v.CanAddr():
		panic("reflect.Value.Bytes of unaddressable byte array")
	}
	return unsafe.Slice((*byte)(v.data), v.typ.Length)
}

// SetBytes assigns x to a slice of bytes.
func (v Value) SetBytes(x []byte) {
	v.mustBeSettable(1<<Slice, "SetBytes")
	if kindOf(v.typ.Element) != Uint8 {
		panic("reflect.Value.SetBytes of non-byte slice")
	}
	*(*[]byte)(v.data) = x
}

// Grow makes room in a slice for n more elements.
func (v Value) Grow(n int) {
	v.mustBeSettable(1<<Slice, "Grow")
	v.grow(n)
}

func (v Value) grow(n int) {
	switch header := v.header(); {
	case n < 0:
		panic("reflect.Value.Grow: negative len")
	case header.Len+n < 0:
		panic("reflect.Value.Grow: slice overflow")
	case header.Len+n > header.Cap:
		element, kept := v.typ.Element, header.Cap
		header.Data, header.Cap = growSlice(element.Shape, header.Data, kept, kept, header.Len+n-kept)
		zeroMemory(offset(header.Data, element, kept), uintptr(header.Cap-kept)*element.Size)
	}
}

// extended returns the slice v with n more elements.
func (v Value) extended(n int, operation string) Value {
	v.mustBeOpen(operation)
	longer := sliceValue(v.typ, *v.header(), 0)
	longer.grow(n)
	longer.header().Len += n
	return longer
}

// Append is the built-in append.
func Append(s Value, x ...Value) Value {
	s.mustBe(1<<Slice, "Append")
	longer := s.extended(len(x), "Append")
	for i, element := range x {
		longer.Index(s.Len() + i).Set(element)
	}
	return longer
}

// AppendSlice is append(s, t...).
func AppendSlice(s, t Value) Value {
	s.mustBe(1<<Slice, "AppendSlice")
	t.mustBe(1<<Slice, "AppendSlice")
	mustMatch("reflect.AppendSlice", s.typ.Element, t.typ.Element)
	longer := s.extended(t.Len(), "AppendSlice")
	Copy(longer.Slice(s.Len(), longer.Len()), t)
	return longer
}

// Copy is the built-in copy, which here takes arrays too.
func Copy(dst, src Value) int {
	sources := kindSet(1<<Array | 1<<Slice)
	if !sources.has(dst.Kind()) {
		panic(&ValueError{"reflect.Copy", dst.Kind()})
	}
	if dst.Kind() == Array {
		dst.mustBeSettable(validKinds, "Copy")
	}
	dst.mustBeOpen("Copy")
	if kindOf(dst.typ.Element) == Uint8 {
		sources |= 1 << String
	}
	if !sources.has(src.Kind()) {
		panic(&ValueError{"reflect.Copy", src.Kind()})
	}
	src.mustBeOpen("Copy")
	if src.Kind() != String {
		mustMatch("reflect.Copy", dst.typ.Element, src.typ.Element)
	}
	to, element := dst.extent()
	from, _ := src.extent()
	count := min(to.Len, from.Len)
	phitype.Move(to.Data, from.Data, uintptr(count)*element.Size)
	return count
}

func mustMatch(operation string, a, b *descriptor) {
	if a != b {
		panic(operation + ": " + a.String + " != " + b.String)
	}
}

// Clear is the built-in clear.
func (v Value) Clear() {
	v.mustBe(1<<Slice|1<<Map, "Clear")
	if v.Kind() == Map {
		mapClear(v.word())
	} else {
		zeroMemory(v.word(), uintptr(v.Len())*v.typ.Element.Size)
	}
}

// Swapper returns a function that swaps two elements of slice.
func Swapper(slice any) func(i, j int) {
	v := ValueOf(slice)
	if v.Kind() != Slice {
		panic(&ValueError{"Swapper", v.Kind()})
	}
	return phitype.Swapper(v.typ.Element, *v.header())
}
