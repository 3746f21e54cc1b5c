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

type BuildInfo struct {
	GoVersion string
	Path      string
	Main      Module
	Deps      []*Module
	Settings  []BuildSetting
}

type Module struct {
	Path, Version, Sum string
	Replace            *Module
}

type BuildSetting struct{ Key, Value string }

// ReadBuildInfo reports that the executable carries no such information.
func ReadBuildInfo() (info *BuildInfo, ok bool) { return nil, false }
