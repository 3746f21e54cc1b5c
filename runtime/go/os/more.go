package os

import (
	"internal/phios/fs"
	"internal/phios/syscall"
	"io"
	"time"
)

func (e *SyscallError) Timeout() bool { return (&PathError{Err: e.Err}).Timeout() }

// The other methods are declared so that a program which asks for one at run time is refused.

//phiscope:unsupported this method where Go is not installed
func (f *File) Readdir(n int) ([]fs.FileInfo, error)

//phiscope:unsupported this method where Go is not installed
func (f *File) Readdirnames(n int) ([]string, error)

//phiscope:unsupported this method where Go is not installed
func (f *File) ReadDir(n int) ([]fs.DirEntry, error)

//phiscope:unsupported this method where Go is not installed
func (f *File) Stat() (fs.FileInfo, error)

//phiscope:unsupported this method where Go is not installed
func (f *File) ReadAt(b []byte, off int64) (n int, err error)

//phiscope:unsupported this method where Go is not installed
func (f *File) WriteAt(b []byte, off int64) (n int, err error)

//phiscope:unsupported this method where Go is not installed
func (f *File) ReadFrom(r io.Reader) (n int64, err error)

//phiscope:unsupported this method where Go is not installed
func (f *File) WriteTo(w io.Writer) (n int64, err error)

//phiscope:unsupported this method where Go is not installed
func (f *File) Chmod(mode FileMode) error

//phiscope:unsupported this method where Go is not installed
func (f *File) Chown(uid, gid int) error

//phiscope:unsupported this method where Go is not installed
func (f *File) Truncate(size int64) error

//phiscope:unsupported this method where Go is not installed
func (f *File) Chdir() error

//phiscope:unsupported this method where Go is not installed
func (f *File) SyscallConn() (syscall.RawConn, error)

//phiscope:unsupported this method where Go is not installed
func (f *File) SetDeadline(t time.Time) error

//phiscope:unsupported this method where Go is not installed
func (f *File) SetReadDeadline(t time.Time) error

//phiscope:unsupported this method where Go is not installed
func (f *File) SetWriteDeadline(t time.Time) error
