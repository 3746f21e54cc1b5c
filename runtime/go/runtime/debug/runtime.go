package debug

import (
	"internal/phirt"
	"os"
	"time"
)

// SetGCPercent sets how far the heap may grow between collections, as GOGC does, and returns the
// previous setting. A negative one turns collection off.
//
//phiscope:runtime rt_gc_set_percent
func SetGCPercent(percent int) int

// SetMemoryLimit makes the collector run before the heap passes limit, if it can, and returns the
// previous limit. A negative one changes nothing.
func SetMemoryLimit(limit int64) int64 { return phirt.SetMemoryLimit(limit) }

// FreeOSMemory collects garbage, and gives all that is then free back to the system.
func FreeOSMemory() { phirt.Collect(true) }

//phiscope:runtime rt_set_max_stack
func SetMaxStack(bytes int) int

//phiscope:runtime rt_set_max_threads
func SetMaxThreads(threads int) int

// SetPanicOnFault makes any bad access by this goroutine a panic, as a nil one always is.
//
//phiscope:runtime rt_set_panic_on_fault
func SetPanicOnFault(enabled bool) bool

// SetTraceback asks for more detail in a crash than GOTRACEBACK does.
//
//phiscope:runtime rt_set_traceback
func SetTraceback(level string)

type CrashOptions struct{}

//phiscope:runtime rt_set_crash_output
func setCrashOutput(file int) int

// SetCrashOutput names a file that gets a copy of the report of a crash. A nil one cancels that.
func SetCrashOutput(f *os.File, opts CrashOptions) error {
	const sysClose, sysFcntl, duplicateUntilExec = 3, 72, 1030
	file := -1
	if f != nil {
		copied, errno := phirt.Syscall6(sysFcntl, f.Fd(), duplicateUntilExec, 0, 0, 0, 0)
		if errno != 0 {
			return &os.PathError{Op: "dup", Path: f.Name(), Err: os.ErrInvalid}
		}
		file = int(copied)
	}
	if previous := setCrashOutput(file); previous >= 0 {
		phirt.Syscall6(sysClose, uintptr(previous), 0, 0, 0, 0, 0)
	}
	return nil
}

//phiscope:unsupported heap dumps
func WriteHeapDump(fd uintptr)

// GCStats describes the collections so far. The lists have the latest first.
type GCStats struct {
	LastGC         time.Time
	NumGC          int64
	PauseTotal     time.Duration
	Pause          []time.Duration
	PauseEnd       []time.Time
	PauseQuantiles []time.Duration
}

// ReadGCStats fills in stats, with as many quantiles as that has room for.
func ReadGCStats(stats *GCStats) {
	var heap phirt.HeapStats
	phirt.ReadHeapStats(&heap)
	stats.NumGC, stats.PauseTotal = int64(heap.Collections), time.Duration(heap.PauseNanoseconds)
	stats.LastGC, stats.Pause, stats.PauseEnd = time.Unix(0, 0), stats.Pause[:0], stats.PauseEnd[:0]
	var sorted []time.Duration
	for age := range min(heap.Collections, uint64(len(heap.Pauses))) {
		place := (heap.Collections - 1 - age) % uint64(len(heap.Pauses))
		pause := time.Duration(heap.Pauses[place])
		stats.Pause = append(stats.Pause, pause)
		stats.PauseEnd = append(stats.PauseEnd, time.Unix(0, int64(heap.PauseEnds[place])))
		stats.LastGC, sorted = stats.PauseEnd[0], append(sorted, pause)
		for i := len(sorted) - 1; i > 0 && sorted[i-1] > pause; i-- {
			sorted[i-1], sorted[i] = pause, sorted[i-1]
		}
	}
	clear(stats.PauseQuantiles)
	if last := len(stats.PauseQuantiles) - 1; last >= 0 && len(sorted) > 0 {
		for i := range last {
			stats.PauseQuantiles[i] = sorted[len(sorted)*i/last]
		}
		stats.PauseQuantiles[last] = sorted[len(sorted)-1]
	}
}
