package os

import (
	"internal/phios/syscall"
	"internal/phirt"
	"internal/phitext"
	"unsafe"
)

// Getwd returns the path of the working directory.
func Getwd() (dir string, err error) {
	buffer := make([]byte, 4096)
	size, errno := phirt.Syscall6(sysGetcwd, uintptr(unsafe.Pointer(&buffer[0])), uintptr(len(buffer)), 0, 0, 0, 0)
	if errno != 0 {
		return "", &SyscallError{"getwd", syscall.Errno(errno)}
	}
	return string(buffer[:size-1]), nil
}

// Chdir changes the working directory.
func Chdir(dir string) error {
	_, errno := callWithPath(sysChdir, dir, 0, 0)
	return failure("chdir", dir, errno)
}

// Mkdir creates a directory.
func Mkdir(name string, perm FileMode) error {
	_, errno := callWithPath(sysMkdir, name, uintptr(perm&ModePerm), 0)
	return failure("mkdir", name, errno)
}

// Remove removes a file or an empty directory.
func Remove(name string) error {
	_, errno := callWithPath(sysUnlink, name, 0, 0)
	if errno == syscall.EISDIR {
		_, errno = callWithPath(sysRmdir, name, 0, 0)
	}
	return failure("remove", name, errno)
}

// RemoveAll removes path and all that it holds. It is no error if there is nothing there.
func RemoveAll(path string) error {
	if _, last, _ := phitext.CutLast(path, '/'); last == "." {
		return failure("RemoveAll", path, syscall.EINVAL)
	}
	err := Remove(path)
	if IsExist(err) {
		for _, name := range entries(path) {
			if err := RemoveAll(path + "/" + name); err != nil {
				return err
			}
		}
		err = Remove(path)
	}
	if IsNotExist(err) {
		return nil
	}
	return err
}

// entries returns the names in a directory, as far as it can be read.
func entries(path string) (names []string) {
	dir, _ := OpenFile(path, onlyDirectory|noFollow, 0)
	buffer := make([]byte, 8192)
	for {
		size, _ := dir.call("readdirent", sysGetdents, uintptr(unsafe.Pointer(&buffer[0])), uintptr(len(buffer)))
		if size == 0 {
			dir.Close()
			return names
		}
		// Each record has its length at offset 16, and its name at 19.
		for rest := buffer[:size]; len(rest) > 0; {
			length := int(rest[16]) | int(rest[17])<<8
			if name, _, _ := phitext.Cut(string(rest[19:length]), 0); name != "." && name != ".." {
				names = append(names, name)
			}
			rest = rest[length:]
		}
	}
}
