package signal

import (
	"internal/phirt"
	"syscall"
	"unsafe"
)

// A wanted signal is blocked, and read from a signalfd, so no handler interrupts the program.
var signalFile = -1

// reserved are the signals that cannot be caught, or that the runtime turns into panics.
const reserved uint64 = 1<<(syscall.SIGKILL-1) | 1<<(syscall.SIGSTOP-1) | 1<<(syscall.SIGILL-1) |
	1<<(syscall.SIGBUS-1) | 1<<(syscall.SIGFPE-1) | 1<<(syscall.SIGSEGV-1)

// action is the kernel's struct sigaction.
type action struct{ handler, flags, restorer, mask uintptr }

const ignoringHandler = 1

// inherited holds the actions that Ignore has replaced.
var inherited [numSig]*action

func bit(signal uint32) uint64 { return 1 << (signal - 1) &^ reserved }

func signal_enable(signal uint32) {
	want(phirt.WantedSignals | bit(signal))
	if inherited[signal] != nil {
		exchange(signal, inherited[signal])
	}
}

func signal_disable(signal uint32) { want(phirt.WantedSignals &^ bit(signal)) }

func signal_ignore(signal uint32) {
	if bit(signal) != 0 {
		if old := exchange(signal, &action{handler: ignoringHandler}); inherited[signal] == nil {
			inherited[signal] = old
		}
		signal_disable(signal)
	}
}

func signal_ignored(signal uint32) bool {
	return phirt.WantedSignals&bit(signal) == 0 && exchange(signal, nil).handler == ignoringHandler
}

func signal_recv() uint32 {
	for {
		if signal := pending(); signal != 0 {
			return signal
		}
		phirt.WaitFile(signalFile, phirt.Readable)
	}
}

// undelivered holds what want has read. Its callers hold the lock that passing a signal on needs.
var undelivered []syscall.Signal

func signalWaitUntilIdle() {
	signals := undelivered
	undelivered = nil
	for _, signal := range signals {
		process(signal)
	}
}

func want(signals uint64) {
	const sysSignalfd4 = 289
	// One that came while it was wanted must not have its default effect now.
	if dropped := phirt.WantedSignals &^ signals; dropped != 0 {
		syscall.RawSyscall6(sysSignalfd4, uintptr(signalFile), uintptr(unsafe.Pointer(&dropped)), 8, 0, 0, 0)
		for signal := pending(); signal != 0; signal = pending() {
			undelivered = append(undelivered, syscall.Signal(signal))
			go signalWaitUntilIdle()
		}
	}
	file, _, errno := syscall.RawSyscall6(sysSignalfd4, uintptr(signalFile), uintptr(unsafe.Pointer(&signals)), 8,
		syscall.O_CLOEXEC|syscall.O_NONBLOCK, 0, 0)
	if errno != 0 {
		phirt.Fatal("os/signal: cannot watch signals: " + errno.Error())
	}
	signalFile, phirt.WantedSignals = int(file), signals
	phirt.BlockSignals(signals)
}

// pending reads the number of a signal that has come, or gives 0.
func pending() uint32 {
	var info [32]uint32 // struct signalfd_siginfo
	syscall.RawSyscall(syscall.SYS_READ, uintptr(signalFile), uintptr(unsafe.Pointer(&info)), unsafe.Sizeof(info))
	return info[0]
}

// exchange returns a signal's action, and replaces it unless next is nil.
func exchange(signal uint32, next *action) *action {
	old := new(action)
	syscall.RawSyscall6(syscall.SYS_RT_SIGACTION, uintptr(signal), uintptr(unsafe.Pointer(next)), uintptr(unsafe.Pointer(old)), 8, 0, 0)
	return old
}
