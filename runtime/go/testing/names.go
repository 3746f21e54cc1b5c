package testing

import (
	"fmt"
	"internal/phitext"
)

// A namer names the subtests of one run, and says which of them the flags select.
type namer struct {
	wanted, skipped filter
	uses            map[string]int
}

func newNamer(flag, wanted string) *namer {
	n := &namer{wanted: newFilter(flag, wanted), uses: map[string]int{}}
	if flags.skip != "" {
		n.skipped = newFilter("-test.skip", flags.skip)
	}
	return n
}

// choose returns the full name of a child. It is selected in part if only some descendant may be wanted.
func (n *namer) choose(parent *common, name string) (full string, selected, inPart bool) {
	full = name
	if parent.parent != nil {
		full = n.unique(parent.name+"/"+printable(name), name == "")
	}
	elements := phitext.Split(full, '/')
	if skipped, inPart := n.skipped.selects(elements); skipped && !inPart {
		return full, false, false
	}
	selected, inPart = n.wanted.selects(elements)
	return full, selected, inPart
}

// unique numbers a name that is taken or empty.
func (n *namer) unique(base string, unnamed bool) string {
	for {
		name, number := base, n.uses[base]
		n.uses[base]++
		if number == 0 && !unnamed {
			return name
		}
		if name = fmt.Sprintf("%s#%02d", base, number); n.uses[name] == 0 {
			n.uses[name]++
			return name
		}
	}
}

// printable turns spaces into underscores, and escapes what cannot be printed.
func printable(name string) string {
	var text []byte
	for _, r := range name {
		switch {
		case phitext.IsSpace(r):
			text = append(text, '_')
		case ' ' < r && r <= '~':
			text = append(text, byte(r))
		default:
			quoted := fmt.Sprintf("%q", r)
			text = append(text, quoted[1:len(quoted)-1]...)
		}
	}
	return string(text)
}

// A filter is a list of alternatives, each with a pattern for each level of subtests.
type filter [][]pattern

// newFilter splits text at each | and / that stands outside brackets and parentheses.
func newFilter(flag, text string) filter {
	alternatives := filter{nil}
	start, depth, inBrackets := 0, 0, false
	finish := func(end int) {
		last := &alternatives[len(alternatives)-1]
		*last, start = append(*last, mustCompile(flag, printable(text[start:end]))), end+1
	}
	for i := 0; i < len(text); i++ {
		switch c := text[i]; {
		case c == '\\':
			i++
		case inBrackets || c == '[':
			inBrackets = c != ']'
		case c == '(':
			depth++
		case c == ')':
			depth--
		case depth == 0 && c == '/':
			finish(i)
		case depth == 0 && c == '|':
			finish(i)
			alternatives = append(alternatives, nil)
		}
	}
	finish(len(text))
	return alternatives
}

func (f filter) selects(elements []string) (selected, inPart bool) {
alternatives:
	for _, levels := range f {
		for i := range min(len(levels), len(elements)) {
			if !levels[i].occursIn(elements[i]) {
				continue alternatives
			}
		}
		return true, len(elements) < len(levels)
	}
	return false, false
}
