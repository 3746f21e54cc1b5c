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

//go:noescape
//phiscope:runtime rt_fork
func sharingFork(trap uintptr, arguments *[3]uintptr) int

// The runtime puts the parent's frames back as they were, so the kernel must not leave the child's
// pidfd in one.
func rawVforkSyscall(trap, a1, a2, a3 uintptr) (r1 uintptr, err Errno) {
	place := &a3
	if trap != SYS_CLONE {
		place = (*uintptr)(unsafe.Pointer(&(*cloneArgs)(unsafe.Pointer(a1)).pidFD))
	}
	wanted, pidfd := (*int32)(unsafe.Pointer(*place)), (*int32)(phirt.Hold(nil))
	if wanted != nil {
		*pidfd, *place = *wanted, uintptr(unsafe.Pointer(pidfd))
	}
	r1, errno := phirt.Outcome(sharingFork(trap, &[3]uintptr{a1, a2, a3}))
	if wanted != nil && r1 != 0 {
		*wanted = *pidfd
	}
	return r1, Errno(errno)
}

//go:noescape
//phiscope:runtime rt_syscall_on_all_threads
func onAllThreads(trap uintptr, arguments *[6]uintptr) int

func runtime_doAllThreadsSyscall(trap, a1, a2, a3, a4, a5, a6 uintptr) (r1, r2, err uintptr) {
	r1, err = phirt.Outcome(onAllThreads(trap, &[6]uintptr{a1, a2, a3, a4, a5, a6}))
	return r1, 0, err
}

func gettimeofday(tv *Timeval) (err Errno) {
	*tv = NsecToTimeval(phirt.Walltime())
	return 0
}

func Exit(code int)    { phirt.Exit(code) }
func Getpagesize() int { return 4096 }

func runtime_envs() []string { return phirt.Envs() }

// A change to the environment that C sees, if the program has C in it.
type environmentChange struct {
	key, value string
	removes    bool // With no key, it removes all.
}

//go:noescape
//phiscope:runtime rt_change_environment
func changeForC(*environmentChange)

//go:noescape
//phiscope:runtime rt_note_godebug
func noteGodebug(settings string)

func changeEnvironment(change environmentChange) {
	changeForC(&change)
	if change.key == "GODEBUG" || change.key == "" {
		godebug.Changed(change.value)
		noteGodebug(change.value)
	}
}

func runtimeSetenv(key, value string) { changeEnvironment(environmentChange{key, value, false}) }
func runtimeClearenv(map[string]int)  { changeEnvironment(environmentChange{removes: true}) }

func runtimeUnsetenv(key string) {
	if key != "" {
		changeEnvironment(environmentChange{key: key, removes: true})
	}
}

//phiscope:runtime rt_set_signal_mask
func setSignalMask(signals uint64) uint64

//phiscope:runtime rt_remove_handlers
func removeHandlers()

// The mask of the thread that each processor is forking from.
var masksBeforeFork [1024]uint64

// The child shares this memory at first, so no handler may run in it.
func runtime_BeforeFork() { masksBeforeFork[phirt.Pin()] = setSignalMask(^uint64(0)) }

func runtime_AfterFork() {
	setSignalMask(masksBeforeFork[phirt.Processor()])
	phirt.Unpin()
}

func runtime_AfterForkInChild() {
	removeHandlers()
	setSignalMask(masksBeforeFork[phirt.Processor()])
}

func runtime_BeforeExec() {}
func runtime_AfterExec()  {}

// Saying so makes each fork wait its turn, so no reader can starve.
func hasWaitingReaders(*sync.RWMutex) bool { return true }

func cgocaller(unsafe.Pointer, ...uintptr) uintptr { return uintptr(ENOSYS) }
