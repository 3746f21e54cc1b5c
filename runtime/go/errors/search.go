package errors

import "internal/phitype"

// Unwrap returns the result of err's method Unwrap() error, or nil if it has none.
func Unwrap(err error) error {
	if wrapper, ok := err.(interface{ Unwrap() error }); ok {
		return wrapper.Unwrap()
	}
	return nil
}

// Is reports whether an error in err's tree equals target, or has an Is method that accepts it.
func Is(err, target error) bool {
	if target == nil {
		return err == nil
	}
	return search(err, sameAs{target})
}

// As finds the first error in err's tree that can be assigned to *target, and assigns it.
// An error with an As method is asked too.
func As(err error, target any) bool {
	if err == nil {
		return false
	}
	pointer := phitype.Open(target)
	if pointer.Type == nil {
		panic("errors: target cannot be nil")
	}
	if pointer.Type.Kind != phitype.Pointer || pointer.Data == nil {
		panic("errors: target must be a non-nil pointer")
	}
	wanted := pointer.Type.Element
	if wanted.Kind != phitype.Interface && !wanted.Implements(phitype.Of((*error)(nil)).Element) {
		panic("errors: *target must be interface or implement error")
	}
	return search(err, assignTo(pointer))
}

// AsType returns the first error in err's tree that has type E. It is As without the pointer.
func AsType[E error](err error) (E, bool) {
	var found E
	if search(err, assertTo[E]{&found}) {
		return found, true
	}
	var zero E
	return zero, false
}

// search tries each error in err's tree, depth first. Being generic, it allocates no closure.
func search[Goal interface{ metBy(error) bool }](err error, goal Goal) bool {
	for ; err != nil; err = Unwrap(err) {
		if goal.metBy(err) {
			return true
		}
		if fork, ok := err.(interface{ Unwrap() []error }); ok {
			for _, branch := range fork.Unwrap() {
				if search(branch, goal) {
					return true
				}
			}
		}
	}
	return false
}

type sameAs struct{ target error }

func (goal sameAs) metBy(err error) bool {
	if phitype.Of(goal.target).Has(phitype.Comparable) && err == goal.target {
		return true
	}
	judge, ok := err.(interface{ Is(error) bool })
	return ok && judge.Is(goal.target)
}

type assignTo phitype.Words

func (goal assignTo) metBy(err error) bool {
	wanted, found := goal.Type.Element, phitype.Open(err)
	if found.Type == wanted || wanted.Kind == phitype.Interface && found.Type.Implements(wanted) {
		phitype.Store(wanted, goal.Data, found)
		return true
	}
	judge, ok := err.(interface{ As(any) bool })
	return ok && judge.As(phitype.Words(goal).Close())
}

type assertTo[E error] struct{ found *E }

func (goal assertTo[E]) metBy(err error) bool {
	if found, ok := err.(E); ok {
		*goal.found = found
		return true
	}
	judge, ok := err.(interface{ As(any) bool })
	if !ok {
		return false
	}
	// Only this rare path pays for a variable in the heap.
	target := new(E)
	ok = judge.As(target)
	*goal.found = *target
	return ok
}
