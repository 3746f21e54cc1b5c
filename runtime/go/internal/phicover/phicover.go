// Package phicover keeps the counters that -cover adds to a package, and reports on them.
package phicover

import (
	"internal/phitext"
	"sync/atomic"
)

// A Counter says how often a Run was entered.
type Counter uint32

func (c *Counter) Increment() { atomic.AddUint32((*uint32)(c), 1) }

// A Run is some statements that run together.
type Run struct{ StartLine, StartColumn, EndLine, EndColumn, Statements uint32 }

type file struct {
	name     string
	counters []Counter
	runs     []Run
}

var files []file

// Add is called for each file while its package is initialized.
func Add(name string, counters []Counter, runs []Run) bool {
	files = append(files, file{name, counters, runs})
	return true
}

func count() (covered, total uint32) {
	for _, file := range files {
		for i, run := range file.runs {
			if total += run.Statements; file.counters[i] > 0 {
				covered += run.Statements
			}
		}
	}
	return covered, total
}

// Share is the part of all statements that has run, from 0 to 1.
func Share() float64 {
	covered, total := count()
	return float64(covered) / float64(max(total, 1))
}

// Summary is the line that ends the output of the tests.
func Summary(scope string) string {
	covered, total := count()
	if total == 0 {
		return "coverage: [no statements]\n"
	}
	return phitext.Format("coverage: %.1f%% of statements%s\n", 100*float64(covered)/float64(total), scope)
}

// Profile is what "go tool cover" reads.
func Profile(mode string) []byte {
	text := []byte("mode: " + mode + "\n")
	for _, file := range files {
		for i, run := range file.runs {
			text = append(text, phitext.Format("%s:%d.%d,%d.%d %d %d\n", file.name,
				run.StartLine, run.StartColumn, run.EndLine, run.EndColumn, run.Statements, uint32(file.counters[i]))...)
		}
	}
	return text
}
