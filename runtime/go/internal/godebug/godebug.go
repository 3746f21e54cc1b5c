// Package godebug reads the settings in the environment variable GODEBUG.
package godebug

import (
	"internal/phirt"
	"internal/phitext"
	"sync/atomic"
)

// A Setting is one key of GODEBUG. A leading # marks it as undocumented.
type Setting struct {
	name  string
	known atomic.Pointer[reading]
}

// A reading is what a setting was when variable held source.
type reading struct {
	source *string
	value  string
}

// variable is nil until the program changes GODEBUG.
var variable atomic.Pointer[string]

// The build sets this from the module's go line, its godebug lines and //go:debug.
var defaults string

// Changed is told each new value of GODEBUG.
func Changed(value string) { variable.Store(&value) }

func New(name string) *Setting { return &Setting{name: name} }

func (s *Setting) Name() string {
	name, _ := phitext.CutPrefix(s.name, "#")
	return name
}

func (s *Setting) Undocumented() bool { return s.name != s.Name() }
func (s *Setting) String() string     { return s.Name() + "=" + s.Value() }

// IncNonDefault would count a use, for package runtime/metrics.
func (s *Setting) IncNonDefault() {}

// Value returns what the last key=value for this setting says, or "".
func (s *Setting) Value() string {
	source, known := variable.Load(), s.known.Load()
	if known == nil || known.source != source {
		known = s.read(source)
	}
	return known.value
}

//go:noinline
func (s *Setting) read(source *string) *reading {
	known, rest := &reading{source: source}, phirt.Getenv("GODEBUG")
	if source != nil {
		rest = *source
	}
	for rest = defaults + "," + rest; rest != ""; {
		var entry string
		entry, rest, _ = phitext.Cut(rest, ',')
		if key, value, _ := phitext.Cut(entry, '='); key == s.Name() {
			known.value = value
		}
	}
	s.known.Store(known)
	return known
}
