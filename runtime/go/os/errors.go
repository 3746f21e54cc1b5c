package os

import (
	"internal/phios/fs"
	"internal/phios/syscall"
)

// The general errors, for errors.Is.
var (
	ErrInvalid    = fs.ErrInvalid
	ErrPermission = fs.ErrPermission
	ErrExist      = fs.ErrExist
	ErrNotExist   = fs.ErrNotExist
	ErrClosed     = fs.ErrClosed
)

// A PathError says which operation on which file failed, and why.
type PathError = fs.PathError

// A SyscallError says which system call failed, and why.
type SyscallError struct {
	Syscall string
	Err     error
}

func (e *SyscallError) Error() string { return e.Syscall + ": " + e.Err.Error() }
func (e *SyscallError) Unwrap() error { return e.Err }

// IsExist reports whether err says that a file exists. It does not look inside wrapped errors.
func IsExist(err error) bool { return isCaseOf(err, ErrExist) }

// IsNotExist reports whether err says that a file does not exist.
func IsNotExist(err error) bool { return isCaseOf(err, ErrNotExist) }

// IsPermission reports whether err says that permission is denied.
func IsPermission(err error) bool { return isCaseOf(err, ErrPermission) }

func isCaseOf(err, general error) bool {
	switch wrapper := err.(type) {
	case *PathError:
		err = wrapper.Err
	case *SyscallError:
		err = wrapper.Err
	}
	errno, ok := err.(syscall.Errno)
	return err == general || ok && errno.Is(general)
}

// failure returns nil if errno is 0.
//
//go:noinline
func failure(op, path string, errno syscall.Errno) error {
	if errno == 0 {
		return nil
	}
	return &PathError{Op: op, Path: path, Err: errno}
}
