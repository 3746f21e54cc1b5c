package reflect

// The runtime's entry points, which docs/runtime.md describes.

import (
	"internal/phitype"
	"unsafe"
)

//phiscope:runtime rt_new
func allocate(shape *phitype.Shape) unsafe.Pointer

//phiscope:runtime rt_box
func allocateCopy(shape *phitype.Shape, from unsafe.Pointer) unsafe.Pointer

//phiscope:runtime rt_memclr
//go:noescape
func zeroMemory(address unsafe.Pointer, size uintptr)

//phiscope:runtime rt_memequal
//go:noescape
func equalMemory(a, b unsafe.Pointer, size uintptr) bool

//phiscope:runtime rt_make_slice
func makeSlice(element *phitype.Shape, len, cap int) unsafe.Pointer

//phiscope:runtime rt_grow_slice
func growSlice(element *phitype.Shape, data unsafe.Pointer, len, cap, added int) (unsafe.Pointer, int)

//phiscope:runtime rt_map_make
func mapMake(t *descriptor, hint int) unsafe.Pointer

//phiscope:runtime rt_map_find
//go:noescape
func mapFind(t *descriptor, m, key unsafe.Pointer) (element unsafe.Pointer)

//phiscope:runtime rt_map_assign
func mapAssign(t *descriptor, m, key unsafe.Pointer) (element unsafe.Pointer)

//phiscope:runtime rt_map_delete
//go:noescape
func mapDelete(t *descriptor, m, key unsafe.Pointer)

//phiscope:runtime rt_map_clear
func mapClear(m unsafe.Pointer)

type mapIterator struct {
	key, element unsafe.Pointer
	_            [6]unsafe.Pointer
}

//phiscope:runtime rt_map_iterate
func mapIterate(position *mapIterator, m unsafe.Pointer)

//phiscope:runtime rt_map_next
func mapNext(position *mapIterator) bool

//phiscope:runtime rt_chan_make
func chanMake(element *phitype.Shape, cap int) unsafe.Pointer

//phiscope:runtime rt_chan_close
func chanClose(channel unsafe.Pointer)

type selectCase struct {
	channel, value unsafe.Pointer
	sends          uintptr
}

// choose returns -1 if no case is ready and it may not wait.
func choose(cases []selectCase, waits bool) (chosen int, ok bool) {
	return selectAmong(unsafe.SliceData(cases), len(cases), waits)
}

//phiscope:runtime rt_select
func selectAmong(cases *selectCase, count int, waits bool) (chosen int, ok bool)

//phiscope:runtime rt_all_types
func compiledTypes() (first **descriptor, count int)
