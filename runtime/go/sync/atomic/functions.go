// Package atomic provides operations on memory that all goroutines see in one order.
package atomic

import "unsafe"

type integer interface {
	int32 | int64 | uint32 | uint64 | uintptr
}

// Each of these is an operation of the IR, and gives what was there before.

//phiscope:intrinsic atomic.load
func load[T any](addr *T) T

//phiscope:intrinsic atomic.swap
func swap[T any](addr *T, new T) T

//phiscope:intrinsic atomic.compare_swap
func swapIf[T any](addr *T, expected, new T) T

//phiscope:intrinsic atomic.add
func fetchAdd[T any](addr *T, delta T) T

//phiscope:intrinsic atomic.and
func and[T any](addr *T, mask T) T

//phiscope:intrinsic atomic.or
func or[T any](addr *T, mask T) T

func compareAndSwap[T comparable](addr *T, old, new T) bool { return swapIf(addr, old, new) == old }

func add[T integer](addr *T, delta T) T { return fetchAdd(addr, delta) + delta }

func LoadInt32(addr *int32) int32                     { return load(addr) }
func LoadInt64(addr *int64) int64                     { return load(addr) }
func LoadUint32(addr *uint32) uint32                  { return load(addr) }
func LoadUint64(addr *uint64) uint64                  { return load(addr) }
func LoadUintptr(addr *uintptr) uintptr               { return load(addr) }
func LoadPointer(addr *unsafe.Pointer) unsafe.Pointer { return load(addr) }

func StoreInt32(addr *int32, val int32)                     { swap(addr, val) }
func StoreInt64(addr *int64, val int64)                     { swap(addr, val) }
func StoreUint32(addr *uint32, val uint32)                  { swap(addr, val) }
func StoreUint64(addr *uint64, val uint64)                  { swap(addr, val) }
func StoreUintptr(addr *uintptr, val uintptr)               { swap(addr, val) }
func StorePointer(addr *unsafe.Pointer, val unsafe.Pointer) { swap(addr, val) }

func SwapInt32(addr *int32, new int32) int32                              { return swap(addr, new) }
func SwapInt64(addr *int64, new int64) int64                              { return swap(addr, new) }
func SwapUint32(addr *uint32, new uint32) uint32                          { return swap(addr, new) }
func SwapUint64(addr *uint64, new uint64) uint64                          { return swap(addr, new) }
func SwapUintptr(addr *uintptr, new uintptr) uintptr                      { return swap(addr, new) }
func SwapPointer(addr *unsafe.Pointer, new unsafe.Pointer) unsafe.Pointer { return swap(addr, new) }

func CompareAndSwapInt32(addr *int32, old, new int32) bool    { return compareAndSwap(addr, old, new) }
func CompareAndSwapInt64(addr *int64, old, new int64) bool    { return compareAndSwap(addr, old, new) }
func CompareAndSwapUint32(addr *uint32, old, new uint32) bool { return compareAndSwap(addr, old, new) }
func CompareAndSwapUint64(addr *uint64, old, new uint64) bool { return compareAndSwap(addr, old, new) }
func CompareAndSwapUintptr(addr *uintptr, old, new uintptr) bool {
	return compareAndSwap(addr, old, new)
}
func CompareAndSwapPointer(addr *unsafe.Pointer, old, new unsafe.Pointer) bool {
	return compareAndSwap(addr, old, new)
}

func AddInt32(addr *int32, delta int32) int32         { return add(addr, delta) }
func AddInt64(addr *int64, delta int64) int64         { return add(addr, delta) }
func AddUint32(addr *uint32, delta uint32) uint32     { return add(addr, delta) }
func AddUint64(addr *uint64, delta uint64) uint64     { return add(addr, delta) }
func AddUintptr(addr *uintptr, delta uintptr) uintptr { return add(addr, delta) }

func AndInt32(addr *int32, mask int32) int32         { return and(addr, mask) }
func AndInt64(addr *int64, mask int64) int64         { return and(addr, mask) }
func AndUint32(addr *uint32, mask uint32) uint32     { return and(addr, mask) }
func AndUint64(addr *uint64, mask uint64) uint64     { return and(addr, mask) }
func AndUintptr(addr *uintptr, mask uintptr) uintptr { return and(addr, mask) }

func OrInt32(addr *int32, mask int32) int32         { return or(addr, mask) }
func OrInt64(addr *int64, mask int64) int64         { return or(addr, mask) }
func OrUint32(addr *uint32, mask uint32) uint32     { return or(addr, mask) }
func OrUint64(addr *uint64, mask uint64) uint64     { return or(addr, mask) }
func OrUintptr(addr *uintptr, mask uintptr) uintptr { return or(addr, mask) }
