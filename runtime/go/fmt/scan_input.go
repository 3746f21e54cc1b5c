package fmt

import (
	"errors"
	"internal/phitext"
	"io"
)

type newlineRule int

const (
	newlineIsSpace newlineRule = iota
	newlineEnds
	newlineIsMatched
)

const (
	end       = -1 // what next returns when no input is left
	unlimited = 1 << 30
)

// input is the ScanState. Its methods fail by panicking with a scanFailure.
type input struct {
	source   io.RuneScanner
	newlines newlineRule
	ended    bool
	width    int // how many runes the operand in hand may take
	count    int // how many it has taken
	token    []byte
}

func newInput(r io.Reader, newlines newlineRule) *input {
	source, ok := r.(io.RuneScanner)
	if !ok {
		source = &runeBuffer{reader: r}
	}
	return &input{source: source, newlines: newlines, width: unlimited}
}

type scanFailure struct{ err error }

func catchScanFailure(err *error) {
	switch cause := recover().(type) {
	case nil:
	case scanFailure:
		*err = cause.err
	default:
		panic(cause)
	}
}

func (in *input) fail(complaint string) { panic(scanFailure{errors.New(complaint)}) }

func (in *input) require(condition bool, complaint string) {
	if !condition {
		in.fail(complaint)
	}
}

func (in *input) Read([]byte) (int, error) {
	return 0, errors.New("ScanState's Read should not be called. Use ReadRune")
}

func (in *input) ReadRune() (r rune, size int, err error) {
	if in.ended || in.width != unlimited && in.count >= in.width {
		return 0, 0, io.EOF
	}
	r, size, err = in.source.ReadRune()
	if err == nil {
		in.count++
	}
	in.ended = err == io.EOF || err == nil && r == '\n' && in.newlines == newlineEnds
	return r, size, err
}

func (in *input) UnreadRune() error {
	in.source.UnreadRune()
	in.ended = false
	in.count--
	return nil
}

func (in *input) Width() (int, bool) {
	if in.width == unlimited {
		return 0, false
	}
	return in.width, true
}

func (in *input) SkipSpace() {
	for r := in.next(); r != end; r = in.next() {
		if !phitext.IsSpace(r) {
			in.UnreadRune()
			return
		}
		in.require(r != '\n' || in.newlines == newlineIsSpace, "unexpected newline")
	}
}

func (in *input) Token(skipSpace bool, f func(rune) bool) (token []byte, err error) {
	defer catchScanFailure(&err)
	if skipSpace {
		in.SkipSpace()
	}
	if f == nil {
		f = isWordRune
	}
	in.token = in.token[:0]
	in.takeWhile(f)
	return in.token, nil
}

func isWordRune(r rune) bool { return !phitext.IsSpace(r) }

func (in *input) next() rune {
	r, _, err := in.ReadRune()
	if err == io.EOF {
		return end
	}
	if err != nil {
		panic(scanFailure{err})
	}
	return r
}

// mustNext is next in the middle of something.
func (in *input) mustNext() rune {
	r := in.next()
	if r == end {
		panic(scanFailure{io.ErrUnexpectedEOF})
	}
	return r
}

// expectMore fails with io.EOF if no input is left.
func (in *input) expectMore() {
	if in.next() == end {
		panic(scanFailure{io.EOF})
	}
	in.UnreadRune()
}

// nextOf reads the next rune if it is one of the ASCII choices, and otherwise returns 0.
func (in *input) nextOf(choices string) byte {
	r := in.next()
	if 0 < r && r < 0x80 && phitext.IndexByte(choices, int(r)) >= 0 {
		return byte(r)
	}
	if r != end {
		in.UnreadRune()
	}
	return 0
}

func (in *input) skip(choices string) bool { return in.nextOf(choices) != 0 }

// take adds the next rune to the token, if it is one of the choices.
func (in *input) take(choices string) bool {
	c := in.nextOf(choices)
	if c != 0 {
		in.token = append(in.token, c)
	}
	return c != 0
}

func (in *input) takeAll(choices string) {
	for in.take(choices) {
	}
}

// takeWord takes as much of a lowercase word as comes next, in either case, and returns how much.
func (in *input) takeWord(word string) (length int) {
	for length < len(word) && in.take(string([]byte{word[length], word[length] &^ 0x20})) {
		length++
	}
	return length
}

func (in *input) takeWhile(wanted func(rune) bool) {
	for r := in.next(); r != end; r = in.next() {
		if !wanted(r) {
			in.UnreadRune()
			return
		}
		in.token = append(in.token, string(r)...)
	}
}

// runeBuffer makes a RuneScanner of a string or a Reader, from which it takes no byte early.
type runeBuffer struct {
	reader io.Reader // nil for a string
	ahead  string    // read but not yet decoded
	last   string    // ahead as it was before the last rune
	cell   [1]byte
}

// Read is never called: it lets the buffer pass for the Reader that Fscan takes.
func (b *runeBuffer) Read([]byte) (int, error) { return 0, io.EOF }

func (b *runeBuffer) ReadRune() (r rune, size int, err error) {
	for !startsWithRune(b.ahead) && err == nil {
		err = b.readByte()
	}
	if b.ahead == "" || err != nil && err != io.EOF {
		return 0, 0, err
	}
	r, size = phitext.FirstRune(b.ahead)
	b.last, b.ahead = b.ahead, b.ahead[size:]
	return r, size, nil
}

func (b *runeBuffer) UnreadRune() error {
	if b.last == "" {
		return errors.New("fmt: scanning called UnreadRune with no rune available")
	}
	b.ahead, b.last = b.last, ""
	return nil
}

func (b *runeBuffer) readByte() error {
	if b.reader == nil {
		return io.EOF
	}
	n, err := b.reader.Read(b.cell[:])
	if n == 0 {
		return err
	}
	b.ahead += string(b.cell[:])
	return nil
}

// startsWithRune reports whether more bytes could not change how the start of s decodes.
func startsWithRune(s string) bool {
	if s == "" {
		return false
	}
	last := s[len(s)-1]
	switch lead := s[0]; {
	case lead < 0xc2 || lead > 0xf4 || len(s) > 1 && last&0xc0 != 0x80:
		return true
	case lead < 0xe0:
		return len(s) >= 2
	case lead < 0xf0:
		return len(s) >= 3
	}
	return len(s) >= 4
}
