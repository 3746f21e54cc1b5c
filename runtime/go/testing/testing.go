package testing

import (
	"fmt"
	"io"
	"runtime"
	"time"
)

// T is passed to each test.
type T struct{ *common }

// schedule orders a test's goroutine with those of its parent and its parallel children.
type schedule struct {
	signal     chan struct{} // it sends when it pauses, and when it is done
	barrier    chan struct{} // closed when its function has returned
	paused     []*common
	isParallel bool
	start      time.Time
	duration   time.Duration
}

func newRoot() *T {
	return &T{&common{names: newNamer("-test.run", flags.run), streams: flags.verbose}}
}

// Run runs f as a subtest, until it ends or calls Parallel, and reports whether it has not failed.
func (t *T) Run(name string, f func(t *T)) bool {
	name, selected, _ := t.names.choose(t.common, name)
	if !selected || flags.failFast && anyFailed {
		return true
	}
	subtest := &T{t.child(name)}
	subtest.announce("=== RUN   " + name + "\n")
	subtest.execute(func() { tRunner(subtest, f) })
	if t.stopped {
		t.stop()
	}
	return !subtest.failed
}

// tRunner is where libraries that walk the stack expect a test to begin.
func tRunner(t *T, f func(t *T)) { f(t) }

// Parallel pauses the test until its parent's function has returned.
func (t *T) Parallel() {
	if t.isParallel {
		panic("testing: t.Parallel called multiple times")
	}
	if t.changedProcess {
		panic(parallelConflict)
	}
	t.isParallel, t.parent.paused = true, append(t.parent.paused, t.common)
	t.duration += time.Since(t.start)
	t.announce("=== PAUSE " + t.name + "\n")
	t.signal <- struct{}{}
	<-t.parent.barrier
	t.announce("=== CONT  " + t.name + "\n")
	t.start = time.Now()
}

// Deadline returns the time at which -timeout expires, if it was given.
func (t *T) Deadline() (time.Time, bool) { return deadline, !deadline.IsZero() }

// execute runs a test's function, and waits until it ends or pauses.
func (c *common) execute(body func()) {
	c.signal, c.barrier, c.start = make(chan struct{}, 1), make(chan struct{}), time.Now()
	c.spawn(body, func() {
		c.duration += time.Since(c.start)
		close(c.barrier)
		for _, child := range c.paused {
			<-child.signal
		}
	}, func() {
		c.report()
		c.done = true
	})
}

// spawn runs body on a goroutine of its own, since FailNow ends the goroutine. However body ends,
// afterBody, the cleanups and afterCleanups follow.
func (c *common) spawn(body, afterBody, afterCleanups func()) {
	c.context = newContext()
	go func() {
		returned := false
		defer func() {
			if cause := recover(); isRefusal(cause) {
				c.emit(cause.(error).Error())
				c.Fail()
			} else if cause != nil {
				c.crash(cause)
			} else if !returned && !c.stopped {
				c.explainExit()
			}
			afterCleanups()
			c.signal <- struct{}{}
		}()
		defer c.cleanUp()
		defer afterBody()
		body()
		returned = true
	}()
	<-c.signal
}

// isRefusal recognizes the panic of a function that a program could not have been built with.
func isRefusal(cause any) bool {
	const ending = "which phiscope does not support"
	err, ok := cause.(runtime.Error)
	return ok && err.Error()[max(len(err.Error())-len(ending), 0):] == ending
}

// explainExit deals with a goroutine that ended without its own test asking for that.
func (c *common) explainExit() {
	const problem = "test executed panic(nil) or runtime.Goexit"
	for ancestor := c.parent; ancestor != nil && !c.isParallel; ancestor = ancestor.parent {
		if ancestor.stopped {
			c.Errorf("%s: subtest may have called FailNow on a parent test", problem)
			return
		}
	}
	c.crash(problem)
}

// crash shows what has been logged and cleans up, before the panic ends the program.
func (c *common) crash(cause any) {
	c.Fail()
	for ; c.parent != nil; c = c.parent {
		c.cleanUp()
		c.report()
	}
	panic(cause)
}

// report passes the verdict and the log to the parent, or prints them for a top-level test.
func (c *common) report() {
	logLock.Lock()
	defer logLock.Unlock()
	c.endPartialLine()
	if c.parent == nil || !c.failed && !c.streams {
		return
	}
	text := fmt.Sprintf("--- %s: %s (%.2fs)\n%s", c.verdict(), c.name, c.duration.Seconds(), c.output)
	if c.parent.parent == nil {
		lastSpeaker = c.name
		io.WriteString(console, text)
		return
	}
	for _, line := range lines(text) {
		c.parent.output = append(c.parent.output, indent+line+"\n"...)
	}
}

func (c *common) verdict() string {
	switch {
	case c.failed:
		return "FAIL"
	case c.skipped:
		return "SKIP"
	}
	return "PASS"
}
