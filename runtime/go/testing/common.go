package testing

import (
	"context"
	"fmt"
	"internal/phitext"
	"io"
	"runtime"
	"time"
)

// TB is what T, B and F have in common.
type TB interface {
	Name() string
	Context() context.Context
	Cleanup(func())
	Helper()

	Log(args ...any)
	Logf(format string, args ...any)
	Output() io.Writer
	Attr(key, value string)

	Fail()
	FailNow()
	Failed() bool
	Error(args ...any)
	Errorf(format string, args ...any)
	Fatal(args ...any)
	Fatalf(format string, args ...any)

	SkipNow()
	Skipped() bool
	Skip(args ...any)
	Skipf(format string, args ...any)

	TempDir() string
	ArtifactDir() string
	Setenv(key, value string)
	Chdir(dir string)

	private()
}

// common is a node in the tree of tests or of benchmarks. The root has no name and no parent.
type common struct {
	name    string
	parent  *common
	names   *namer
	creator []uintptr // the stack of the call of Run

	failed, skipped bool
	stopped         bool // by FailNow or SkipNow
	done            bool
	hasSubtests     bool

	streams  bool   // whether it logs to the console at once, as with -v
	output   []byte // what it logged otherwise
	partial  string // a line that was written to Output, and not yet ended
	cleanups []func()
	context  testContext
	environment
	schedule
}

func (c *common) child(name string) *common {
	c.hasSubtests = true
	return &common{name: name, parent: c, names: c.names, streams: c.streams, creator: callers()}
}

func (c *common) private() {}

// Name returns the full name, such as "TestSort/empty".
func (c *common) Name() string { return c.name }

// Failed reports whether it has failed.
func (c *common) Failed() bool { return c.failed }

// Skipped reports whether it was skipped.
func (c *common) Skipped() bool { return c.skipped }

var anyFailed bool

// Fail marks it and its ancestors as failed, and goes on.
func (c *common) Fail() {
	for ancestor := c; ancestor != nil; ancestor = ancestor.parent {
		ancestor.failed, anyFailed = true, true
	}
	if c.done {
		panic("Fail in goroutine after " + c.name + " has completed")
	}
}

// FailNow is Fail, and ends the goroutine, which must be the test's own.
func (c *common) FailNow() {
	c.Fail()
	c.stop()
}

// SkipNow marks it as skipped, and ends the goroutine, which must be the test's own.
func (c *common) SkipNow() {
	c.skipped = true
	c.stop()
}

func (c *common) stop() {
	c.stopped = true
	runtime.Goexit()
}

// Log records a message, which is shown on failure or with -v.
func (c *common) Log(args ...any) { c.log(fmt.Sprintln(args...)) }

// Logf is Log with a format.
func (c *common) Logf(format string, args ...any) { c.log(fmt.Sprintf(format, args...)) }

// Error is Log and then Fail.
func (c *common) Error(args ...any) { c.Log(args...); c.Fail() }

// Errorf is Logf and then Fail.
func (c *common) Errorf(format string, args ...any) { c.Logf(format, args...); c.Fail() }

// Fatal is Log and then FailNow.
func (c *common) Fatal(args ...any) { c.Log(args...); c.FailNow() }

// Fatalf is Logf and then FailNow.
func (c *common) Fatalf(format string, args ...any) { c.Logf(format, args...); c.FailNow() }

// Skip is Log and then SkipNow.
func (c *common) Skip(args ...any) { c.Log(args...); c.SkipNow() }

// Skipf is Logf and then SkipNow.
func (c *common) Skipf(format string, args ...any) { c.Logf(format, args...); c.SkipNow() }

// Attr prints a key and a value for the test, with -v.
func (c *common) Attr(key, value string) {
	for _, r := range key {
		if phitext.IsSpace(r) {
			c.Errorf("disallowed whitespace in attribute key %q", key)
			return
		}
	}
	if phitext.IndexByte(value, '\n') >= 0 || phitext.IndexByte(value, '\r') >= 0 {
		c.Errorf("disallowed newline in attribute value %q", value)
	} else {
		c.announce("=== ATTR  " + c.name + " " + key + " " + value + "\n")
	}
}

// Cleanup adds a function to call, latest first, once it and its subtests have finished.
func (c *common) Cleanup(f func()) { c.cleanups = append(c.cleanups, f) }

// cleanUp calls every cleanup, even if one ends the goroutine.
func (c *common) cleanUp() {
	if c.context.Err() == nil {
		close(c.context.done)
	}
	if last := len(c.cleanups) - 1; last >= 0 {
		cleanup := c.cleanups[last]
		c.cleanups = c.cleanups[:last]
		defer c.cleanUp()
		cleanup()
	}
}

// Context returns a context that is canceled just before the cleanups run.
func (c *common) Context() context.Context { return c.context }

type testContext struct{ done chan struct{} }

func newContext() testContext { return testContext{make(chan struct{})} }

func (testContext) Deadline() (time.Time, bool) { return time.Time{}, false }
func (testContext) Value(any) any               { return nil }
func (c testContext) Done() <-chan struct{}     { return c.done }

func (c testContext) Err() error {
	select {
	case <-c.done:
		return context.Canceled
	default:
		return nil
	}
}
