package testing

import (
	"fmt"
	"internal/phitext"
	"io"
	"runtime"
	"sync"
)

const indent = "    "

// logLock guards every log and the variables here, since tests and their goroutines run at once.
var logLock sync.Mutex

// lastSpeaker is the test that the latest line on the console was about.
var lastSpeaker string

// announce prints, with -v, text that names the test.
func (c *common) announce(text string) {
	logLock.Lock()
	defer logLock.Unlock()
	c.speak(text)
}

func (c *common) speak(text string) {
	if c.streams {
		lastSpeaker = c.name
		io.WriteString(console, text)
	}
}

func (c *common) log(message string) {
	logLock.Lock()
	defer logLock.Unlock()
	listener := c.listener("Log in goroutine after " + c.name + " has completed: " + message)
	listener.endPartialLine()
	prefix := c.callSite()
	for _, line := range lines(message) {
		listener.emit(prefix + line)
		prefix = indent
	}
}

// lines splits text, whose last line need not end.
func lines(text string) []string {
	if text != "" && text[len(text)-1] == '\n' {
		text = text[:len(text)-1]
	}
	return phitext.Split(text, '\n')
}

// listener returns c, or if that is done, the nearest ancestor that is not.
func (c *common) listener(complaint string) *common {
	for c.done {
		if c = c.parent; c == nil {
			panic(complaint)
		}
	}
	return c
}

func (c *common) emit(line string) {
	if !c.streams {
		c.output = append(c.output, indent+line+"\n"...)
		return
	}
	if lastSpeaker != c.name && lastSpeaker != "" {
		c.speak("=== NAME  " + c.name + "\n")
	}
	io.WriteString(console, indent+line+"\n")
}

func (c *common) endPartialLine() {
	if line := c.partial; line != "" {
		c.partial = ""
		c.emit(line)
	}
}

// Output returns a writer to the log, which adds no position.
func (c *common) Output() io.Writer { return logWriter{c} }

type logWriter struct{ c *common }

func (w logWriter) Write(text []byte) (int, error) {
	logLock.Lock()
	defer logLock.Unlock()
	c := w.c.listener("Write called after " + w.c.name + " has completed")
	parts := phitext.Split(c.partial+string(text), '\n')
	c.partial = parts[len(parts)-1]
	for _, line := range parts[:len(parts)-1] {
		c.emit(line)
	}
	return len(text), nil
}

// helpers holds the calls of Helper, by their addresses.
var helpers map[uintptr]string

// Helper marks the calling function, so that messages give the position of its caller.
//
//go:noinline
func (c *common) Helper() {
	var site [1]uintptr
	runtime.Callers(2, site[:])
	logLock.Lock()
	defer logLock.Unlock()
	if helpers == nil {
		helpers = map[uintptr]string{}
	}
	if address := site[0]; helpers[address] == "" {
		frame, _ := runtime.CallersFrames([]uintptr{address}).Next()
		helpers[address] = frame.Function
	}
}

func isHelper(function string) bool {
	for _, helper := range helpers {
		if helper == function {
			return true
		}
	}
	return false
}

func callers() []uintptr {
	stack := make([]uintptr, 32)
	return stack[:runtime.Callers(2, stack)]
}

// callSite returns "file:line: " for the nearest caller that is no helper. If a subtest's own
// function is one, the search goes on from the call of Run.
func (c *common) callSite() (site string) {
	for stack := callers(); c != nil; stack, c = c.creator, c.parent {
		frames := runtime.CallersFrames(stack)
		for more := true; more; {
			var frame runtime.Frame
			frame, more = frames.Next()
			switch owner, _, _ := phitext.Cut(frame.Function, '.'); owner {
			case "", "testing", "runtime", "reflect":
				continue
			}
			_, file, _ := phitext.CutLast(frame.File, '/')
			if site = fmt.Sprintf("%s:%d: ", file, frame.Line); !isHelper(frame.Function) {
				return site
			}
		}
	}
	return site
}
