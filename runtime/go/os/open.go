package os

import (
	"errors"
	"internal/phios/fs"
	"internal/phios/syscall"
	"internal/phirt"
	"internal/phitext"
	"io"
	"unsafe"
)

// A FileMode holds a file's permissions.
type FileMode = fs.FileMode

const (
	ModePerm FileMode = 0o777

	PathSeparator     = '/'
	PathListSeparator = ':'
	DevNull           = "/dev/null"
)

// The flags of OpenFile.
const (
	O_RDONLY int = 0
	O_WRONLY int = 1
	O_RDWR   int = 2
	O_CREATE int = 0x40
	O_EXCL   int = 0x80
	O_TRUNC  int = 0x200
	O_APPEND int = 0x400
	O_SYNC   int = 0x101000

	onlyDirectory, noFollow, closeOnExec = 0x10000, 0x20000, 0x80000
)

// callWithPath makes a system call whose first argument is a path.
func callWithPath(number uintptr, path string, a, b uintptr) (uintptr, syscall.Errno) {
	if phitext.IndexByte(path, 0) >= 0 {
		return 0, syscall.EINVAL
	}
	terminated := unsafe.StringData(path + "\x00")
	result, errno := phirt.SlowSyscall6(number, uintptr(unsafe.Pointer(terminated)), a, b, 0, 0, 0)
	keepAlive(terminated)
	return result, syscall.Errno(errno)
}

// OpenFile opens a file as the flags say. If it creates one, that gets the permissions perm.
func OpenFile(name string, flag int, perm FileMode) (*File, error) {
	descriptor, errno := callWithPath(sysOpen, name, uintptr(flag|closeOnExec), uintptr(perm&ModePerm))
	if errno != 0 {
		return nil, failure("open", name, errno)
	}
	return &File{descriptor, name}, nil
}

// Open opens a file for reading.
func Open(name string) (*File, error) { return OpenFile(name, O_RDONLY, 0) }

// Create creates or empties a file, and opens it for reading and writing.
func Create(name string) (*File, error) { return OpenFile(name, O_RDWR|O_CREATE|O_TRUNC, 0o666) }

// ReadFile returns the contents of a file.
func ReadFile(name string) ([]byte, error) {
	f, err := Open(name)
	if err != nil {
		return nil, err
	}
	data, err := io.ReadAll(f)
	f.Close()
	return data, err
}

// WriteFile creates or replaces a file.
func WriteFile(name string, data []byte, perm FileMode) error {
	f, err := OpenFile(name, O_WRONLY|O_CREATE|O_TRUNC, perm)
	if err != nil {
		return err
	}
	_, err = f.Write(data)
	if closing := f.Close(); err == nil {
		return closing
	}
	return err
}

// TempDir returns the directory for temporary files.
func TempDir() string {
	if dir := Getenv("TMPDIR"); dir != "" {
		return dir
	}
	return "/tmp"
}

// CreateTemp creates and opens a new file. A random number replaces the last * in pattern.
func CreateTemp(dir, pattern string) (f *File, err error) {
	_, err = createUnique("createtemp", dir, pattern, func(name string) (err error) {
		f, err = OpenFile(name, O_RDWR|O_CREATE|O_EXCL, 0o600)
		return err
	})
	return f, err
}

// MkdirTemp creates a new directory. A random number replaces the last * in pattern.
func MkdirTemp(dir, pattern string) (string, error) {
	return createUnique("mkdirtemp", dir, pattern, func(name string) error { return Mkdir(name, 0o700) })
}

func createUnique(op, dir, pattern string, create func(name string) error) (string, error) {
	if phitext.IndexByte(pattern, '/') >= 0 {
		return "", &PathError{Op: op, Path: pattern, Err: errors.New("pattern contains path separator")}
	}
	if dir == "" {
		dir = TempDir()
	}
	if dir[len(dir)-1] != '/' {
		dir += "/"
	}
	prefix, suffix, hasStar := phitext.CutLast(pattern, '*')
	if !hasStar {
		prefix, suffix = pattern, ""
	}
	for {
		name := phitext.Format("%s%s%d%s", dir, prefix, uint32(phirt.Rand()), suffix)
		if err := create(name); err == nil {
			return name, nil
		} else if !IsExist(err) {
			return "", err
		}
	}
}
