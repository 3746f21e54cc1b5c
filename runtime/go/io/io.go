// Package io stands in for Go's, with the interfaces and errors that fmt and os mention.
package io

import "errors"

var (
	// EOF is what a Reader returns when no input is left.
	EOF = errors.New("EOF")
	// ErrUnexpectedEOF means that the input ended in the middle of something.
	ErrUnexpectedEOF = errors.New("unexpected EOF")
	// ErrShortWrite means that a write took less than it was given, and did not say why.
	ErrShortWrite = errors.New("short write")
)

// What the offset of a Seek counts from.
const (
	SeekStart   = 0
	SeekCurrent = 1
	SeekEnd     = 2
)

type (
	Reader interface {
		Read(p []byte) (n int, err error)
	}
	Writer interface {
		Write(p []byte) (n int, err error)
	}
	Closer       interface{ Close() error }
	StringWriter interface {
		WriteString(s string) (n int, err error)
	}
	RuneReader interface {
		ReadRune() (r rune, size int, err error)
	}
	RuneScanner interface {
		RuneReader
		UnreadRune() error
	}
	ReadWriter interface {
		Reader
		Writer
	}
	ReadCloser interface {
		Reader
		Closer
	}
	WriteCloser interface {
		Writer
		Closer
	}
)

// Discard is a Writer that does nothing, successfully.
var Discard Writer = discard{}

type discard struct{}

func (discard) Write(p []byte) (int, error)       { return len(p), nil }
func (discard) WriteString(s string) (int, error) { return len(s), nil }

func (discard) ReadFrom(r Reader) (n int64, err error) {
	all, err := ReadAll(r)
	return int64(len(all)), err
}

// WriteString writes s to w, through its WriteString method if it has one.
func WriteString(w Writer, s string) (n int, err error) {
	if direct, ok := w.(StringWriter); ok {
		return direct.WriteString(s)
	}
	return w.Write([]byte(s))
}

// ReadAll reads until the end of the input, which is not an error.
func ReadAll(r Reader) (all []byte, err error) {
	for err == nil {
		if len(all) == cap(all) {
			all = append(make([]byte, 0, 2*len(all)+512), all...)
		}
		var n int
		n, err = r.Read(all[len(all):cap(all)])
		all = all[:len(all)+n]
	}
	if err == EOF {
		return all, nil
	}
	return all, err
}
