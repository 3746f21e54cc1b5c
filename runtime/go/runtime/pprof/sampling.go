package pprof

import (
	"errors"
	"io"
	"runtime"
	"sync"
	"time"
)

const (
	// The runtime keeps no more of a stack than this.
	deepest = 64
	tick    = 10 * time.Millisecond
)

// The runtime hands over records of words: some counts, a depth, and so many return addresses.

//phiscope:runtime rt_profile_time
func sampleTime(period time.Duration)

//phiscope:runtime rt_profile_take_time
func takeTimeRecords(into *uintptr, room int) int

//phiscope:runtime rt_profile_heap
func sampleHeap(bytes *int)

//phiscope:runtime rt_profile_read_heap
func readHeapRecords(into *uintptr, room int) int

//phiscope:runtime rt_calls_at
func callsAt(address uintptr, into *uintptr, room int) int

// A program without this package pays nothing for the profile of its heap.
func init() { sampleHeap(&runtime.MemProfileRate) }

var timing struct {
	sync.Mutex
	stop, stopped chan struct{} // nil unless a profile is being taken
}

// StartCPUProfile samples the running threads a hundred times a second, until StopCPUProfile.
func StartCPUProfile(w io.Writer) error {
	timing.Lock()
	defer timing.Unlock()
	if timing.stop != nil {
		return errors.New("cpu profiling already in use")
	}
	timing.stop, timing.stopped = make(chan struct{}), make(chan struct{})
	sampleTime(tick)
	go gatherTime(w, timing.stop, timing.stopped)
	return nil
}

// StopCPUProfile returns once the profile is written.
func StopCPUProfile() {
	timing.Lock()
	defer timing.Unlock()
	if timing.stop != nil {
		sampleTime(0)
		close(timing.stop)
		<-timing.stopped
		timing.stop = nil
	}
}

func gatherTime(w io.Writer, stop, stopped chan struct{}) {
	cpu, start := unit{"cpu", "nanoseconds"}, time.Now()
	s := &samples{columns: []unit{{"samples", "count"}, cpu}, periodUnit: cpu, period: int64(tick), start: start}
	words := make([]uintptr, 1<<14)
	for isLast := false; !isLast; {
		select {
		case <-stop:
			isLast = true
		case <-time.After(10 * tick):
		}
		for {
			count := takeTimeRecords(&words[0], len(words))
			if count == 0 {
				break
			}
			eachRecord(words[:count], 0, func(_ []uintptr, stack []frame) { s.add(stack, 1, int64(tick)) })
		}
	}
	s.duration = time.Since(start)
	w.Write(s.encode())
	close(stopped)
}

func heapSamples(shown string) *samples {
	s := &samples{
		columns:    []unit{{"alloc_objects", "count"}, {"alloc_space", "bytes"}, {"inuse_objects", "count"}, {"inuse_space", "bytes"}},
		periodUnit: unit{"space", "bytes"}, period: int64(runtime.MemProfileRate), shown: shown, start: time.Now(),
	}
	for room := 1 << 12; ; room *= 4 {
		words := make([]uintptr, room)
		if count := readHeapRecords(&words[0], room); count <= room {
			eachRecord(words[:count], 4, func(n []uintptr, stack []frame) {
				s.add(stack, int64(n[0]), int64(n[1]), int64(n[2]), int64(n[3]))
			})
			return s
		}
	}
}

func eachRecord(words []uintptr, counts int, use func(counts []uintptr, stack []frame)) {
	var inlined [deepest]uintptr
	for len(words) > 0 {
		var stack []frame
		addresses := words[counts+1:][:words[counts]]
		for _, address := range addresses {
			stack = append(stack, framesOf(inlined[:callsAt(address, &inlined[0], deepest)])...)
		}
		// With no counts, the time was spent where the stack starts. Our runtime's frames have no names.
		if counts == 0 && (len(addresses) == 0 || callsAt(addresses[0], &inlined[0], 1) == 0) {
			stack = append([]frame{{function: "runtime.(phiscope)"}}, stack...)
		}
		use(words[:counts], stack)
		words = words[counts+1+len(addresses):]
	}
}

func framesOf(callers []uintptr) (stack []frame) {
	for frames, more := runtime.CallersFrames(callers), len(callers) > 0; more; {
		var f runtime.Frame
		f, more = frames.Next()
		// The upper half says which of several inlined calls is meant.
		stack = append(stack, frame{uint64(uint32(f.PC)), f.Function, f.File, f.Line})
	}
	return stack
}
