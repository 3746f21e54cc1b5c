package phirt

import "unsafe"

// HeapStats mirrors Stats in the runtime image.
type HeapStats struct {
	TotalBytes, TotalObjects   uint64
	HeapBytes, HeapObjects     uint64
	LiveBytes                  uint64
	ResidentBytes, MappedBytes uint64
	StackBytes, ScannedBytes   uint64
	Goal                       uint64
	Percent                    int64
	Collections                uint64
	PauseNanoseconds           uint64
	// Collection n, counted from 0, is at n%256.
	Pauses, PauseEnds [256]uint64
}

// ReadHeapStats stops the world for a moment. It allocates nothing.
//
//go:noescape
//phiscope:runtime rt_gc_stats
func ReadHeapStats(stats *HeapStats)

//phiscope:runtime rt_gc
func collect(releases bool)

//phiscope:intrinsic atomic.add
func add(addr *uint32, delta uint32) uint32

var forced uint32

// Collect collects garbage. With releases, all memory that is then free goes back to the system.
func Collect(releases bool) {
	add(&forced, 1)
	collect(releases)
}

// ForcedCollections counts the calls of Collect.
func ForcedCollections() uint32 { return add(&forced, 0) }

// SetMemoryLimit returns the previous limit. A negative one changes nothing.
//
//phiscope:runtime rt_gc_set_limit
func SetMemoryLimit(limit int64) int64

// Renew stores fresh as the first of the pair, unless that is taken. Each collection moves the
// first pointer to the second place, and drops the second.
//
//phiscope:runtime rt_renew
func Renew(pair *[2]unsafe.Pointer, fresh unsafe.Pointer)
