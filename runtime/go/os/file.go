package os

import (
	"internal/phios/fs"
	"internal/phios/syscall"
	"internal/phirt"
	"io"
	"unsafe"
)

// Linux's numbers for system calls.
const (
	sysRead, sysWrite, sysOpen, sysClose, sysLseek, sysGetpid, sysFsync = 0, 1, 2, 3, 8, 39, 74
	sysGetcwd, sysChdir, sysMkdir, sysRmdir, sysUnlink, sysGetdents     = 79, 80, 83, 84, 87, 217
)

// A File is an open file.
type File struct {
	descriptor uintptr
	name       string
}

const closed = ^uintptr(0)

// The standard streams.
var (
	Stdin  = &File{0, "/dev/stdin"}
	Stdout = &File{1, "/dev/stdout"}
	Stderr = &File{2, "/dev/stderr"}
)

// Name returns the name that the file was opened by.
func (f *File) Name() string { return f.name }

// Fd returns the file's descriptor.
func (f *File) Fd() uintptr {
	if f == nil {
		return closed
	}
	return f.descriptor
}

// call makes a system call on the file.
//
//go:noinline
func (f *File) call(op string, number, a, b uintptr) (int, error) {
	if f == nil {
		return 0, fs.ErrInvalid
	}
	cause := fs.ErrClosed
	if f.descriptor != closed {
		result, errno := phirt.SlowSyscall6(number, f.descriptor, a, b, 0, 0, 0)
		for errno == interrupted || errno == wouldBlock {
			f.await(number)
			result, errno = phirt.SlowSyscall6(number, f.descriptor, a, b, 0, 0, 0)
		}
		if errno == brokenPipe && (f.descriptor == 1 || f.descriptor == 2) {
			phirt.BrokenStream()
		}
		if errno == 0 {
			return int(result), nil
		}
		cause = syscall.Errno(errno)
	}
	return 0, &PathError{Op: op, Path: f.name, Err: cause}
}

const interrupted, wouldBlock, brokenPipe = 4, 11, 32

// await is for a file that the parent process has left non-blocking.
func (f *File) await(number uintptr) {
	const sysPoll, readable, writable = 7, 1, 4
	request := &[2]int32{int32(f.descriptor), readable}
	if number == sysWrite {
		request[1] = writable
	}
	phirt.SlowSyscall6(sysPoll, uintptr(unsafe.Pointer(request)), 1, ^uintptr(0), 0, 0, 0)
	keepAlive(request)
}

// Write writes all of b, or returns an error.
//
//go:noinline
func (f *File) Write(b []byte) (n int, err error) {
	start := uintptr(unsafe.Pointer(unsafe.SliceData(b)))
	for {
		count, err := f.call("write", sysWrite, start+uintptr(n), uintptr(len(b)-n))
		if n += count; err != nil || n == len(b) {
			keepAlive(unsafe.SliceData(b))
			return n, err
		}
	}
}

//phiscope:intrinsic keep_alive
func keepAlive(x any)

// WriteString is Write for a string.
func (f *File) WriteString(s string) (n int, err error) {
	return f.Write(unsafe.Slice(unsafe.StringData(s), len(s)))
}

// Read reads up to len(b) bytes. At the end of the file it returns io.EOF.
func (f *File) Read(b []byte) (n int, err error) {
	n, err = f.call("read", sysRead, uintptr(unsafe.Pointer(unsafe.SliceData(b))), uintptr(len(b)))
	if n == 0 && err == nil && len(b) > 0 {
		return 0, io.EOF
	}
	return n, err
}

// Seek moves to where the next Read or Write happens, and returns that offset.
func (f *File) Seek(offset int64, whence int) (ret int64, err error) {
	position, err := f.call("seek", sysLseek, uintptr(offset), uintptr(whence))
	return int64(position), err
}

// Sync waits until what has been written is stored.
func (f *File) Sync() error {
	_, err := f.call("sync", sysFsync, 0, 0)
	return err
}

// Close closes the file.
func (f *File) Close() error {
	_, err := f.call("close", sysClose, 0, 0)
	if f != nil {
		f.descriptor = closed
	}
	return err
}
