package testing

// Regular expressions for -run and -bench. Package regexp may be absent, or be the one under test.
//
// A pattern maps the positions in a text at which a match may start to those at which it may end.
// Nothing backtracks, so no pattern takes exponential time.

import (
	"fmt"
	"internal/phitext"
	"os"
)

type pattern func(text []rune, starts positions) (ends positions)

// positions has an element for each place between two runes, and for both ends.
type positions []bool

func (p pattern) occursIn(name string) bool {
	text := []rune(name)
	anywhere := make(positions, len(text)+1)
	for i := range anywhere {
		anywhere[i] = true
	}
	return make(positions, len(anywhere)).add(p(text, anywhere))
}

// add reports whether it added anything.
func (set positions) add(more positions) (grew bool) {
	for i, member := range more {
		if member && !set[i] {
			set[i], grew = true, true
		}
	}
	return grew
}

func empty(_ []rune, starts positions) positions { return starts }

func (p pattern) then(next pattern) pattern {
	return func(text []rune, starts positions) positions { return next(text, p(text, starts)) }
}

func (p pattern) or(other pattern) pattern {
	return func(text []rune, starts positions) positions {
		ends := make(positions, len(starts))
		ends.add(p(text, starts))
		ends.add(other(text, starts))
		return ends
	}
}

// repeated has no upper limit if most is negative.
func (p pattern) repeated(least, most int) pattern {
	return func(text []rune, starts positions) positions {
		for range least {
			starts = p(text, starts)
		}
		ends := append(positions(nil), starts...)
		for count := least; count != most && ends.add(p(text, ends)); count++ {
		}
		return ends
	}
}

// step matches width runes, 0 or 1, wherever the condition holds.
func step(width int, holds func(text []rune, at int) bool) pattern {
	return func(text []rune, starts positions) positions {
		ends := make(positions, len(starts))
		for at := range len(starts) - width {
			ends[at+width] = starts[at] && holds(text, at)
		}
		return ends
	}
}

// mustCompile exits if the expression, which came from the given flag, is malformed.
func mustCompile(flag, expression string) pattern {
	p := &parser{rest: expression, flag: flag, expression: expression}
	compiled := p.alternatives()
	p.require(p.rest == "", "unexpected )")
	return compiled
}

type parser struct {
	rest             string
	ignoreCase       bool
	flag, expression string
}

func (p *parser) require(condition bool, problem string) {
	if !condition {
		fmt.Fprintf(os.Stderr, "testing: invalid regexp for %s (%q): %s\n", p.flag, p.expression, problem)
		os.Exit(1)
	}
}

func (p *parser) eat(prefix string) (found bool) {
	p.rest, found = phitext.CutPrefix(p.rest, prefix)
	return found
}

func (p *parser) next(missing string) rune {
	p.require(p.rest != "", missing)
	r, size := phitext.FirstRune(p.rest)
	p.rest = p.rest[size:]
	return r
}

func (p *parser) alternatives() pattern {
	sequence := pattern(empty)
	for p.rest != "" && p.rest[0] != ')' {
		if p.eat("|") {
			return sequence.or(p.alternatives())
		}
		sequence = sequence.then(p.repetition(p.atom()))
	}
	return sequence
}

func (p *parser) repetition(atom pattern) pattern {
	least, most := 0, -1
	switch {
	case p.eat("*"):
	case p.eat("+"):
		least = 1
	case p.eat("?"):
		most = 1
	case !p.counts(&least, &most):
		return atom
	}
	p.eat("?") // being lazy does not change whether it matches
	return atom.repeated(least, most)
}

// counts reads {n}, {n,} or {n,m}. Any other brace is a literal.
func (p *parser) counts(least, most *int) bool {
	inside, opened := phitext.CutPrefix(p.rest, "{")
	inside, after, closed := phitext.Cut(inside, '}')
	first, second, isRange := phitext.Cut(inside, ',')
	if !isRange {
		second = first
	}
	low, hasLow := phitext.Number(first, 10)
	high, hasHigh := phitext.Number(second, 10)
	if !opened || !closed || !hasLow || !hasHigh && second != "" {
		return false
	}
	p.require(max(low, high) <= 1000 && (low <= high || !hasHigh), "invalid repeat count")
	if p.rest, *least = after, int(low); hasHigh {
		*most = int(high)
	}
	return true
}

func (p *parser) atom() pattern {
	switch {
	case p.eat("(?i)"):
		p.ignoreCase = true
		return empty
	case p.eat("("):
		return p.group()
	case p.eat("^") || p.eat(`\A`):
		return step(0, func(_ []rune, at int) bool { return at == 0 })
	case p.eat("$") || p.eat(`\z`):
		return step(0, func(text []rune, at int) bool { return at == len(text) })
	case p.eat(`\b`):
		return step(0, isWordBoundary)
	case p.eat(`\B`):
		return step(0, func(text []rune, at int) bool { return !isWordBoundary(text, at) })
	case p.eat(`\Q`):
		literal := pattern(empty)
		for p.rest != "" && !p.eat(`\E`) {
			r := p.next("")
			literal = literal.then(p.oneOf(class{r, r}, true))
		}
		return literal
	case p.eat("."):
		return p.oneOf(nil, false)
	case p.eat("["):
		wanted := !p.eat("^")
		return p.oneOf(p.bracketed(), wanted)
	}
	p.require(phitext.IndexByte("*+?", int(p.rest[0])) < 0, "missing argument to repetition operator")
	return p.oneOf(p.member(), true)
}

func (p *parser) group() pattern {
	outside := p.ignoreCase
	if p.eat("?i:") {
		p.ignoreCase = true
	} else if p.eat("?") {
		p.require(p.eat(":"), "unsupported group syntax")
	}
	inner := p.alternatives()
	p.require(p.eat(")"), "missing closing )")
	p.ignoreCase = outside
	return inner
}

// A class is a list of ranges, each given by its first and last rune.
type class []rune

const (
	lastRune  = "\U0010ffff"
	wordRunes = "09AZ__az"
)

func (c class) has(r rune) bool {
	for ; len(c) > 0; c = c[2:] {
		if c[0] <= r && r <= c[1] {
			return true
		}
	}
	return false
}

func isWordBoundary(text []rune, at int) bool {
	word := class(wordRunes)
	return (at > 0 && word.has(text[at-1])) != (at < len(text) && word.has(text[at]))
}

func (p *parser) oneOf(members class, wanted bool) pattern {
	ignoreCase := p.ignoreCase
	return step(1, func(text []rune, at int) bool {
		r := text[at]
		return wanted == (members.has(r) || ignoreCase && class("AZaz").has(r) && members.has(r^0x20))
	})
}

func (p *parser) bracketed() (members class) {
	for members == nil || !p.eat("]") {
		p.require(!p.eat("[:"), "unsupported class syntax")
		member := p.member()
		if len(member) == 2 && len(p.rest) > 1 && p.rest[1] != ']' && p.eat("-") {
			member[1] = p.member()[0]
			p.require(member[0] <= member[1], "invalid character class range")
		}
		members = append(members, member...)
	}
	return members
}

// member reads a rune or an escape.
func (p *parser) member() class {
	r := p.next("missing closing ]")
	if r != '\\' {
		return class{r, r}
	}
	switch r = p.next("trailing backslash at end of expression"); r {
	case 'd':
		return class("09")
	case 'D':
		return class("\x00/:" + lastRune)
	case 'w':
		return class(wordRunes)
	case 'W':
		return class("\x00/:@[^``{" + lastRune)
	case 's':
		return class("\t\r  ")
	case 'S':
		return class("\x00\b\x0e\x1f!" + lastRune)
	}
	p.require(!class("09AZaz").has(r), "unsupported escape sequence")
	return class{r, r}
}
