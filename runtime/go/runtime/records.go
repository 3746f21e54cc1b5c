package runtime

import "internal/phirt"

// A StackRecord holds the innermost calls of a stack, and then zeros.
type StackRecord struct{ Stack0 [32]uintptr }

func (r *StackRecord) Stack() []uintptr { return untilZero(r.Stack0[:]) }

func untilZero(calls []uintptr) []uintptr {
	for i, call := range calls {
		if call == 0 {
			return calls[:i]
		}
	}
	return calls
}

//phiscope:runtime rt_all_callers
func allCallers(records *StackRecord, count, depth int) int

// GoroutineProfile returns the number of goroutines, and fills in their stacks if all fit.
func GoroutineProfile(p []StackRecord) (n int, ok bool) {
	clear(p)
	var first *StackRecord
	if len(p) > 0 {
		first = &p[0]
	}
	n = allCallers(first, len(p), len(first.Stack0))
	return n, n <= len(p)
}

// ThreadCreateProfile returns the number of threads. Only the runtime starts them, so their
// stacks are empty.
func ThreadCreateProfile(p []StackRecord) (n int, ok bool) {
	_, _, n = phirt.Counts()
	clear(p)
	return n, n <= len(p)
}

type BlockProfileRecord struct {
	Count, Cycles int64
	StackRecord
}

// Waiting is not sampled, so these profiles are empty.
func BlockProfile(p []BlockProfileRecord) (n int, ok bool) { return 0, true }
func MutexProfile(p []BlockProfileRecord) (n int, ok bool) { return 0, true }
