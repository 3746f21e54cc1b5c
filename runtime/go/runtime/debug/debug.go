// Package debug adjusts the collector and prints stacks.
package debug

import "runtime"

// Stack returns a traceback of the calling goroutine.
func Stack() []byte {
	for size := 4096; ; size *= 4 {
		buffer := make([]byte, size)
		if n := runtime.Stack(buffer, false); n < size {
			return buffer[:n]
		}
	}
}

func PrintStack() { print(string(Stack())) }

// SetGCPercent sets how far the heap may grow between collections, as GOGC does, and returns the
// previous setting. A negative one turns collection off.
//
//phiscope:runtime rt_gc_set_percent
func SetGCPercent(percent int) int

//phiscope:runtime rt_gc_release_memory
func releaseMemory()

func FreeOSMemory() {
	runtime.GC()
	releaseMemory()
}

// SetMemoryLimit makes the collector run before the heap passes limit, if it can, and returns the
// previous limit. A negative one changes nothing.
//
//phiscope:runtime rt_gc_set_limit
func SetMemoryLimit(limit int64) int64

// These settings are remembered and have no effect.
var (
	maxStack     = 1_000_000_000
	maxThreads   = 10_000
	panicOnFault = false
)

func exchange[T any](setting *T, value T) (previous T) {
	previous, *setting = *setting, value
	return previous
}

func SetMaxStack(bytes int) int         { return exchange(&maxStack, bytes) }
func SetMaxThreads(threads int) int     { return exchange(&maxThreads, threads) }
func SetPanicOnFault(enabled bool) bool { return exchange(&panicOnFault, enabled) }
func SetTraceback(level string)         {}

type BuildInfo struct {
	GoVersion string
	Path      string
	Main      Module
	Deps      []*Module
	Settings  []BuildSetting
}

type Module struct {
	Path, Version, Sum string
	Replace            *Module
}

type BuildSetting struct{ Key, Value string }

// ReadBuildInfo reports that the executable carries no such information.
func ReadBuildInfo() (info *BuildInfo, ok bool) { return nil, false }
