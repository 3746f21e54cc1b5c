package fmt

import "errors"

// Errorf returns an error whose message is formatted. It wraps the operand of each %w.
//
//go:noinline
func Errorf(format string, a ...any) (err error) {
	message := renderString(&shared, wrapping, format, a)
	switch len(shared.wrapped) {
	case 0:
		return errors.New(message)
	case 1:
		cause, _ := a[shared.wrapped[0]].(error)
		return &wrapError{message, cause}
	}
	var causes []error
	previous := int32(-1)
	for _, index := range shared.wrapped {
		if cause, ok := a[index].(error); ok && index != previous {
			causes = append(causes, cause)
		}
		previous = index
	}
	return &wrapErrors{message, causes}
}

type wrapError struct {
	msg string
	err error
}

func (e *wrapError) Error() string { return e.msg }
func (e *wrapError) Unwrap() error { return e.err }

type wrapErrors struct {
	msg  string
	errs []error
}

func (e *wrapErrors) Error() string   { return e.msg }
func (e *wrapErrors) Unwrap() []error { return e.errs }
