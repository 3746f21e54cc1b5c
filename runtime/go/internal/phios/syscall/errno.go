// Package syscall holds the error numbers of the stand-in for os, under the name that %T prints.
package syscall

import (
	"errors"
	"internal/phios/fs"
)

// An Errno is an error number of Linux's.
type Errno uintptr

const (
	EPERM      Errno = 1
	ENOENT     Errno = 2
	EINTR      Errno = 4
	EAGAIN     Errno = 11
	EACCES     Errno = 13
	EEXIST     Errno = 17
	ENOTDIR    Errno = 20
	EISDIR     Errno = 21
	EINVAL     Errno = 22
	ENFILE     Errno = 23
	EMFILE     Errno = 24
	ENOSYS     Errno = 38
	ENOTEMPTY  Errno = 39
	EOPNOTSUPP Errno = 95
	ETIMEDOUT  Errno = 110
)

//phiscope:runtime rt_errno_text
func describe(e Errno) string

func (e Errno) Error() string { return describe(e) }

func (e Errno) Timeout() bool   { return e == EAGAIN || e == ETIMEDOUT }
func (e Errno) Temporary() bool { return e == EINTR || e == ENFILE || e == EMFILE || e.Timeout() }

// A RawConn is only named, by a method of os.File.
type RawConn interface{ Control(func(uintptr)) error }

// Is says which of the general errors this one is a case of.
func (e Errno) Is(target error) bool {
	switch e {
	case EPERM, EACCES:
		return target == fs.ErrPermission
	case EEXIST, ENOTEMPTY:
		return target == fs.ErrExist
	case ENOENT:
		return target == fs.ErrNotExist
	case ENOSYS, EOPNOTSUPP:
		return target == errors.ErrUnsupported
	}
	return false
}
