// Package fs holds what the stand-in for os shares with Go's io/fs, under the name that %T prints.
package fs

import "errors"

var (
	ErrInvalid    = errors.New("invalid argument")
	ErrPermission = errors.New("permission denied")
	ErrExist      = errors.New("file already exists")
	ErrNotExist   = errors.New("file does not exist")
	ErrClosed     = errors.New("file already closed")
)

// A PathError says which operation on which file failed, and why.
type PathError struct {
	Op   string
	Path string
	Err  error
}

func (e *PathError) Error() string { return e.Op + " " + e.Path + ": " + e.Err.Error() }
func (e *PathError) Unwrap() error { return e.Err }

func (e *PathError) Timeout() bool {
	cause, ok := e.Err.(interface{ Timeout() bool })
	return ok && cause.Timeout()
}

// These are only named, by methods of os.File.
type (
	FileInfo interface{ Mode() FileMode }
	DirEntry interface{ Type() FileMode }
)

// A FileMode holds a file's permissions in its low nine bits, and its kind in its high ones.
type FileMode uint32

// The bits that String shows as d, L, D, p, S, c and ?.
const kinds FileMode = 0x8f280000

func (m FileMode) IsDir() bool     { return m>>31 != 0 }
func (m FileMode) IsRegular() bool { return m.Type() == 0 }
func (m FileMode) Perm() FileMode  { return m & 0o777 }
func (m FileMode) Type() FileMode  { return m & kinds }

func (m FileMode) String() string {
	var text []byte
	for i, letter := range "dalTLDpSugct?" {
		if m>>(31-i)&1 != 0 {
			text = append(text, byte(letter))
		}
	}
	if text == nil {
		text = append(text, '-')
	}
	for i, letter := range "rwxrwxrwx" {
		if m>>(8-i)&1 == 0 {
			letter = '-'
		}
		text = append(text, byte(letter))
	}
	return string(text)
}
