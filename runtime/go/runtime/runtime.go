// Package runtime gives programs access to the collector, the scheduler and the call stack.
package runtime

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
