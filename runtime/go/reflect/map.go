package reflect

import "unsafe"

// MakeMap is the built-in make, for a map type.
func MakeMap(typ Type) Value { return MakeMapWithSize(typ, 0) }

// MakeMapWithSize is MakeMap with room for about n entries.
func MakeMapWithSize(typ Type, n int) Value {
	if typ.Kind() != Map {
		panic("reflect.MakeMapWithSize of non-map type")
	}
	return Value{typ.describe(), mapMake(typ.describe(), max(n, 0)), flag(Map)}
}

// MapIndex returns v[key], or the zero Value if the key is absent.
func (v Value) MapIndex(key Value) Value {
	v.mustBe(1<<Map, "MapIndex")
	access := v.inherited() | key.inherited()
	key = key.as(v.typ.Key, "reflect.Value.MapIndex")
	address := mapFind(v.typ, v.word(), key.address())
	if address == nil {
		return Value{}
	}
	element := copyOf(v.typ.Element, address)
	element.flag |= access
	return element
}

// SetMapIndex assigns elem to v[key], or deletes the key if elem is the zero Value.
func (v Value) SetMapIndex(key, elem Value) {
	v.mustBe(1<<Map, "SetMapIndex")
	v.mustBeOpen("SetMapIndex")
	key.mustBeOpen("SetMapIndex")
	key = key.as(v.typ.Key, "reflect.Value.SetMapIndex")
	if !elem.IsValid() {
		mapDelete(v.typ, v.word(), key.address())
		return
	}
	elem.mustBeOpen("SetMapIndex")
	elem = elem.as(v.typ.Element, "reflect.Value.SetMapIndex")
	elem.storeAt(mapAssign(v.typ, v.word(), key.address()))
}

// MapKeys returns the keys of a map, in no particular order.
func (v Value) MapKeys() []Value {
	v.mustBe(1<<Map, "MapKeys")
	keys := make([]Value, 0, v.Len())
	for entries := v.MapRange(); entries.Next(); {
		keys = append(keys, entries.Key())
	}
	return keys
}

// A MapIter steps through the entries of a map, as a range statement does.
type MapIter struct {
	m        Value
	stage    stage
	position mapIterator
	// Copies of the current entry, which stay valid when the map changes.
	key, element Value
}

type stage int

const (
	beforeFirst stage = iota
	atEntry
	exhausted
)

// MapRange returns an iterator that stands before the first entry of a map.
func (v Value) MapRange() *MapIter {
	v.mustBe(1<<Map, "MapRange")
	return &MapIter{m: v}
}

// Reset makes the iterator stand before the first entry of v, which may be the zero Value.
func (iter *MapIter) Reset(v Value) {
	v.mustBe(1<<Map|1<<Invalid, "Reset")
	if v.typ != iter.m.typ {
		*iter = MapIter{}
	}
	iter.m, iter.stage = v, beforeFirst
}

// Next moves to the next entry, and reports whether there is one.
func (iter *MapIter) Next() bool {
	switch {
	case !iter.m.IsValid():
		panic("MapIter.Next called on an iterator that does not have an associated map Value")
	case iter.stage == exhausted:
		panic("MapIter.Next called on exhausted iterator")
	case iter.stage == beforeFirst:
		mapIterate(&iter.position, iter.m.word())
	}
	if !mapNext(&iter.position) {
		iter.stage = exhausted
		return false
	}
	iter.stage = atEntry
	iter.key.hold(iter.m.typ.Key, iter.position.key)
	iter.element.hold(iter.m.typ.Element, iter.position.element)
	return true
}

// hold copies a value into the variable v, which it makes if need be.
func (v *Value) hold(t *descriptor, address unsafe.Pointer) {
	if !v.IsValid() {
		*v = variable(t)
	}
	at(t, address, 0).storeAt(v.data)
}

// Key returns the key of the current entry.
func (iter *MapIter) Key() Value { return iter.copy(iter.key, "MapIter.Key") }

// Value returns the element of the current entry.
func (iter *MapIter) Value() Value { return iter.copy(iter.element, "MapIter.Value") }

// SetIterKey is v.Set(iter.Key()), without a copy in between.
func (v Value) SetIterKey(iter *MapIter) {
	iter.mustBeAtEntry("reflect: Value.SetIterKey")
	v.mustBeSettable(validKinds, "SetIterKey")
	iter.m.mustBeOpen("SetIterKey")
	v.Set(iter.key)
}

// SetIterValue is v.Set(iter.Value()), without a copy in between.
func (v Value) SetIterValue(iter *MapIter) {
	iter.mustBeAtEntry("reflect: Value.SetIterValue")
	v.mustBeSettable(validKinds, "SetIterValue")
	iter.m.mustBeOpen("SetIterValue")
	v.Set(iter.element)
}

func (iter *MapIter) copy(part Value, method string) Value {
	iter.mustBeAtEntry(method)
	part = part.snapshot()
	part.flag |= iter.m.inherited()
	return part
}

func (iter *MapIter) mustBeAtEntry(method string) {
	switch iter.stage {
	case beforeFirst:
		panic(method + " called before Next")
	case exhausted:
		panic(method + " called on exhausted iterator")
	}
}
