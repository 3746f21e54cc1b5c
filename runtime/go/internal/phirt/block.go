package phirt

import "unsafe"

// Numbers of Linux's.
const (
	sysRead, sysPoll, sysWait4, sysFcntl, sysWaitid = 0, 7, 61, 72, 247

	getFlags, nonBlocking = 3, 0x800
	noHang                = 1
)

// alone reports whether there is no other goroutine and no timer.
//
//phiscope:runtime rt_is_alone
func alone() bool

// SlowSyscall6 is Syscall6, but lets other goroutines run while it waits for input or for a child.
func SlowSyscall6(number, a, b, c, d, e, f uintptr) (result, errno uintptr) {
	if number == sysRead {
		AwaitInput(a)
	} else if (number == sysWait4 && c&noHang == 0 || number == sysWaitid && d&noHang == 0) && !alone() {
		return awaitChild(number, a, b, c, d, e)
	}
	return Syscall6(number, a, b, c, d, e, f)
}

// AwaitInput parks the caller for as long as reading the file would hold up other goroutines.
func AwaitInput(file uintptr) {
	for !alone() && !isReadable(file) {
		if flags, errno := Syscall6(sysFcntl, file, getFlags, 0, 0, 0, 0); errno != 0 || flags&nonBlocking != 0 {
			return
		}
		WaitFile(int(file), Readable)
	}
}

var pollRequest struct {
	file             int32
	wanted, happened int16
}

func isReadable(file uintptr) bool {
	pollRequest.file, pollRequest.wanted = int32(file), Readable
	count, _ := Syscall6(sysPoll, uintptr(unsafe.Pointer(&pollRequest)), 1, 0, 0, 0, 0)
	return count != 0
}

// awaitChild asks again and again, since the scheduler can wait only for files and the clock.
func awaitChild(number, a, b, c, d, e uintptr) (result, errno uintptr) {
	const longestPause = 4_000_000
	for pause := int64(50_000); ; pause = min(2*pause, longestPause) {
		var found bool
		if number == sysWait4 {
			result, errno = Syscall6(number, a, b, c|noHang, d, 0, 0)
			found = result != 0
		} else {
			result, errno = Syscall6(number, a, b, c, d|noHang, e, 0)
			found = c == 0 || *(*int32)(unsafe.Pointer(c)) != 0 // the signal number in siginfo_t
		}
		if found || errno != 0 {
			return result, errno
		}
		Sleep(pause)
	}
}
