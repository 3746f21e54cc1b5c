package reflect

import (
	"internal/phitext"
	"internal/phitype"
)

// CanConvert reports whether Convert would succeed.
func (v Value) CanConvert(t Type) bool {
	switch to := t.describe(); classify(v.Type().describe(), to) {
	case impossible:
		return false
	case sliceToArray:
		return v.Len() >= to.Length
	case sliceToArrayPointer:
		return v.Len() >= to.Element.Length
	}
	return true
}

// Convert returns v converted to type t, by Go's rules.
func (v Value) Convert(t Type) Value {
	v.mustBe(validKinds, "Convert")
	result := v.converted(t.describe())
	result.flag |= v.inherited()
	return result
}

func (v Value) converted(to *descriptor) Value {
	switch classify(v.typ, to) {
	case relabel:
		return v.snapshot().relabeled(to)
	case betweenReals:
		return v.convertReal(to)
	case betweenComplexes:
		result := variable(to)
		result.SetComplex(v.Complex())
		return result.frozen()
	case runeToString:
		code := v.convertReal(describe[uint64]()).Uint()
		return ValueOf(string(rune(min(code, 1<<30)))).relabeled(to)
	case stringToSlice:
		if to.Element.Size == 1 {
			return ValueOf([]byte(v.String())).relabeled(to)
		}
		return ValueOf([]rune(v.String())).relabeled(to)
	case sliceToString:
		if v.typ.Element.Size == 1 {
			return ValueOf(string(v.Bytes())).relabeled(to)
		}
		return ValueOf(string(*(*[]rune)(v.data))).relabeled(to)
	case sliceToArray:
		return copyOf(to, v.startOf(to, "array").Data)
	case sliceToArrayPointer:
		return Value{to, v.startOf(to.Element, "pointer to array").Data, flag(Pointer)}
	case toInterface:
		return v.inInterface(to)
	}
	panic("reflect.Value.Convert: value of type " + v.typ.String + " cannot be converted to type " + to.String)
}

func (v Value) convertReal(to *descriptor) Value {
	result := variable(to)
	switch {
	case v.CanInt():
		setReal(result, v.Int())
	case v.CanUint():
		setReal(result, v.Uint())
	default:
		setReal(result, v.Float())
	}
	return result.frozen()
}

func setReal[T int64 | uint64 | float64](v Value, x T) {
	switch {
	case v.CanInt():
		v.SetInt(int64(x))
	case v.CanUint():
		v.SetUint(uint64(x))
	default:
		v.SetFloat(float64(x))
	}
}

// startOf returns the slice v, having checked that it is as long as the array type.
func (v Value) startOf(array *descriptor, what string) *phitype.Header {
	if v.Len() < array.Length {
		panic(phitext.Format("reflect: cannot convert slice with length %d to %s with length %d", v.Len(), what, array.Length))
	}
	return v.header()
}

// relabeled gives v another type with the same representation.
func (v Value) relabeled(to *descriptor) Value { return Value{to, v.data, v.flag} }

// inInterface returns v as a value of an interface type that it implements.
func (v Value) inInterface(to *descriptor) Value {
	result := variable(to)
	phitype.Store(to, result.data, v.words())
	return result.frozen()
}

// as returns v as an assignment to type t would leave it.
func (v Value) as(t *descriptor, context string) Value {
	switch {
	case v.typ == t:
		return v
	case assignableAsIs(v.typ, t):
		return v.relabeled(t)
	case implements(v.typ, t):
		return v.inInterface(t)
	}
	panic(context + ": value of type " + v.typ.String + " is not assignable to type " + t.String)
}
