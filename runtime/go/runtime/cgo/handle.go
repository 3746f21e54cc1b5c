// Package cgo lets C hold Go values, and serves the code that Go's cgo tool writes.
package cgo

import (
	"sync"
	"sync/atomic"
)

// A Handle is a number that stands for a Go value, so that C may keep it. Zero is no handle.
type Handle uintptr

var (
	values sync.Map
	latest atomic.Uintptr
)

// NewHandle returns a handle that keeps v alive until it is deleted.
func NewHandle(v any) Handle {
	handle := Handle(latest.Add(1))
	values.Store(handle, v)
	return handle
}

// Value returns what the handle stands for. It panics if the handle is not valid.
func (h Handle) Value() any { return valid(values.Load(h)) }

// Delete ends the handle. It panics if the handle is not valid.
func (h Handle) Delete() { valid(values.LoadAndDelete(h)) }

func valid(value any, isFound bool) any {
	if !isFound {
		panic("runtime/cgo: misuse of an invalid Handle")
	}
	return value
}

// Incomplete stands for a C type whose size is not known.
type Incomplete struct{ _ struct{} }
