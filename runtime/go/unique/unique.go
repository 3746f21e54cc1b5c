// Package unique gives equal values one identity, which is cheap to compare.
package unique

import (
	"runtime"
	"sync"
	"weak"
)

// Two Handles are equal exactly if they were made from equal values.
type Handle[T comparable] struct{ value *T }

// Value returns a copy of the value that the handle was made from.
func (h Handle[T]) Value() T { return *h.value }

// tables holds a map[T]weak.Pointer[T] for each type T, keyed by a nil *T.
var tables = map[any]any{}

var tablesLock sync.Mutex

// Make returns the handle of a value.
func Make[T comparable](value T) Handle[T] {
	tablesLock.Lock()
	defer tablesLock.Unlock()
	table, known := tables[(*T)(nil)].(map[T]weak.Pointer[T])
	if !known {
		table = map[T]weak.Pointer[T]{}
		tables[(*T)(nil)] = table
	}
	if canonical := table[value].Value(); canonical != nil {
		return Handle[T]{canonical}
	}
	// A string may be a view of bytes that will change, or part of a much longer one.
	if text, ok := any(&value).(*string); ok {
		*text = string([]byte(*text))
	}
	canonical := new(value)
	if value == *canonical { // not so for NaN, which could never be found or deleted
		table[value] = weak.Make(canonical)
		runtime.AddCleanup(canonical, func(key T) {
			tablesLock.Lock()
			defer tablesLock.Unlock()
			if table[key].Value() == nil {
				delete(table, key)
			}
		}, value)
	}
	return Handle[T]{canonical}
}
