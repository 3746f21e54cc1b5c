package testing

import (
	"fmt"
	"reflect"
)

// F is passed to each fuzz test. Only its seeds are run: phiscope generates no inputs.
type F struct {
	*common
	seeds  [][]any
	fuzzed bool
}

// Add adds a seed: one list of arguments for the function given to Fuzz.
func (f *F) Add(args ...any) {
	for _, argument := range args {
		switch argument.(type) {
		case []byte, string, bool, float32, float64, int, int8, int16, int32, int64, uint, uint8, uint16, uint32, uint64:
		default:
			panic(fmt.Sprintf("testing: unsupported type to Add %T", argument))
		}
	}
	f.seeds = append(f.seeds, append([]any(nil), args...))
}

// Fuzz calls ff, a func(*T, ...), in a subtest for each seed.
func (f *F) Fuzz(ff any) {
	target := reflect.ValueOf(ff)
	switch {
	case f.fuzzed:
		panic("testing: F.Fuzz called more than once")
	case target.Kind() != reflect.Func:
		panic("testing: F.Fuzz must receive a function")
	case target.Type().NumIn() < 2 || target.Type().In(0) != reflect.TypeFor[*T]():
		panic("testing: fuzz target must receive at least two arguments, where the first argument is a *T")
	case target.Type().NumOut() != 0:
		panic("testing: fuzz target must not return a value")
	}
	f.fuzzed = true
	for i, seed := range f.seeds {
		arguments := f.arguments(target.Type(), seed)
		(&T{f.common}).Run(fmt.Sprint("seed#", i), func(t *T) {
			target.Call(append([]reflect.Value{reflect.ValueOf(t)}, arguments...))
		})
	}
}

func (f *F) arguments(target reflect.Type, seed []any) (values []reflect.Value) {
	if wanted := target.NumIn() - 1; len(seed) != wanted {
		f.Fatalf("wrong number of values in corpus entry: %d, want %d", len(seed), wanted)
	}
	for i, argument := range seed {
		if wanted := target.In(1 + i); reflect.TypeOf(argument) != wanted {
			f.Fatalf("mismatched types in corpus entry: %T, want %v", argument, wanted)
		}
		values = append(values, reflect.ValueOf(argument))
	}
	return values
}
