// Package context stands in for Go's, with what testing's Context methods need.
package context

import (
	"errors"
	"time"
)

// A Context carries a deadline, a signal to stop, and values.
type Context interface {
	Deadline() (deadline time.Time, ok bool)
	Done() <-chan struct{}
	Err() error
	Value(key any) any
}

// Canceled is the Err of a context that was canceled.
var Canceled = errors.New("context canceled")
