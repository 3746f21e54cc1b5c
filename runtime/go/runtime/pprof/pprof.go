// Package pprof lets programs that offer profiling build. phiscope has no profiler, so asking for
// a profile is an error; perf reads its executables.
package pprof

import (
	"context"
	"errors"
	"io"
	"runtime"
)

var errNoProfiler = errors.New("pprof: phiscope's runtime has no profiler")

func StartCPUProfile(w io.Writer) error  { return errNoProfiler }
func StopCPUProfile()                    {}
func WriteHeapProfile(w io.Writer) error { return errNoProfiler }

// A Profile is one of those that Go defines. Only "goroutine" has any content, and only as text.
type Profile struct{ name string }

func Profiles() []*Profile {
	return []*Profile{{"allocs"}, {"block"}, {"goroutine"}, {"heap"}, {"mutex"}, {"threadcreate"}}
}

func Lookup(name string) *Profile {
	for _, profile := range Profiles() {
		if profile.name == name {
			return profile
		}
	}
	return nil
}

func (p *Profile) Name() string { return p.name }

func (p *Profile) Count() int {
	if p.name == "goroutine" {
		return runtime.NumGoroutine()
	}
	return 0
}

func (p *Profile) WriteTo(w io.Writer, debug int) error {
	if p.name != "goroutine" || debug == 0 {
		return errNoProfiler
	}
	for size := 1 << 16; ; size *= 4 {
		text := make([]byte, size)
		if n := runtime.Stack(text, true); n < size {
			_, err := w.Write(text[:n])
			return err
		}
	}
}

// A LabelSet holds keys and values in turn. Labels travel in contexts, and reach no profile.
type LabelSet struct{ list []string }

type labelKey string

func Labels(args ...string) LabelSet {
	if len(args)%2 != 0 {
		panic("uneven number of arguments to pprof.Labels")
	}
	return LabelSet{append([]string(nil), args...)}
}

func WithLabels(ctx context.Context, labels LabelSet) context.Context {
	for rest := labels.list; len(rest) > 0; rest = rest[2:] {
		ctx = context.WithValue(ctx, labelKey(rest[0]), rest[1])
	}
	return ctx
}

func Label(ctx context.Context, key string) (string, bool) {
	value, ok := ctx.Value(labelKey(key)).(string)
	return value, ok
}

func SetGoroutineLabels(ctx context.Context) {}

func Do(ctx context.Context, labels LabelSet, f func(context.Context)) { f(WithLabels(ctx, labels)) }
