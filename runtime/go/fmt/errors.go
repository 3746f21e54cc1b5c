package fmt

import "errors"

// Errorf formats a message and makes an error of it, which wraps the operand of each %w.
//
//go:noinline
func Errorf(format string, a ...any) (err error) {
	space := borrow()
	if message := renderString(space, wrapping, format, a); len(space.wrapped) > 0 {
		err = wrap(message, space.wrapped, a)
	} else {
		err = errors.New(message)
	}
	workspaces.Put(space)
	return err
}

// wrap is given the index of the operand of each %w, in ascending order. The number of verbs,
// and not of errors among their operands, decides which Unwrap method the result has.
func wrap(message string, verbs []int32, operands []any) error {
	if len(verbs) == 1 {
		single := &wrapError{msg: message}
		single.err, _ = operands[verbs[0]].(error)
		return single
	}
	several := &wrapErrors{msg: message}
	for i, index := range verbs {
		isRepeated := i > 0 && verbs[i-1] == index
		if cause, isError := operands[index].(error); isError && !isRepeated {
			several.errs = append(several.errs, cause)
		}
	}
	return several
}

// %T and %#v show the names of these types and their fields, so those must be Go's.
type (
	wrapError struct {
		msg string
		err error
	}
	wrapErrors struct {
		msg  string
		errs []error
	}
)

func (single *wrapError) Error() string     { return single.msg }
func (single *wrapError) Unwrap() error     { return single.err }
func (several *wrapErrors) Error() string   { return several.msg }
func (several *wrapErrors) Unwrap() []error { return several.errs }
