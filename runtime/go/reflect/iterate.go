package reflect

import "iter"

func each[T any](count int, item func(int) T) iter.Seq[T] {
	return func(yield func(T) bool) {
		for i := 0; i < count && yield(item(i)); i++ {
		}
	}
}

func eachPair[K, V any](count int, key func(int) K, value func(int) V) iter.Seq2[K, V] {
	return func(yield func(K, V) bool) {
		for i := 0; i < count && yield(key(i), value(i)); i++ {
		}
	}
}

func (t *rtype) CanSeq() bool  { return (integerKinds | 1<<Chan).has(t.Kind()) || t.yields(1) }
func (t *rtype) CanSeq2() bool { return t.yields(2) }

// yields reports whether t is a collection, or an iterator with the given number of variables.
func (t *rtype) yields(variables int) bool {
	switch t.Kind() {
	case Array, Slice, String, Map:
		return true
	case Pointer:
		return kindOf(t.d.Element) == Array
	case Func:
		if t.d.Length != 1 || len(results(&t.d)) != 0 {
			return false
		}
		yield := parameters(&t.d)[0]
		return kindOf(yield) == Func && yield.Length == variables && len(results(yield)) == 1 && results(yield)[0] == describe[bool]()
	}
	return false
}

// Seq yields what "for x := range v" does.
func (v Value) Seq() iter.Seq[Value] {
	if !v.typeOf(validKinds, "Type").CanSeq() {
		panic("reflect: " + v.typ.String + " cannot produce iter.Seq[Value]")
	}
	return func(yield func(Value) bool) {
		switch {
		case v.CanInt():
			for i := int64(0); i < v.Int() && yield(ValueOf(i).converted(v.typ)); i++ {
			}
		case v.CanUint():
			for i := uint64(0); i < v.Uint() && yield(ValueOf(i).converted(v.typ)); i++ {
			}
		case v.Kind() == Chan:
			for x, ok := v.Recv(); ok && yield(x); x, ok = v.Recv() {
			}
		case v.Kind() == Pointer:
			each(v.Len(), intValue)(yield)
		default:
			v.iterate(func(key, _ Value) bool { return yield(key) })
		}
	}
}

// Seq2 yields what "for x, y := range v" does.
func (v Value) Seq2() iter.Seq2[Value, Value] {
	if !v.typeOf(validKinds, "Type").CanSeq2() {
		panic("reflect: " + v.typ.String + " cannot produce iter.Seq2[Value, Value]")
	}
	return v.iterate
}

func intValue(i int) Value { return ValueOf(i) }

func (v Value) iterate(yield func(Value, Value) bool) {
	switch v.Kind() {
	case Func:
		v.Call([]Value{MakeFunc(asType(parameters(v.typ)[0]), func(variables []Value) []Value {
			return []Value{ValueOf(yield(variables[0], variables[len(variables)-1]))}
		})})
	case Map:
		for entries := v.MapRange(); entries.Next() && yield(entries.Key(), entries.Value()); {
		}
	case String:
		for i, r := range v.String() {
			if !yield(ValueOf(i), ValueOf(r)) {
				return
			}
		}
	default:
		eachPair(v.Len(), intValue, Indirect(v).Index)(yield)
	}
}
