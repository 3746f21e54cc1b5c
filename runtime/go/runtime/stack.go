package runtime

//phiscope:runtime rt_callers
func callers(skip int, counters *uintptr, capacity int) int

//go:noescape
//phiscope:runtime rt_symbolize
func symbolize(counter uintptr, into *symbol)

//phiscope:runtime rt_stack
func describeStack(all bool) string

// Callers fills pc with the calls on the stack, one for each even if it was inlined, and returns
// how many it wrote. A skip of 0 starts at Callers itself.
func Callers(skip int, pc []uintptr) int {
	if len(pc) == 0 {
		return 0
	}
	return callers(skip, &pc[0], len(pc))
}

// Caller describes one call on the stack. A skip of 0 is the call of Caller.
func Caller(skip int) (pc uintptr, file string, line int, ok bool) {
	if callers(skip+1, &pc, 1) == 0 {
		return 0, "", 0, false
	}
	f := lookUp(pc - 1)
	return pc - 1, f.file, f.line, true
}

// Stack writes a traceback of this goroutine, or of all, and returns its length.
func Stack(buf []byte, all bool) int { return copy(buf, describeStack(all)) }

// A Func describes a function. Most are records of the linker's, so that they can be compared.
type Func struct {
	name     string
	entry, _ uint32
}

// symbol mirrors Symbol in the runtime image.
type symbol struct {
	name, file string
	line       int
	entry      uintptr
	function   *Func
	inlined    bool
}

func (s *symbol) asFunc() *Func {
	if s.function != nil || s.name == "" {
		return s.function
	}
	return &Func{name: s.name, entry: uint32(s.entry)}
}

func lookUp(pc uintptr) (f symbol) {
	symbolize(pc, &f)
	// A frame that only stands for one of Go's lies where libraries expect the runtime's.
	if f.file == "runtime.go" && builtWith != "" {
		f.file = builtWith + "/src/runtime/phiscope_runtime.go"
	}
	return f
}

// FuncForPC returns the function that holds pc, or nil.
func FuncForPC(pc uintptr) *Func {
	f := lookUp(pc)
	return f.asFunc()
}

func (f *Func) Name() string {
	if f == nil {
		return ""
	}
	return f.name
}

func (f *Func) Entry() uintptr { return uintptr(f.entry) }

func (f *Func) FileLine(pc uintptr) (file string, line int) {
	place := lookUp(pc)
	return place.file, place.line
}

// A Frame describes one call.
type Frame struct {
	PC       uintptr
	Func     *Func // nil if the call was inlined
	Function string
	File     string
	Line     int
	Entry    uintptr
}

// Frames steps through the result of Callers.
type Frames struct{ rest []uintptr }

func CallersFrames(callers []uintptr) *Frames { return &Frames{callers} }

func (ci *Frames) Next() (frame Frame, more bool) {
	for len(ci.rest) > 0 && frame.Function == "" {
		pc := ci.rest[0] - 1
		ci.rest = ci.rest[1:]
		if f := lookUp(pc); f.name != "" {
			frame = Frame{PC: pc, Function: f.name, File: f.file, Line: f.line, Entry: f.entry}
			if !f.inlined {
				frame.Func = f.asFunc()
			}
		}
	}
	return frame, len(ci.rest) > 0
}
