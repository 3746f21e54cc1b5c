// Package fmt prints and scans values as text.
//
// The formatting itself is precompiled, in runtime/image/src/fmt, so that a program that prints
// compiles only the few functions here that it reaches.
package fmt

import (
	"io"
	"os"
	"sync"
)

// Stringer is implemented by a value that has its own form as text.
type Stringer interface{ String() string }

// GoStringer is implemented by a value that has its own form for %#v.
type GoStringer interface{ GoString() string }

// Print writes to standard output its operands, with a space between two that are not strings.
func Print(a ...any) (n int, err error) { return toStdout(plain, "", a) }

// Fprint writes to w what Print prints.
func Fprint(w io.Writer, a ...any) (n int, err error) { return toWriter(w, plain, "", a) }

// Sprint returns what Print prints.
func Sprint(a ...any) string { return renderString(&shared, plain, "", a) }

// Append appends to b what Print prints.
func Append(b []byte, a ...any) []byte { return toSlice(b, plain, "", a) }

// Println writes to standard output its operands, with spaces between and a newline after.
func Println(a ...any) (n int, err error) { return toStdout(line, "", a) }

// Fprintln writes to w what Println prints.
func Fprintln(w io.Writer, a ...any) (n int, err error) { return toWriter(w, line, "", a) }

// Sprintln returns what Println prints.
func Sprintln(a ...any) string { return renderString(&shared, line, "", a) }

// Appendln appends to b what Println prints.
func Appendln(b []byte, a ...any) []byte { return toSlice(b, line, "", a) }

// Printf writes to standard output its operands as the format says.
func Printf(format string, a ...any) (n int, err error) { return toStdout(formatted, format, a) }

// Fprintf writes to w what Printf prints.
func Fprintf(w io.Writer, format string, a ...any) (n int, err error) {
	return toWriter(w, formatted, format, a)
}

// Sprintf returns what Printf prints.
func Sprintf(format string, a ...any) string { return renderString(&shared, formatted, format, a) }

// Appendf appends to b what Printf prints.
func Appendf(b []byte, format string, a ...any) []byte { return toSlice(b, formatted, format, a) }

type style int

const (
	plain style = iota
	line
	formatted
	wrapping // formatted, with %w
)

// workspace is how the engine hands back more than two words.
type workspace struct {
	text    []byte
	wrapped []int32 // the indexes of the operands of %w, sorted
	state   State   // tells the engine what to allocate for a Formatter
}

// shared serves the calls that hand nothing back, and so only read it.
var shared = workspace{state: (*state)(nil)}

var workspaces sync.Pool

func borrow() *workspace {
	if w, ok := workspaces.Get().(*workspace); ok {
		return w
	}
	return &workspace{state: shared.state}
}

//phiscope:runtime rt_fmt_string
func renderString(w *workspace, how style, format string, a []any) string

//phiscope:runtime rt_fmt_bytes
func renderBytes(w *workspace, how style, format string, a []any)

// toStdout is toWriter without an interface, so that it reaches one method of os.File only.
//
//go:noinline
func toStdout(how style, format string, a []any) (n int, err error) {
	space := borrow()
	renderBytes(space, how, format, a)
	n, err = os.Stdout.Write(space.text)
	workspaces.Put(space)
	return n, err
}

//go:noinline
func toWriter(w io.Writer, how style, format string, a []any) (n int, err error) {
	space := borrow()
	renderBytes(space, how, format, a)
	n, err = w.Write(space.text)
	workspaces.Put(space)
	return n, err
}

//go:noinline
func toSlice(b []byte, how style, format string, a []any) []byte {
	space := borrow()
	renderBytes(space, how, format, a)
	b = append(b, space.text...)
	workspaces.Put(space)
	return b
}
