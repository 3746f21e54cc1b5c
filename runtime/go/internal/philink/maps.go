package philink

//go:linkname makeMap reflect.makemap
//phiscope:runtime rt_map_make
func makeMap(t *descriptor, hint int) pointer

//go:linkname makeMapIn runtime.makemap
func makeMapIn(t *descriptor, hint int, _ pointer) pointer { return makeMap(t, max(hint, 0)) }

//go:linkname length reflect.maplen
func length(m map[struct{}]struct{}) int { return len(m) }

//go:linkname find reflect.mapaccess
//phiscope:runtime rt_map_find
func find(t *descriptor, m, key pointer) (element pointer)

//go:linkname lookUp runtime.mapaccess2
func lookUp(t *descriptor, m, key pointer) (element pointer, ok bool) {
	if element = find(t, m, key); element == nil {
		return newObject(t.Element), false
	}
	return element, true
}

//go:linkname insert runtime.mapassign
//phiscope:runtime rt_map_assign
func insert(t *descriptor, m, key pointer) (element pointer)

//go:linkname assign reflect.mapassign
//go:linkname assign reflect.mapassign0
func assign(t *descriptor, m, key, element pointer) { moveValue(t.Element, insert(t, m, key), element) }

//go:linkname remove runtime.mapdelete
//go:linkname remove reflect.mapdelete
//phiscope:runtime rt_map_delete
func remove(t *descriptor, m, key pointer)

// These take the key itself.

//go:linkname lookUp32 runtime.mapaccess2_fast32
func lookUp32(t *descriptor, m pointer, key uint32) (pointer, bool) {
	return lookUp(t, m, pointer(&key))
}

//go:linkname lookUp64 runtime.mapaccess2_fast64
func lookUp64(t *descriptor, m pointer, key uint64) (pointer, bool) {
	return lookUp(t, m, pointer(&key))
}

//go:linkname lookUpString runtime.mapaccess2_faststr
func lookUpString(t *descriptor, m pointer, key string) (pointer, bool) {
	return lookUp(t, m, pointer(&key))
}

//go:linkname insert32 runtime.mapassign_fast32
func insert32(t *descriptor, m pointer, key uint32) pointer { return insert(t, m, pointer(&key)) }

//go:linkname insert64 runtime.mapassign_fast64
func insert64(t *descriptor, m pointer, key uint64) pointer { return insert(t, m, pointer(&key)) }

//go:linkname insertPointer runtime.mapassign_fast64ptr
//go:linkname insertPointer runtime.mapassign_fast32ptr
func insertPointer(t *descriptor, m, key pointer) pointer { return insert(t, m, pointer(&key)) }

//go:linkname insertString runtime.mapassign_faststr
func insertString(t *descriptor, m pointer, key string) pointer { return insert(t, m, pointer(&key)) }

//go:linkname assignString reflect.mapassign_faststr
func assignString(t *descriptor, m pointer, key string, element pointer) {
	assign(t, m, pointer(&key), element)
}

// An iterator is as much of the caller's as holds pointers under every release of Go. The caller
// reads the first two words, of which the key is nil at the end.
type iterator struct {
	key, element pointer
	_            pointer
	position     *cursor
}

// cursor is the runtime's own iterator.
type cursor struct {
	key, element pointer
	_            [6]pointer
}

//phiscope:runtime rt_map_iterate
func startCursor(position *cursor, m pointer)

//phiscope:runtime rt_map_next
func advance(position *cursor) bool

//go:linkname start runtime.mapiterinit
//go:linkname start reflect.mapiterinit
func start(_ *descriptor, m pointer, it *iterator) {
	it.position = new(cursor)
	startCursor(it.position, m)
	next(it)
}

//go:linkname next runtime.mapiternext
//go:linkname next reflect.mapiternext
func next(it *iterator) {
	it.key, it.element = nil, nil
	if advance(it.position) {
		it.key, it.element = it.position.key, it.position.element
	}
}

//go:linkname currentKey reflect.mapiterkey
func currentKey(it *iterator) pointer { return it.key }

//go:linkname currentElement reflect.mapiterelem
func currentElement(it *iterator) pointer { return it.element }
