package fmt

import (
	"internal/phitext"
	"io"
	"os"
)

// Scanner is implemented by a value that reads its own form as text.
type Scanner interface {
	Scan(state ScanState, verb rune) error
}

// ScanState gives a Scanner the input.
type ScanState interface {
	ReadRune() (r rune, size int, err error)
	UnreadRune() error
	SkipSpace()
	Token(skipSpace bool, f func(rune) bool) (token []byte, err error)
	Width() (wid int, ok bool)
	Read(buf []byte) (n int, err error)
}

// Scan reads values, separated by any white space, from standard input.
func Scan(a ...any) (n int, err error) { return Fscan(os.Stdin, a...) }

// Scanln is Scan for values that make up exactly one line.
func Scanln(a ...any) (n int, err error) { return Fscanln(os.Stdin, a...) }

// Scanf reads values from standard input as the format says.
func Scanf(format string, a ...any) (n int, err error) { return Fscanf(os.Stdin, format, a...) }

// Sscan is Scan from a string.
func Sscan(str string, a ...any) (n int, err error) { return Fscan(&runeBuffer{ahead: str}, a...) }

// Sscanln is Scanln from a string.
func Sscanln(str string, a ...any) (n int, err error) { return Fscanln(&runeBuffer{ahead: str}, a...) }

// Sscanf is Scanf from a string.
func Sscanf(str string, format string, a ...any) (n int, err error) {
	return Fscanf(&runeBuffer{ahead: str}, format, a...)
}

// Fscan is Scan from r.
func Fscan(r io.Reader, a ...any) (n int, err error) {
	defer catchScanFailure(&err)
	newInput(r, newlineIsSpace).operands(a, &n)
	return
}

// Fscanln is Scanln from r.
func Fscanln(r io.Reader, a ...any) (n int, err error) {
	defer catchScanFailure(&err)
	in := newInput(r, newlineEnds)
	in.operands(a, &n)
	in.expectLineEnd("expected newline")
	return
}

// Fscanf is Scanf from r.
func Fscanf(r io.Reader, format string, a ...any) (n int, err error) {
	defer catchScanFailure(&err)
	in := newInput(r, newlineIsMatched)
	for format = in.matchText(format); format != ""; format = in.matchText(format) {
		width, rest := leadingWidth(format[1:])
		verb, size := rune(0xfffd), 0
		if rest != "" {
			verb, size = phitext.FirstRune(rest)
		}
		format = rest[size:]
		if verb != 'c' {
			in.SkipSpace()
		}
		if verb == '%' {
			in.expectMore()
			in.require(in.skip("%"), "missing literal %")
			continue
		}
		in.require(n < len(a), "too few operands for format '%"+rest+"'")
		in.width, in.count = width, 0
		in.operand(a[n], verb)
		in.width = unlimited
		n++
	}
	in.require(n == len(a), "too many operands")
	return
}

func (in *input) operands(a []any, done *int) {
	for _, operand := range a {
		in.operand(operand, 'v')
		*done++
	}
}

func leadingWidth(format string) (width int, rest string) {
	digits := 0
	for digits < len(format) && phitext.Digit(rune(format[digits])) < 10 {
		digits++
	}
	if value, ok := phitext.Number(format[:digits], 10); ok && value < unlimited {
		return int(value), format[digits:]
	}
	return unlimited, format[digits:]
}

// matchText matches the format against the input up to the next verb, and returns the rest.
func (in *input) matchText(format string) string {
	whole := format
	for format != "" {
		r, size := phitext.FirstRune(format)
		if phitext.IsSpace(r) {
			format = in.matchSpace(format)
			continue
		}
		if r == '%' {
			in.require(len(format) > 1, "missing verb: % at end of format string")
			if format[1] != '%' {
				break
			}
			size++
		}
		if in.mustNext() != r {
			in.UnreadRune()
			// A %% that comes first gets another chance as a verb, which may skip space.
			in.require(r == '%' && format == whole, "input does not match format")
			break
		}
		format = format[size:]
	}
	return format
}

// matchSpace matches the run of white space that starts the format. Newlines must pair off, and
// spaces next to one are optional; a run without a newline needs at least one space.
func (in *input) matchSpace(format string) string {
	sawNewline, last := false, ' '
	for format != "" {
		r, size := phitext.FirstRune(format)
		if !phitext.IsSpace(r) {
			break
		}
		if last, format = r, format[size:]; r == '\n' {
			sawNewline = true
			in.expectLineEnd("newline in format does not match input")
		}
	}
	if last == '\n' {
		return format
	}
	r := in.next()
	if !sawNewline {
		in.require(r == end || phitext.IsSpace(r), "expected space in input to match format")
		in.require(r != '\n', "newline in input does not match format")
	}
	if in.pastBlanks(r) != end {
		in.UnreadRune()
	}
	return format
}

func (in *input) expectLineEnd(complaint string) {
	r := in.pastBlanks(in.next())
	in.require(r == '\n' || r == end, complaint)
}

// pastBlanks returns the first rune, from r on, that is a newline or not a space.
func (in *input) pastBlanks(r rune) rune {
	for r != '\n' && phitext.IsSpace(r) {
		r = in.next()
	}
	return r
}
