package os

import (
	"internal/phirt"
	"internal/phitext"
)

func runtime_args() []string      { return phirt.Args() }
func runtime_rand() uint64        { return phirt.Rand() }
func runtime_beforeExit(code int) { phirt.BeforeExit(code) }

func sigpipe() { phirt.BrokenStream() }

// Only Android answers a system call that it lacks with a signal.
func ignoreSIGSYS()  {}
func restoreSIGSYS() {}

// "phiscope run" starts a program from memory, where it has no name but its link in /proc.
func executable() (string, error) {
	link := phitext.Format("/proc/%d/exe", Getpid())
	path, err := Readlink(link)
	if _, inMemory := phitext.CutPrefix(path, "/memfd:"); inMemory {
		return link, nil
	}
	return path, err
}
