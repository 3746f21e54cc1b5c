package maps

import "unsafe"

//phiscope:runtime rt_map_clone
func cloneTable(table unsafe.Pointer) unsafe.Pointer

func Clone[M ~map[K]V, K comparable, V any](m M) M {
	table := cloneTable(*(*unsafe.Pointer)(unsafe.Pointer(&m)))
	return *(*M)(unsafe.Pointer(&table))
}
