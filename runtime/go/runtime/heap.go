package runtime

import (
	"internal/phirt"
	"unsafe"
)

// GC collects garbage, and lets the finalizers that are then due start.
func GC() {
	phirt.Collect(false)
	Gosched()
}

// KeepAlive uses x, so that it is computed, and stays reachable until the call.
//
//phiscope:intrinsic keep_alive
func KeepAlive(x any)

//phiscope:runtime rt_set_finalizer
func setFinalizer(object, finalizer any) bool

// SetFinalizer arranges to call finalizer(obj) once obj is unreachable. A nil one cancels that.
func SetFinalizer(obj any, finalizer any) {
	if !setFinalizer(obj, finalizer) {
		phirt.Fatal("runtime.SetFinalizer: want a pointer, and a function that takes just it")
	}
}

//phiscope:runtime rt_add_cleanup
func addCleanup(object unsafe.Pointer, cleanup func()) int

//phiscope:runtime rt_stop_cleanup
func stopCleanup(object uintptr, serial int)

// A Cleanup is a call that AddCleanup has arranged.
type Cleanup struct {
	object uintptr
	serial int
}

// AddCleanup arranges to call cleanup(arg) once ptr is unreachable.
func AddCleanup[T, S any](ptr *T, cleanup func(S), arg S) Cleanup {
	if ptr == nil {
		panic("runtime.AddCleanup: ptr is nil")
	}
	if same, ok := any(arg).(*T); ok && same == ptr {
		panic("runtime.AddCleanup: ptr is equal to arg, cleanup will never run")
	}
	serial := addCleanup(unsafe.Pointer(ptr), func() { cleanup(arg) })
	return Cleanup{uintptr(unsafe.Pointer(ptr)), serial}
}

// Stop cancels the call, unless it is already due.
func (c Cleanup) Stop() { stopCleanup(c.object, c.serial) }

// A Pinner keeps objects alive until Unpin. Objects never move in any case.
type Pinner struct{ pinned []any }

func (p *Pinner) Pin(pointer any) { p.pinned = append(p.pinned, pointer) }
func (p *Pinner) Unpin()          { p.pinned = nil }

// MemStats describes the heap. Fields that count parts of Go's own allocator stay zero.
type MemStats struct {
	Alloc, TotalAlloc, Sys, Lookups, Mallocs, Frees                    uint64
	HeapAlloc, HeapSys, HeapIdle, HeapInuse, HeapReleased, HeapObjects uint64
	StackInuse, StackSys, MSpanInuse, MSpanSys, MCacheInuse, MCacheSys uint64
	BuckHashSys, GCSys, OtherSys                                       uint64
	NextGC, LastGC, PauseTotalNs                                       uint64
	PauseNs, PauseEnd                                                  [256]uint64
	NumGC, NumForcedGC                                                 uint32
	GCCPUFraction                                                      float64
	EnableGC, DebugGC                                                  bool
	BySize                                                             [61]struct {
		Size           uint32
		Mallocs, Frees uint64
	}
}

func ReadMemStats(m *MemStats) {
	var heap phirt.HeapStats
	phirt.ReadHeapStats(&heap)
	*m = MemStats{}
	m.Alloc, m.HeapAlloc, m.HeapInuse = heap.HeapBytes, heap.HeapBytes, heap.HeapBytes
	m.TotalAlloc, m.Mallocs = heap.TotalBytes, heap.TotalObjects
	m.HeapObjects, m.Frees = heap.HeapObjects, heap.TotalObjects-heap.HeapObjects
	m.HeapSys, m.HeapIdle = heap.MappedBytes, heap.MappedBytes-heap.HeapBytes
	m.HeapReleased = heap.MappedBytes - heap.ResidentBytes
	m.StackInuse, m.StackSys, m.Sys = heap.StackBytes, heap.StackBytes, heap.MappedBytes+heap.StackBytes
	m.NextGC, m.LastGC = heap.Goal, heap.PauseEnds[uint8(heap.Collections-1)]
	m.PauseTotalNs, m.PauseNs, m.PauseEnd = heap.PauseNanoseconds, heap.Pauses, heap.PauseEnds
	m.NumGC, m.NumForcedGC = uint32(heap.Collections), phirt.ForcedCollections()
	m.EnableGC = true
}
