package abi

import "unsafe"

// NoEscape hides nothing: our escape analysis follows the pointer, and decides for itself.
func NoEscape(p unsafe.Pointer) unsafe.Pointer { return p }

// The runtime hashes a pointer to the stack as it does any other, since stacks never move.
func EscapeNonString[T any](v T) {}
