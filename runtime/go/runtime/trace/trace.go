// Package trace lets programs that offer tracing build. phiscope has no tracer, so Start fails,
// and annotations do what they do in Go while tracing is off.
package trace

import (
	"context"
	"errors"
	"io"
)

func Start(w io.Writer) error { return errors.New("trace: phiscope's runtime has no tracer") }
func Stop()                   {}
func IsEnabled() bool         { return false }

type (
	Task   struct{}
	Region struct{}
)

func NewTask(ctx context.Context, taskType string) (context.Context, *Task) { return ctx, new(Task) }
func StartRegion(ctx context.Context, regionType string) *Region            { return new(Region) }
func WithRegion(ctx context.Context, regionType string, fn func())          { fn() }
func Log(ctx context.Context, category, message string)                     {}
func Logf(ctx context.Context, category, format string, args ...any)        {}
func (*Task) End()                                                          {}
func (*Region) End()                                                        {}
