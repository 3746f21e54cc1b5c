// Package godebug reads the settings in the environment variable GODEBUG.
package godebug

import (
	"internal/phirt"
	"internal/phitext"
)

// A Setting is one key of GODEBUG. A leading # marks it as undocumented.
type Setting struct {
	name    string
	value   string
	version int // of the variable that value came from
}

var (
	variable string
	version  int // 0 until variable has been read
)

// The build sets this from the module's go line, its godebug lines and //go:debug.
var defaults string

// Changed is told each new value of GODEBUG.
func Changed(value string) { variable, version = value, version+1 }

func New(name string) *Setting { return &Setting{name: name, version: -1} }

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
	if s.version != version {
		s.refresh()
	}
	return s.value
}

//go:noinline
func (s *Setting) refresh() {
	if version == 0 {
		Changed(phirt.Getenv("GODEBUG"))
	}
	s.value, s.version = "", version
	for rest := defaults + "," + variable; rest != ""; {
		var entry string
		entry, rest, _ = phitext.Cut(rest, ',')
		if key, value, _ := phitext.Cut(entry, '='); key == s.Name() {
			s.value = value
		}
	}
}
