// Package runtime gives programs access to the collector, the scheduler and the call stack.
package runtime

import "internal/phirt"

const (
	GOOS     = "linux"
	GOARCH   = "amd64"
	Compiler = "gc"
)

// Error is implemented by the values of run-time panics.
type Error interface {
	error
	RuntimeError()
}

// A TypeAssertionError explains a failed type assertion.
type TypeAssertionError struct{ message string }

func (e *TypeAssertionError) Error() string { return e.message }
func (*TypeAssertionError) RuntimeError()   {}

// A PanicNilError is what recover returns after panic(nil).
type PanicNilError struct{ _ [0]*PanicNilError }

func (*PanicNilError) Error() string { return "panic called with nil argument" }
func (*PanicNilError) RuntimeError() {}

// Version returns the release of Go whose language and library this follows.
func Version() string { return buildVersion }

// The build sets this to the name of the toolchain, if there is one.
var buildVersion = "go1.26"

// The build sets this, unless it trims paths.
var builtWith string

// GOROOT returns the environment variable of that name, or else the toolchain of the build.
func GOROOT() string {
	if root := phirt.Getenv("GOROOT"); root != "" {
		return root
	}
	return builtWith
}

// Gosched lets other goroutines run.
//
//phiscope:runtime rt_yield
func Gosched()

// Goexit runs the goroutine's deferred calls and ends it.
//
//phiscope:runtime rt_goexit
func Goexit()

//phiscope:runtime rt_goroutine_count
func NumGoroutine() int

// NumCPU returns how many cores the kernel lets the program run on.
//
//phiscope:runtime rt_core_count
func NumCPU() int

// GOMAXPROCS sets how many goroutines may run at once, if n is positive, and returns the previous
// setting.
func GOMAXPROCS(n int) int { return phirt.SetProcessors(n) }

//phiscope:runtime rt_usable_cores
func usableCores() int

// SetDefaultGOMAXPROCS goes by the cores and the container's limit, whatever the environment says.
func SetDefaultGOMAXPROCS() { GOMAXPROCS(usableCores()) }

//phiscope:runtime rt_bind_thread
func bindThread()

//phiscope:runtime rt_unbind_thread
func unbindThread()

// LockOSThread keeps the goroutine on its thread, and all others off it, until UnlockOSThread.
func LockOSThread()   { bindThread() }
func UnlockOSThread() { unbindThread() }

//phiscope:runtime rt_count_c_calls
func NumCgoCall() int64

// Breakpoint ends the program, as a trap does when no debugger is attached.
func Breakpoint() { phirt.Fatal("breakpoint trap") }

// There is no profiler, so these settings change nothing.
var MemProfileRate = 512 * 1024

func SetBlockProfileRate(rate int)         {}
func SetCPUProfileRate(hz int)             {}
func SetMutexProfileFraction(rate int) int { return 0 }
