package os

import (
	"internal/phirt"
	"internal/phitext"
	"syscall"
)

func runtime_args() []string      { return phirt.Args() }
func runtime_rand() uint64        { return phirt.Rand() }
func runtime_beforeExit(code int) { phirt.BeforeExit(code) }

// The runtime ends the program when standard output or standard error is a broken pipe.
func sigpipe() {}

// Processes are known by their ids, which needs no handling of signals.
func checkPidfd() error { return syscall.ENOSYS }

// "phiscope run" starts a program from memory, where it has no name but its link in /proc.
func executable() (string, error) {
	link := phitext.Format("/proc/%d/exe", Getpid())
	path, err := Readlink(link)
	if _, inMemory := phitext.CutPrefix(path, "/memfd:"); inMemory {
		return link, nil
	}
	return path, err
}
