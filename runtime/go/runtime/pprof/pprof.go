// Package pprof writes profiles that "go tool pprof" reads: of processor time, of allocations, of
// goroutines, and of whatever a program counts itself. Those of blocking and of locks are empty.
package pprof

import (
	"fmt"
	"io"
	"runtime"
	"slices"
	"strings"
	"sync"
)

// A Profile is a set of stacks, each with its counts.
type Profile struct {
	name    string
	collect func() *samples // nil for one that the program fills

	lock  sync.Mutex
	added map[any][]uintptr
}

var (
	profilesLock sync.Mutex
	profiles     = []*Profile{
		{name: "allocs", collect: func() *samples { return heapSamples("alloc_space") }},
		{name: "block", collect: noContention},
		{name: "goroutine", collect: goroutineSamples},
		{name: "heap", collect: func() *samples { return heapSamples("inuse_space") }},
		{name: "mutex", collect: noContention},
		{name: "threadcreate", collect: threadSamples},
	}
)

// NewProfile makes an empty profile, whose name must be new.
func NewProfile(name string) *Profile {
	profilesLock.Lock()
	defer profilesLock.Unlock()
	if name == "" {
		panic("pprof: NewProfile with empty name")
	}
	at, exists := find(name)
	if exists {
		panic("pprof: NewProfile name already in use: " + name)
	}
	profiles = slices.Insert(profiles, at, &Profile{name: name, added: map[any][]uintptr{}})
	return profiles[at]
}

// find says where a name is in the list, or belongs.
func find(name string) (index int, exists bool) {
	return slices.BinarySearchFunc(profiles, name, func(p *Profile, name string) int { return strings.Compare(p.name, name) })
}

// Lookup gives nil if no profile has the name.
func Lookup(name string) *Profile {
	profilesLock.Lock()
	defer profilesLock.Unlock()
	if at, exists := find(name); exists {
		return profiles[at]
	}
	return nil
}

// Profiles lists them all, in the order of their names.
func Profiles() []*Profile {
	profilesLock.Lock()
	defer profilesLock.Unlock()
	return slices.Clone(profiles)
}

func (p *Profile) Name() string { return p.name }

// Count is the number of goroutines, threads, values or allocating stacks.
func (p *Profile) Count() int {
	if p.name == "goroutine" {
		return runtime.NumGoroutine()
	} else if p.name == "threadcreate" {
		count, _ := runtime.ThreadCreateProfile(nil)
		return count
	} else if p.collect != nil {
		return len(p.collect().stacks)
	}
	p.lock.Lock()
	defer p.lock.Unlock()
	return len(p.added)
}

// Add records the caller's stack under value, until Remove. A skip of 0 starts at Add itself.
func (p *Profile) Add(value any, skip int) {
	if p.collect != nil || p.name == "" {
		panic("pprof: Add called on built-in Profile " + p.name)
	}
	stack := make([]uintptr, deepest)
	stack = stack[:runtime.Callers(skip+1, stack)]
	p.lock.Lock()
	defer p.lock.Unlock()
	if p.added[value] != nil {
		panic("pprof: Profile.Add of duplicate value")
	}
	p.added[value] = stack
}

func (p *Profile) Remove(value any) {
	p.lock.Lock()
	defer p.lock.Unlock()
	delete(p.added, value)
}

// WriteTo writes the binary form if debug is 0, and otherwise text. With 2, that of goroutines is
// what a panic would print.
func (p *Profile) WriteTo(w io.Writer, debug int) error {
	var text []byte
	switch {
	case debug == 0:
		text = p.samples().encode()
	case debug >= 2 && p.name == "goroutine":
		text = allStacks()
	default:
		text = p.samples().describe(p.name)
	}
	_, err := w.Write(text)
	return err
}

func WriteHeapProfile(w io.Writer) error { return Lookup("heap").WriteTo(w, 0) }

func (p *Profile) samples() *samples {
	if p.collect != nil {
		return p.collect()
	}
	p.lock.Lock()
	defer p.lock.Unlock()
	var stacks [][]frame
	for _, stack := range p.added {
		stacks = append(stacks, framesOf(stack))
	}
	return counted(p.name, stacks)
}

func noContention() *samples {
	return &samples{columns: []unit{{"contentions", "count"}, {"delay", "nanoseconds"}}, periodUnit: unit{"contentions", "count"}, period: 1}
}

// Only the runtime starts threads, so their stacks are empty.
func threadSamples() *samples {
	count, _ := runtime.ThreadCreateProfile(nil)
	return counted("threadcreate", make([][]frame, count))
}

func counted(what string, stacks [][]frame) *samples {
	s := &samples{columns: []unit{{what, "count"}}, periodUnit: unit{what, "count"}, period: 1}
	for _, stack := range stacks {
		s.add(stack, 1)
	}
	return s
}

func allStacks() []byte {
	for size := 1 << 16; ; size *= 4 {
		text := make([]byte, size)
		if n := runtime.Stack(text, true); n < size {
			return text[:n]
		}
	}
}

// goroutineSamples reads the tracebacks, in which each call takes two lines.
func goroutineSamples() *samples {
	var stacks [][]frame
	for traceback := range strings.SplitSeq(string(allStacks()), "\n\n") {
		var stack []frame
		lines := strings.Split(traceback, "\n")
		for i, line := range lines {
			if i > 0 && strings.HasPrefix(line, "\t") && strings.HasSuffix(lines[i-1], ")") {
				call, colon := lines[i-1], strings.LastIndexByte(line, ':')
				f := frame{function: call[:strings.LastIndexByte(call, '(')], file: line[1:colon]}
				for _, digit := range strings.Fields(line[colon+1:])[0] {
					f.line = 10*f.line + int(digit-'0')
				}
				stack = append(stack, f)
			}
		}
		stacks = append(stacks, stack)
	}
	return counted("goroutine", stacks)
}

// describe gives each stack's counts, and its calls.
func (s *samples) describe(name string) []byte {
	var total int64
	for _, stack := range s.stacks {
		total += stack.values[0]
	}
	text := fmt.Appendf(nil, "%s profile: total %d\n", name, total)
	for _, stack := range s.stacks {
		for _, value := range stack.values {
			text = fmt.Appendf(text, "%d ", value)
		}
		text = append(text, "@\n"...)
		for _, f := range stack.frames {
			text = fmt.Appendf(text, "#\t%#x\t%s\t%s:%d\n", f.address, f.function, f.file, f.line)
		}
		text = append(text, '\n')
	}
	return text
}
