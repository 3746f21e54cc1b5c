package philink

import (
	"internal/phirt"
	"internal/phitype"
	"runtime"
	"unsafe"
)

//go:linkname clock runtime.nanotime
//go:linkname clock runtime.nanotime1
//go:linkname clock runtime.cputicks
func clock() int64 { return phirt.RealNanotime() }

//go:linkname wallClock runtime.walltime
func wallClock() (seconds int64, nanoseconds int32) {
	now := phirt.Walltime()
	return now / 1e9, int32(now % 1e9)
}

//go:linkname bothClocks time.now
func bothClocks() (seconds int64, nanoseconds int32, monotonic int64) {
	seconds, nanoseconds = wallClock()
	return seconds, nanoseconds, clock()
}

//go:linkname random64 runtime.rand
//go:linkname random64 runtime.fastrand64
//go:linkname random64 runtime.fastrandu
func random64() uint64 { return phirt.Rand() }

//go:linkname random63 runtime.cheaprand64
func random63() int64 { return int64(random64() >> 1) }

//go:linkname random32 runtime.fastrand
//go:linkname random32 runtime.cheaprand
func random32() uint32 { return uint32(random64()) }

//go:linkname randomBelow runtime.fastrandn
//go:linkname randomBelow runtime.cheaprandn
func randomBelow(n uint32) uint32 { return uint32(uint64(random32()) * uint64(n) >> 32) }

//go:linkname hashValue runtime.typehash
//phiscope:runtime rt_hash
//go:noescape
func hashValue(t *descriptor, value pointer, seed uintptr) uintptr

//go:linkname hashString runtime.stringHash
func hashString(s string, seed uintptr) uintptr { return hashStringAt(pointer(&s), seed) }

//go:linkname hashStringAt runtime.strhash
func hashStringAt(s pointer, seed uintptr) uintptr { return hashValue(phitype.Of(""), s, seed) }

//go:linkname hashBytes runtime.memhash
func hashBytes(p pointer, seed, size uintptr) uintptr {
	return hashString(unsafe.String((*byte)(p), size), seed)
}

//go:linkname hashAnyAt runtime.nilinterhash
func hashAnyAt(p pointer, seed uintptr) uintptr {
	return hashValue(phitype.Of((*any)(nil)).Element, p, seed)
}

//go:linkname fatal runtime.throw
//go:linkname fatal sync.throw
//go:linkname fatal sync.fatal
func fatal(message string) { phirt.Fatal(message) }

//go:linkname yield runtime.goyield
//go:linkname yield runtime.osyield
func yield() { runtime.Gosched() }

// Spinning is only ever a hint.

//go:linkname spinFor runtime.procyield
func spinFor(cycles uint32) {}

//go:linkname spin sync.runtime_doSpin
func spin() {}

//go:linkname canSpin sync.runtime_canSpin
func canSpin(attempts int) bool { return false }

//go:linkname pin runtime.procPin
//go:linkname pin sync.runtime_procPin
//go:linkname pin sync/atomic.runtime_procPin
func pin() int { return phirt.Pin() }

//go:linkname unpin runtime.procUnpin
//go:linkname unpin sync.runtime_procUnpin
//go:linkname unpin sync/atomic.runtime_procUnpin
func unpin() { phirt.Unpin() }

// Assembly puts these round a system call that cannot fail, and that soon returns.
//
//go:linkname aroundSyscall runtime.entersyscall
//go:linkname aroundSyscall runtime.exitsyscall
func aroundSyscall() {}
