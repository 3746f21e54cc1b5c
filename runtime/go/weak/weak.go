// Package weak provides pointers that do not keep their target alive.
package weak

import "unsafe"

// The result is a word that the collector does not follow, and clears when the object dies.
//
//phiscope:runtime rt_weak_handle
func handleOf(object unsafe.Pointer) *unsafe.Pointer

// Two Pointers are equal if they were made from equal pointers.
type Pointer[T any] struct {
	_      [0]*T
	handle *unsafe.Pointer
}

func Make[T any](ptr *T) Pointer[T] {
	if ptr == nil {
		return Pointer[T]{}
	}
	return Pointer[T]{handle: handleOf(unsafe.Pointer(ptr))}
}

// A plain load might be reused after a collection.
//
//phiscope:intrinsic atomic.load
func read(handle *unsafe.Pointer) unsafe.Pointer

// Value returns the original pointer, or nil if its target has been collected.
func (p Pointer[T]) Value() *T {
	if p.handle == nil {
		return nil
	}
	return (*T)(read(p.handle))
}
