//phiscope:omit maphash_runtime.go
package maphash

import (
	"internal/phirt"
	"internal/phitype"
	"unsafe"
)

const purego = false

//phiscope:runtime rt_hash
//go:noescape
func hashOf(t *phitype.Type, value unsafe.Pointer, seed uint64) uint64

func comparableHash[T comparable](v T, seed Seed) uint64 {
	return hashOf(phitype.Of((*T)(nil)).Element, unsafe.Pointer(&v), seed.s)
}

func writeComparable[T comparable](h *Hash, v T) {
	if h.n != 0 {
		h.state.s, h.n = rthash(h.buf[:h.n], h.state.s), 0
	}
	h.state.s = comparableHash(v, h.state)
}

func rthashString(s string, seed uint64) uint64 {
	if s == "" {
		return seed
	}
	return comparableHash(s, Seed{seed})
}

func rthash(b []byte, seed uint64) uint64 {
	return rthashString(unsafe.String(unsafe.SliceData(b), len(b)), seed)
}

func randUint64() uint64 { return phirt.Rand() }
