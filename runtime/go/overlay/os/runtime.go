package os

import (
	"internal/phirt"
	"syscall"
)

func runtime_args() []string      { return phirt.Args() }
func runtime_rand() uint64        { return phirt.Rand() }
func runtime_beforeExit(code int) {}

// The runtime ends the program when standard output or standard error is a broken pipe.
func sigpipe() {}

// Processes are known by their ids, which needs no handling of signals.
func checkPidfd() error { return syscall.ENOSYS }
