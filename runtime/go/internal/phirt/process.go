// Package phirt gives the built-in packages the runtime's services.
package phirt

//go:noescape
//phiscope:runtime rt_syscall
func syscall(number uintptr, arguments *[6]uintptr) int

//go:noescape
//phiscope:runtime rt_blocking_syscall
func blockingSyscall(number uintptr, arguments *[6]uintptr) int

// Syscall6 makes a system call that does not block. errno is zero on success.
func Syscall6(number, a, b, c, d, e, f uintptr) (result, errno uintptr) {
	return Outcome(syscall(number, &[6]uintptr{a, b, c, d, e, f}))
}

// SlowSyscall6 makes one that may. Other goroutines and the collector go on meanwhile.
func SlowSyscall6(number, a, b, c, d, e, f uintptr) (result, errno uintptr) {
	return Outcome(blockingSyscall(number, &[6]uintptr{a, b, c, d, e, f}))
}

// Outcome tells a system call's result from an error.
func Outcome(r int) (result, errno uintptr) {
	if -4096 < r && r < 0 {
		return ^uintptr(0), uintptr(-r)
	}
	return uintptr(r), 0
}

// BrokenStream is called when a write to standard output or standard error finds no reader.
//
//phiscope:runtime rt_broken_stream
func BrokenStream()

//phiscope:runtime rt_exit
func Exit(status int)

// InTest is set while tests run, where exiting with status 0 would pass for their success.
var InTest bool

// BeforeExit is called by os.Exit.
func BeforeExit(status int) {
	if InTest && status == 0 {
		panic("unexpected call to os.Exit(0) during test")
	}
}

// Fatal ends the program with a traceback. It cannot be recovered.
//
//phiscope:runtime rt_fatal
func Fatal(message string)

// PanicError panics with a runtime.Error that has exactly this message.
//
//phiscope:runtime rt_panic_plain
func PanicError(message string)

//phiscope:runtime rt_argument_count
func argumentCount() int

//phiscope:runtime rt_argument
func argument(index int) string

//phiscope:runtime rt_environment_count
func environmentCount() int

//phiscope:runtime rt_environment
func environment(index int) string

// Args returns the command line.
func Args() []string {
	list := make([]string, argumentCount())
	for i := range list {
		list[i] = argument(i)
	}
	return list
}

// Envs returns the environment that the process started with, as "NAME=value".
func Envs() []string {
	list := make([]string, environmentCount())
	for i := range list {
		list[i] = environment(i)
	}
	return list
}

// Rand returns random bits that are not fit for secrets.
//
//phiscope:runtime rt_random
func Rand() uint64

// Getenv returns the value that a variable had when the process started, or "".
func Getenv(name string) string {
	for i := range environmentCount() {
		if entry := environment(i); len(entry) > len(name) && entry[len(name)] == '=' && entry[:len(name)] == name {
			return entry[len(name)+1:]
		}
	}
	return ""
}
