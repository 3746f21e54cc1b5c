package reflect

import (
	"internal/phitext"
	"internal/phitype"
)

// StructOf returns the struct type with the given fields. It sets their offsets itself.
//
// Methods are promoted only from a first field that is not a pointer or an interface, because
// no other needs new code.
func StructOf(fields []StructField) Type {
	list, texts := make([]phitype.Field, len(fields)), make([]string, len(fields))
	taken, owner := map[string]bool{}, ""
	for i, field := range fields {
		checkField(i, field)
		if taken[field.Name] && field.Name != "_" {
			panic("reflect.StructOf: duplicate field " + field.Name)
		}
		if field.PkgPath != "" {
			if owner != "" && owner != field.PkgPath {
				panic("reflect.Struct: fields with different PkgPath " + owner + " and " + field.PkgPath)
			}
			owner = field.PkgPath
		}
		taken[field.Name] = true
		list[i] = phitype.Field{Name: field.Name, Package: field.PkgPath, Tag: string(field.Tag), Type: field.Type.describe(), Embedded: field.Anonymous}
		texts[i] = fieldText(field)
	}
	text := "struct {}"
	if len(fields) > 0 {
		text = "struct { " + phitext.Join(texts, "; ") + " }"
	}
	return asType(intern(descriptor{Kind: phitype.Struct, String: text, Fields: listOf(list)}, func(t *descriptor) {
		layOutStruct(t)
		promoteMethods(t, taken)
	}))
}

func checkField(i int, field StructField) {
	switch {
	case field.Name == "":
		panic(phitext.Format("reflect.StructOf: field %d has no name", i))
	case !isIdentifier(field.Name):
		panic(phitext.Format("reflect.StructOf: field %d has invalid name", i))
	case field.Type == nil:
		panic(phitext.Format("reflect.StructOf: field %d has no type", i))
	case field.Anonymous && field.PkgPath != "":
		panic(`reflect.StructOf: field "` + field.Name + `" is anonymous but has PkgPath set`)
	case field.PkgPath == "" && '_' <= field.Name[0] && field.Name[0] <= 'z':
		panic(`reflect.StructOf: field "` + field.Name + `" is unexported but missing PkgPath`)
	}
}

// isIdentifier takes every character beyond ASCII for a letter.
func isIdentifier(name string) bool {
	for i, r := range name {
		letter := r >= 0x80 || r == '_' || 'a' <= r|0x20 && r|0x20 <= 'z'
		if !letter && (i == 0 || phitext.Digit(r) >= 10) {
			return false
		}
	}
	return true
}

func fieldText(field StructField) string {
	text := field.Type.String()
	if !field.Anonymous {
		text = field.Name + " " + text
	}
	if field.Tag != "" {
		text += phitext.Format(" %q", string(field.Tag))
	}
	return text
}

func layOutStruct(t *descriptor) {
	t.Align, t.Flags = 1, comparisonFlags
	var pointerMap []uint64
	fields, used := t.Fields.All(), uintptr(0)
	for i := range fields {
		field := &fields[i]
		field.Offset = roundUp(t.Size, field.Type.Align)
		growTo(t, field.Offset)
		growTo(t, field.Offset+field.Type.Size)
		t.Align, t.Flags = max(t.Align, field.Type.Align), t.Flags&field.Type.Flags
		pointerMap = addPointers(pointerMap, field.Offset, field.Type.Shape)
		if field.Name != "_" {
			used += field.Type.Size
		}
	}
	// The address of a last field without a size must still lie inside the struct.
	if t.Size > 0 && fields[len(fields)-1].Type.Size == 0 {
		growTo(t, t.Size+1)
	}
	if growTo(t, roundUp(t.Size, t.Align)); used < t.Size {
		t.Flags &^= phitype.PlainMemory
	}
	if t.Size == 8 && len(pointerMap) > 0 {
		t.Flags |= phitype.Direct
	}
	t.Shape = &phitype.Shape{Size: t.Size, Stride: t.Size, PointerMap: listOf(pointerMap)}
}

// growTo sets a size that can be smaller than the last only if it has wrapped around.
func growTo(t *descriptor, size uintptr) {
	if size < t.Size {
		panic("reflect.StructOf: struct size would exceed virtual address space")
	}
	t.Size = size
}

func roundUp(size uintptr, align uint8) uintptr {
	return (size + uintptr(align) - 1) &^ (uintptr(align) - 1)
}

// addPointers marks the pointers of a value of the given shape, at the given offset.
func addPointers(pointerMap []uint64, offset uintptr, shape *phitype.Shape) []uint64 {
	source := shape.PointerMap.All()
	for byteAt := uintptr(0); byteAt < shape.Size && len(source) > 0; byteAt += 8 {
		from, to := int(byteAt%shape.Stride/8), int((offset+byteAt)/8)
		if from/64 < len(source) && source[from/64]>>(from%64)&1 != 0 {
			for len(pointerMap) <= to/64 {
				pointerMap = append(pointerMap, 0)
			}
			pointerMap[to/64] |= 1 << (to % 64)
		}
	}
	return pointerMap
}

// promoteMethods lends t the methods of its first field: the address of one is that of the other.
func promoteMethods(t *descriptor, fieldNames map[string]bool) {
	var promoted []phitype.Method
	for i, field := range t.Fields.All() {
		if !field.Embedded {
			continue
		}
		for _, method := range field.Type.Methods.All() {
			if i > 0 || field.Type.Has(phitype.Direct) != t.Has(phitype.Direct) || kindOf(field.Type) == Interface {
				panic("reflect: embedded type with methods not implemented if type is not first field, or is a pointer or an interface")
			}
			if !fieldNames[method.Name] {
				promoted = append(promoted, method)
			}
		}
	}
	t.Methods = listOf(promoted)
}
