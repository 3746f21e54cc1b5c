package linux

import "internal/phirt"

func Syscall6(num, a1, a2, a3, a4, a5, a6 uintptr) (r1, r2, errno uintptr) {
	r1, errno = phirt.Syscall6(num, a1, a2, a3, a4, a5, a6)
	return r1, 0, errno
}
