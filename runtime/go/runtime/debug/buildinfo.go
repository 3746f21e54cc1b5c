// Without Go installed there is no package strings.

//go:build phiscope.toolchain

package debug

import (
	"fmt"
	"runtime"
	"strconv"
	"strings"
)

// BuildInfo says what an executable was built from.
type BuildInfo struct {
	GoVersion string         `json:",omitempty"`
	Path      string         `json:",omitempty"`
	Main      Module         `json:""`
	Deps      []*Module      `json:",omitempty"`
	Settings  []BuildSetting `json:",omitempty"`
}

type Module struct {
	Path    string  `json:",omitempty"`
	Version string  `json:",omitempty"`
	Sum     string  `json:",omitempty"`
	Replace *Module `json:",omitempty"`
}

type BuildSetting struct {
	Key   string `json:",omitempty"`
	Value string `json:",omitempty"`
}

// The build sets this.
var buildInfo string

func ReadBuildInfo() (info *BuildInfo, ok bool) {
	info, err := ParseBuildInfo(buildInfo)
	if err != nil || buildInfo == "" {
		return nil, false
	}
	info.GoVersion = runtime.Version()
	return info, true
}

// ParseBuildInfo reads what String writes: lines of fields between tabs, of which the first says
// what the line is. It passes over the release of Go, and kinds of line that it does not know.
func ParseBuildInfo(data string) (*BuildInfo, error) {
	info := new(BuildInfo)
	var replaceable *Module
	for number, line := range strings.Split(data, "\n") {
		kind, rest, _ := strings.Cut(line, "\t")
		valid := true
		switch kind {
		case "path":
			info.Path = rest
		case "mod":
			replaceable, valid = &info.Main, info.Main.parse(rest)
		case "dep":
			replaceable = new(Module)
			info.Deps, valid = append(info.Deps, replaceable), replaceable.parse(rest)
		case "=>":
			if valid = replaceable != nil; valid {
				replaceable.Replace = new(Module)
				replaceable, valid = nil, replaceable.Replace.parse(rest)
			}
		case "build":
			var setting BuildSetting
			valid = setting.parse(rest)
			info.Settings = append(info.Settings, setting)
		}
		if !valid {
			return nil, fmt.Errorf("could not parse Go build info: line %d is malformed", number+1)
		}
	}
	return info, nil
}

func (m *Module) parse(text string) bool {
	fields := append(strings.Split(text, "\t"), "", "")
	m.Path, m.Version, m.Sum = fields[0], fields[1], fields[2]
	return len(fields) == 4 || len(fields) == 5
}

// Either side of key=value may be a string literal.
func (s *BuildSetting) parse(text string) bool {
	skipped, _ := strconv.QuotedPrefix(text)
	end := strings.IndexByte(text[len(skipped):], '=')
	if end += len(skipped); end <= 0 || end < len(skipped) {
		return false
	}
	s.Key, s.Value = text[:end], text[end+1:]
	for _, side := range [...]*string{&s.Key, &s.Value} {
		if strings.IndexAny(*side, "\"`") == 0 {
			var err error
			if *side, err = strconv.Unquote(*side); err != nil {
				return false
			}
		}
	}
	return true
}

func (info *BuildInfo) String() string {
	var text string
	for _, line := range [...][2]string{{"go", info.GoVersion}, {"path", info.Path}} {
		if line[1] != "" {
			text += line[0] + "\t" + line[1] + "\n"
		}
	}
	if info.Main != (Module{}) {
		text += info.Main.lines("mod")
	}
	for _, dependency := range info.Deps {
		text += dependency.lines("dep")
	}
	const special = " \t\r\n\"`"
	for _, s := range info.Settings {
		if s.Key == "" || strings.ContainsAny(s.Key, special+"=") {
			s.Key = strconv.Quote(s.Key)
		}
		if strings.ContainsAny(s.Value, special) {
			s.Value = strconv.Quote(s.Value)
		}
		text += "build\t" + s.Key + "=" + s.Value + "\n"
	}
	return text
}

func (m *Module) lines(kind string) string {
	start := kind + "\t" + m.Path + "\t" + m.Version
	if m.Replace != nil {
		return start + "\n" + m.Replace.lines("=>") + "\n"
	}
	return start + "\t" + m.Sum + "\n"
}
