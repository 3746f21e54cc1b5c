// Package errors makes errors, joins them, and searches the trees that wrapping forms.
package errors

// ErrUnsupported says that an operation cannot be done at all.
var ErrUnsupported = New("unsupported operation")

// New returns a distinct error with the given message.
func New(text string) error { return &errorString{text} }

type errorString struct{ s string }

func (e *errorString) Error() string { return e.s }

// Join returns an error that wraps those of errs that are not nil, or nil if there are none.
// Its message has a line for each.
func Join(errs ...error) error {
	var kept []error
	for _, err := range errs {
		if err != nil {
			kept = append(kept, err)
		}
	}
	if kept == nil {
		return nil
	}
	return &joinError{kept[:len(kept):len(kept)]}
}

type joinError struct{ errs []error }

func (e *joinError) Error() string {
	var lines []byte
	for _, err := range e.errs {
		lines = append(append(lines, err.Error()...), '\n')
	}
	return string(lines[:len(lines)-1])
}

func (e *joinError) Unwrap() []error { return e.errs }
