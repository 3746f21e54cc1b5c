// Package debug adjusts the collector and prints stacks.
package debug

import "runtime"

// Stack returns a traceback of the calling goroutine.
func Stack() []byte {
	for size := 4096; ; size *= 4 {
		buffer := make([]byte, size)
		if n := runtime.Stack(buffer, false); n < size {
			return buffer[:n]
		}
	}
}

func PrintStack() { print(string(Stack())) }
