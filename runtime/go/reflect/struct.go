package reflect

import (
	"internal/phitext"
	"internal/phitype"
	"iter"
	"unsafe"
)

// A StructField describes one field of a struct.
type StructField struct {
	Name      string
	PkgPath   string // empty if the name is exported
	Type      Type
	Tag       StructTag
	Offset    uintptr
	Index     []int // the path for FieldByIndex
	Anonymous bool
}

// IsExported reports whether the field's name is exported.
func (f StructField) IsExported() bool { return f.PkgPath == "" }

// A StructTag is, by convention, key:"value" pairs separated by spaces.
type StructTag string

// Get returns the value for key, or "".
func (tag StructTag) Get(key string) string {
	value, _ := tag.Lookup(key)
	return value
}

// Lookup returns the value for key, and whether there is one before the first malformed pair.
func (tag StructTag) Lookup(key string) (value string, ok bool) {
	for rest := string(tag); ; {
		var name string
		if name, value, rest, ok = nextPair(rest); !ok {
			return "", false
		}
		if name == key {
			return phitext.Unescape(value)
		}
	}
}

func nextPair(tag string) (name, quoted, rest string, ok bool) {
	for ok = true; ok; {
		tag, ok = phitext.CutPrefix(tag, " ")
	}
	name, rest, _ = phitext.Cut(tag, ':')
	for _, c := range []byte(name) {
		if c <= ' ' || c == '"' || c == 0x7f {
			return "", "", "", false
		}
	}
	if rest, ok = phitext.CutPrefix(rest, `"`); ok && name != "" {
		for i := 0; i < len(rest); i++ {
			if rest[i] == '"' {
				return name, rest[:i], rest[i+1:], true
			} else if rest[i] == '\\' {
				i++
			}
		}
	}
	return "", "", "", false
}

func (t *rtype) NumField() int { return t.of(1<<Struct, "NumField of non-struct type").Fields.Len }

func (t *rtype) Field(i int) StructField {
	fields := t.of(1<<Struct, "Field of non-struct type").Fields.All()
	if uint(i) >= uint(len(fields)) {
		panic("reflect: Field index out of bounds")
	}
	field := &fields[i]
	return StructField{field.Name, field.Package, asType(field.Type), StructTag(field.Tag), field.Offset, indexOf(i), field.Embedded}
}

// As in Go, fields share their Index, which must not be changed.
var smallIndexes [256]int

func indexOf(i int) []int {
	if i >= len(smallIndexes) {
		return []int{i}
	}
	smallIndexes[i] = i
	return smallIndexes[i : i+1 : i+1]
}

func (t *rtype) Fields() iter.Seq[StructField] {
	return each(t.of(1<<Struct, "Fields of non-struct type").Fields.Len, t.Field)
}

func (t *rtype) FieldByIndex(index []int) StructField {
	field := StructField{Type: asType(t.of(1<<Struct, "FieldByIndex of non-struct type"))}
	for _, i := range index {
		field = asRtype(throughPointer(field.Type.describe())).Field(i)
	}
	return field
}

// throughPointer returns the struct type that t points to, or else t.
func throughPointer(t *descriptor) *descriptor {
	if kindOf(t) == Pointer && kindOf(t.Element) == Struct {
		return t.Element
	}
	return t
}

func (t *rtype) FieldByName(name string) (StructField, bool) {
	for i, field := range t.of(1<<Struct, "FieldByName of non-struct type").Fields.All() {
		if field.Name == name {
			return t.Field(i), true
		}
	}
	return t.FieldByNameFunc(func(candidate string) bool { return candidate == name })
}

// An embedding is a struct type that is embedded at some depth.
type embedding struct {
	t         *descriptor
	path      []int
	ambiguous bool // several paths of this depth lead to it
}

// FieldByNameFunc follows the specification's rule for selectors: the shallowest match wins,
// if it is the only one at its depth.
func (t *rtype) FieldByNameFunc(match func(string) bool) (found StructField, ok bool) {
	level := []*embedding{{t: t.of(1<<Struct, "FieldByNameFunc of non-struct type")}}
	seen := map[*descriptor]*embedding{&t.d: level[0]}
	for !ok && len(level) > 0 {
		var deeper []*embedding
		for _, outer := range level {
			for i, field := range outer.t.Fields.All() {
				if match(field.Name) {
					if ok || outer.ambiguous {
						return StructField{}, false
					}
					found, ok = asRtype(outer.t).Field(i), true
					found.Index = extend(outer.path, i)
				} else if inner := embeddedStruct(field); inner != nil && seen[inner] == nil {
					seen[inner] = &embedding{inner, extend(outer.path, i), outer.ambiguous}
					deeper = append(deeper, seen[inner])
				} else if inner != nil && len(seen[inner].path) > len(outer.path) {
					seen[inner].ambiguous = true
				}
			}
		}
		level = deeper
	}
	return found, ok
}

func embeddedStruct(field phitype.Field) *descriptor {
	if inner := throughPointer(field.Type); field.Embedded && kindOf(inner) == Struct {
		return inner
	}
	return nil
}

func extend(path []int, i int) []int { return append(path[:len(path):len(path)], i) }

// VisibleFields returns each field that FieldByName can find. Promoted fields follow the
// embedded field that they come from.
func VisibleFields(t Type) []StructField {
	if t == nil {
		panic("reflect: VisibleFields(nil)")
	}
	if t.Kind() != Struct {
		panic("reflect.VisibleFields of non-struct type")
	}
	all := appendFields(nil, t.describe(), nil, map[*descriptor]bool{})
	type rivals struct{ depth, count int }
	shallowest := map[string]rivals{}
	for _, field := range all {
		if best, ok := shallowest[field.Name]; !ok || len(field.Index) < best.depth {
			shallowest[field.Name] = rivals{len(field.Index), 1}
		} else if len(field.Index) == best.depth {
			shallowest[field.Name] = rivals{best.depth, best.count + 1}
		}
	}
	visible := all[:0]
	for _, field := range all {
		if shallowest[field.Name] == (rivals{len(field.Index), 1}) {
			visible = append(visible, field)
		}
	}
	return visible
}

func appendFields(all []StructField, t *descriptor, path []int, enclosing map[*descriptor]bool) []StructField {
	enclosing[t] = true
	for i, raw := range t.Fields.All() {
		field := asRtype(t).Field(i)
		field.Index = extend(path, i)
		all = append(all, field)
		if inner := embeddedStruct(raw); inner != nil && !enclosing[inner] {
			all = appendFields(all, inner, field.Index, enclosing)
		}
	}
	enclosing[t] = false
	return all
}

// NumField returns the number of fields of a struct.
func (v Value) NumField() int { return v.typeOf(1<<Struct, "NumField").d.Fields.Len }

// Field returns field i of a struct.
func (v Value) Field(i int) Value {
	fields := v.typeOf(1<<Struct, "Field").d.Fields.All()
	if uint(i) >= uint(len(fields)) {
		panic("reflect: Field index out of range")
	}
	field, access := &fields[i], v.flag&(sealed|addressable)
	if field.Package != "" && field.Embedded {
		access |= embedded
	} else if field.Package != "" {
		access |= sealed
	}
	return at(field.Type, unsafe.Add(v.data, field.Offset), access)
}

// Fields yields each field of a struct, with its value.
func (v Value) Fields() iter.Seq2[StructField, Value] {
	t := v.Type()
	if t.Kind() != Struct {
		panic("reflect: Fields of non-struct type " + t.String())
	}
	return eachPair(v.NumField(), asRtype(v.typ).Field, v.Field)
}

// FieldByIndex returns a nested field. It panics at a nil pointer.
func (v Value) FieldByIndex(index []int) Value {
	field, err := v.FieldByIndexErr(index)
	if err != nil {
		panic("reflect: indirection through nil pointer to embedded struct")
	}
	return field
}

type fieldError string

func (e fieldError) Error() string { return string(e) }

// FieldByIndexErr returns a nested field, or an error at a nil pointer.
func (v Value) FieldByIndexErr(index []int) (Value, error) {
	v.mustBe(1<<Struct, "FieldByIndex")
	for _, i := range index {
		if inner := throughPointer(v.typ); inner != v.typ && v.IsNil() {
			return Value{}, fieldError("reflect: indirection through nil pointer to embedded struct field " + inner.Name)
		} else if inner != v.typ {
			v = v.Elem()
		}
		v = v.Field(i)
	}
	return v, nil
}

// FieldByName returns the field with the given name, or the zero Value.
func (v Value) FieldByName(name string) Value {
	return v.fieldIfFound(v.typeOf(1<<Struct, "FieldByName").FieldByName(name))
}

// FieldByNameFunc returns the field whose name matches, or the zero Value.
func (v Value) FieldByNameFunc(match func(string) bool) Value {
	return v.fieldIfFound(v.typeOf(1<<Struct, "FieldByNameFunc").FieldByNameFunc(match))
}

func (v Value) fieldIfFound(field StructField, found bool) Value {
	if !found {
		return Value{}
	}
	return v.FieldByIndex(field.Index)
}
