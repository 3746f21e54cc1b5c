// Package os stands in for Go's, with the process, its environment and plain files.
package os

import (
	"internal/phios/syscall"
	"internal/phirt"
	"internal/phitext"
	"sync"
)

// Args holds the command line, starting with the program's name.
var Args = phirt.Args()

// Exit ends the program at once, without running deferred calls.
func Exit(code int) {
	phirt.BeforeExit(code)
	phirt.Exit(code)
}

// Getpid returns the id of the process.
func Getpid() int {
	id, _ := phirt.Syscall6(sysGetpid, 0, 0, 0, 0, 0, 0)
	return int(id)
}

var (
	environment     = phirt.Envs()
	environmentLock sync.Mutex
)

// Environ returns a copy of the environment, as "NAME=value".
func Environ() []string {
	environmentLock.Lock()
	defer environmentLock.Unlock()
	return append([]string{}, environment...)
}

func findVariable(key string) (index int, value string) {
	for i, entry := range environment {
		if name, value, ok := phitext.Cut(entry, '='); ok && name == key && key != "" {
			return i, value
		}
	}
	return -1, ""
}

// LookupEnv returns the value of an environment variable, and whether it is set.
func LookupEnv(key string) (string, bool) {
	environmentLock.Lock()
	defer environmentLock.Unlock()
	index, value := findVariable(key)
	return value, index >= 0
}

// Getenv returns the value of an environment variable, or "".
func Getenv(key string) string {
	value, _ := LookupEnv(key)
	return value
}

// Setenv sets an environment variable.
func Setenv(key, value string) error {
	environmentLock.Lock()
	defer environmentLock.Unlock()
	entry := key + "=" + value
	if key == "" || phitext.IndexByte(key, '=') >= 0 || phitext.IndexByte(entry, 0) >= 0 {
		return &SyscallError{"setenv", syscall.EINVAL}
	}
	if index, _ := findVariable(key); index >= 0 {
		environment[index] = entry
	} else {
		environment = append(environment, entry)
	}
	return nil
}

// Unsetenv removes an environment variable.
func Unsetenv(key string) error {
	environmentLock.Lock()
	defer environmentLock.Unlock()
	if index, _ := findVariable(key); index >= 0 {
		environment = append(environment[:index], environment[index+1:]...)
	}
	return nil
}
