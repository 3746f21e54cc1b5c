package fmt

// Formatter is implemented by a value that handles every verb itself.
type Formatter interface{ Format(f State, verb rune) }

// State gives a Formatter the output, and the options of the verb in hand.
type State interface {
	Write(b []byte) (n int, err error)
	Width() (wid int, ok bool)
	Precision() (prec int, ok bool)
	Flag(c int) bool
}

// FormatString rebuilds the directive, such as "%-8.2f", that led to a call of Format.
func FormatString(state State, verb rune) string {
	directive := "%"
	for _, flag := range " +-#0" {
		if state.Flag(int(flag)) {
			directive += string(flag)
		}
	}
	if width, ok := state.Width(); ok {
		directive += Sprint(width)
	}
	if precision, ok := state.Precision(); ok {
		directive += Sprint(".", precision)
	}
	return directive + string(verb)
}

// state is filled in by the engine, which knows its layout.
type state struct {
	written          []byte
	width, precision int    // -1 if absent
	flags            uint64 // a bit for each flag, numbered by its character
}

func (s *state) Width() (int, bool)     { return max(s.width, 0), s.width >= 0 }
func (s *state) Precision() (int, bool) { return max(s.precision, 0), s.precision >= 0 }
func (s *state) Flag(c int) bool        { return s.flags>>uint(c)&1 != 0 }

func (s *state) Write(b []byte) (int, error) {
	s.written = append(s.written, b...)
	return len(b), nil
}

func (s *state) WriteString(text string) (int, error) {
	s.written = append(s.written, text...)
	return len(text), nil
}
