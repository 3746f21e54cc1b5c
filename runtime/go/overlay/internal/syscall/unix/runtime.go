package unix

import (
	"syscall"
	"unsafe"
)

func fcntl(fd, cmd, arg int32) (result, errno int32) {
	r, _, err := syscall.RawSyscall(syscall.SYS_FCNTL, uintptr(fd), uintptr(cmd), uintptr(arg))
	return int32(r), int32(err)
}

//go:noescape
//phiscope:runtime rt_entropy
func entropy(data *byte, len int) (count int)

func vgetrandom(p []byte, flags uint32) (count int, supported bool) {
	if flags == 0 {
		count = entropy(unsafe.SliceData(p), len(p))
	}
	return count, count > 0
}

func Utimensat(dirfd int, path string, times *[2]syscall.Timespec, flag int) error {
	name, err := syscall.BytePtrFromString(path)
	if err != nil {
		return err
	}
	_, _, errno := syscall.Syscall6(syscall.SYS_UTIMENSAT, uintptr(dirfd),
		uintptr(unsafe.Pointer(name)), uintptr(unsafe.Pointer(times)), uintptr(flag), 0, 0)
	if errno != 0 {
		return errno
	}
	return nil
}
