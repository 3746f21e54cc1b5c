package pprof

import (
	"context"
	"maps"
	"slices"
)

// A LabelSet holds keys and values in turn. Labels travel in contexts, and reach no profile.
type LabelSet struct{ list []string }

type labelsKey struct{}

func labelsOf(ctx context.Context) map[string]string {
	labels, _ := ctx.Value(labelsKey{}).(map[string]string)
	return labels
}

func Labels(args ...string) LabelSet {
	if len(args)%2 != 0 {
		panic("uneven number of arguments to pprof.Labels")
	}
	return LabelSet{slices.Clone(args)}
}

func WithLabels(ctx context.Context, labels LabelSet) context.Context {
	all := map[string]string{}
	maps.Copy(all, labelsOf(ctx))
	for rest := labels.list; len(rest) > 0; rest = rest[2:] {
		all[rest[0]] = rest[1]
	}
	return context.WithValue(ctx, labelsKey{}, all)
}

func Label(ctx context.Context, key string) (string, bool) {
	value, ok := labelsOf(ctx)[key]
	return value, ok
}

// ForLabels calls f with each label, in the order of the keys, until it returns false.
func ForLabels(ctx context.Context, f func(key, value string) bool) {
	labels := labelsOf(ctx)
	for _, key := range slices.Sorted(maps.Keys(labels)) {
		if !f(key, labels[key]) {
			return
		}
	}
}

func SetGoroutineLabels(ctx context.Context) {}

func Do(ctx context.Context, labels LabelSet, f func(context.Context)) { f(WithLabels(ctx, labels)) }
