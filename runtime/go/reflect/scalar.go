package reflect

import "internal/phitype"

// Each of these reports whether the method of the same name without "Can" would succeed.

func (v Value) CanInt() bool     { return signedKinds.has(v.Kind()) }
func (v Value) CanUint() bool    { return unsignedKinds.has(v.Kind()) }
func (v Value) CanFloat() bool   { return floatKinds.has(v.Kind()) }
func (v Value) CanComplex() bool { return complexKinds.has(v.Kind()) }

// Bool returns the value of a boolean.
func (v Value) Bool() bool {
	v.mustBe(1<<Bool, "Bool")
	return *(*bool)(v.data)
}

// Int returns the value of a signed integer.
func (v Value) Int() int64 {
	switch v.Kind() {
	case Int, Int64:
		return *(*int64)(v.data)
	case Int32:
		return int64(*(*int32)(v.data))
	case Int16:
		return int64(*(*int16)(v.data))
	case Int8:
		return int64(*(*int8)(v.data))
	}
	panic(v.wrongKind("Int"))
}

// Uint returns the value of an unsigned integer.
func (v Value) Uint() uint64 {
	switch v.Kind() {
	case Uint, Uint64, Uintptr:
		return *(*uint64)(v.data)
	case Uint32:
		return uint64(*(*uint32)(v.data))
	case Uint16:
		return uint64(*(*uint16)(v.data))
	case Uint8:
		return uint64(*(*uint8)(v.data))
	}
	panic(v.wrongKind("Uint"))
}

// Float returns the value of a float.
func (v Value) Float() float64 {
	if v.Kind() == Float32 {
		return float64(*(*float32)(v.data))
	}
	v.mustBe(floatKinds, "Float")
	return *(*float64)(v.data)
}

// Complex returns the value of a complex number.
func (v Value) Complex() complex128 {
	if v.Kind() == Complex64 {
		return complex128(*(*complex64)(v.data))
	}
	v.mustBe(complexKinds, "Complex")
	return *(*complex128)(v.data)
}

// String returns the value of a string, and "<T Value>" for any other type T.
func (v Value) String() string {
	switch v.Kind() {
	case String:
		return *(*string)(v.data)
	case Invalid:
		return "<invalid Value>"
	}
	return "<" + v.typ.String + " Value>"
}

// SetBool assigns x to a boolean.
func (v Value) SetBool(x bool) {
	v.mustBeSettable(1<<Bool, "SetBool")
	*(*bool)(v.data) = x
}

// SetInt assigns x to a signed integer, truncating it.
func (v Value) SetInt(x int64) {
	v.mustBeSettable(signedKinds, "SetInt")
	phitype.StoreInteger(v.data, v.typ.Size, uint64(x))
}

// SetUint assigns x to an unsigned integer, truncating it.
func (v Value) SetUint(x uint64) {
	v.mustBeSettable(unsignedKinds, "SetUint")
	phitype.StoreInteger(v.data, v.typ.Size, x)
}

// SetFloat assigns x to a float, rounding it.
func (v Value) SetFloat(x float64) {
	v.mustBeSettable(floatKinds, "SetFloat")
	if v.Kind() == Float32 {
		*(*float32)(v.data) = float32(x)
	} else {
		*(*float64)(v.data) = x
	}
}

// SetComplex assigns x to a complex number, rounding it.
func (v Value) SetComplex(x complex128) {
	v.mustBeSettable(complexKinds, "SetComplex")
	if v.Kind() == Complex64 {
		*(*complex64)(v.data) = complex64(x)
	} else {
		*(*complex128)(v.data) = x
	}
}

// SetString assigns x to a string.
func (v Value) SetString(x string) {
	v.mustBeSettable(1<<String, "SetString")
	*(*string)(v.data) = x
}

// OverflowInt reports whether x does not fit v's type.
func (v Value) OverflowInt(x int64) bool { return v.typeOf(signedKinds, "OverflowInt").OverflowInt(x) }

// OverflowUint reports whether x does not fit v's type.
func (v Value) OverflowUint(x uint64) bool {
	return v.typeOf(unsignedKinds, "OverflowUint").OverflowUint(x)
}

// OverflowFloat reports whether x does not fit v's type.
func (v Value) OverflowFloat(x float64) bool {
	return v.typeOf(floatKinds, "OverflowFloat").OverflowFloat(x)
}

// OverflowComplex reports whether x does not fit v's type.
func (v Value) OverflowComplex(x complex128) bool {
	return v.typeOf(complexKinds, "OverflowComplex").OverflowComplex(x)
}

func (v Value) typeOf(kinds kindSet, method string) *rtype {
	v.mustBe(kinds, method)
	return asRtype(v.typ)
}
