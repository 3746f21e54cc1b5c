package syscall

import (
	"internal/godebug"
	"internal/phirt"
	"sync"
	"unsafe"
)

func RawSyscall6(trap, a1, a2, a3, a4, a5, a6 uintptr) (r1, r2 uintptr, err Errno) {
	result, errno := phirt.Syscall6(trap, a1, a2, a3, a4, a5, a6)
	return result, 0, Errno(errno)
}

func Syscall6(trap, a1, a2, a3, a4, a5, a6 uintptr) (r1, r2 uintptr, err Errno) {
	result, errno := phirt.SlowSyscall6(trap, a1, a2, a3, a4, a5, a6)
	return result, 0, Errno(errno)
}

func Syscall(trap, a1, a2, a3 uintptr) (r1, r2 uintptr, err Errno) {
	return Syscall6(trap, a1, a2, a3, 0, 0, 0)
}

func rawSyscallNoError(trap, a1, a2, a3 uintptr) (r1, r2 uintptr) {
	r1, r2, _ = RawSyscall(trap, a1, a2, a3)
	return r1, r2
}

// rawVforkSyscall gives the child a copy of memory. Sharing the parent's stack takes assembly.
func rawVforkSyscall(trap, a1, a2, a3 uintptr) (r1 uintptr, err Errno) {
	const shares = CLONE_VM | CLONE_VFORK
	if trap == SYS_CLONE {
		a1 &^= shares
	} else {
		(*cloneArgs)(unsafe.Pointer(a1)).flags &^= shares
	}
	r1, _, err = RawSyscall(trap, a1, a2, a3)
	return r1, err
}

func runtime_doAllThreadsSyscall(trap, a1, a2, a3, a4, a5, a6 uintptr) (r1, r2, err uintptr) {
	r1, err = phirt.Syscall6(trap, a1, a2, a3, a4, a5, a6)
	return r1, 0, err
}

func gettimeofday(tv *Timeval) (err Errno) {
	*tv = NsecToTimeval(phirt.Walltime())
	return 0
}

func Exit(code int)    { phirt.Exit(code) }
func Getpagesize() int { return 4096 }

func runtime_envs() []string { return phirt.Envs() }

func runtimeSetenv(key, value string) {
	if key == "GODEBUG" {
		godebug.Changed(value)
	}
}

func runtimeUnsetenv(key string)     { runtimeSetenv(key, "") }
func runtimeClearenv(map[string]int) { godebug.Changed("") }

// Another program must not inherit the signals that this one has blocked in order to read them.
func runtime_BeforeExec() { phirt.BlockSignals(0) }
func runtime_AfterExec()  { phirt.BlockSignals(phirt.WantedSignals) }

func runtime_AfterForkInChild() {
	phirt.StopYielding()
	phirt.BlockSignals(0)
}

// With one thread and no cgo, there is nothing to coordinate.
func runtime_BeforeFork()                          {}
func runtime_AfterFork()                           {}
func hasWaitingReaders(*sync.RWMutex) bool         { return false }
func cgocaller(unsafe.Pointer, ...uintptr) uintptr { return uintptr(ENOSYS) }
