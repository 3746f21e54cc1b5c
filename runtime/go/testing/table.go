package testing

import (
	"fmt"
	"internal/phitext"
	"os"
	"runtime"
)

// A table prints the results of benchmarks, in the format that benchstat reads.
type table struct {
	importPath string
	hasHeader  bool
	nameWidth  int
}

func runBenchmarks(importPath string, benchmarks []InternalBenchmark) (passed bool) {
	if flags.bench == "" {
		return true
	}
	lastSpeaker = ""
	root := &B{
		common: &common{names: newNamer("-test.bench", flags.bench), streams: flags.verbose},
		table:  &table{importPath: importPath},
	}
	for _, benchmark := range benchmarks {
		if _, selected, _ := root.names.choose(root.common, benchmark.Name); selected {
			root.table.nameWidth = max(root.table.nameWidth, len(benchmark.Name)+1)
		}
	}
	for _, benchmark := range benchmarks {
		root.Run(benchmark.Name, benchmark.F)
	}
	return !root.failed
}

// run measures b as often as -count says, unless its first run shows that it only groups others.
func (t *table) run(b *B) {
	if len(b.name) >= t.nameWidth {
		t.nameWidth = len(b.name) + 9 // with room to spare, so that the columns seldom move
	}
	if b.streams {
		t.printHeader()
		fmt.Fprintln(console, b.name)
	}
	for range flags.count {
		if !b.runOnce(1) || b.hasSubtests {
			b.printLog()
			return
		}
		t.printHeader()
		if !b.streams {
			fmt.Fprintf(console, "%-*s\t", t.nameWidth, b.name)
		}
		if result := b.measure(); !b.failed {
			t.printResult(b, result)
		}
		if b.printLog(); b.failed {
			return
		}
	}
}

func (t *table) printResult(b *B, result BenchmarkResult) {
	line := result.String()
	if b.streams {
		line = fmt.Sprintf("%-*s\t%s", t.nameWidth, b.name, line)
	}
	if flags.benchMem || b.reportAllocs {
		line += "\t" + result.MemString()
	}
	fmt.Fprintln(console, line)
}

func (b *B) printLog() {
	const maxLines = 10
	switch logged := lines(string(b.output)); {
	case b.failed || b.skipped && b.streams:
		fmt.Fprintf(console, "--- %s: %s\n%s", b.verdict(), b.name, b.output)
	case len(b.output) > 0 && !b.skipped:
		if len(logged) > maxLines {
			logged = append(logged[:maxLines], "\t... [output truncated]")
		}
		fmt.Fprintf(console, "--- BENCH: %s\n%s\n", b.name, phitext.Join(logged, "\n"))
	}
	b.output = nil
}

func (t *table) printHeader() {
	if t.hasHeader {
		return
	}
	t.hasHeader = true
	fmt.Fprintf(console, "goos: %s\ngoarch: %s\n", runtime.GOOS, runtime.GOARCH)
	if t.importPath != "" && t.importPath != "command-line-arguments" {
		fmt.Fprintln(console, "pkg:", t.importPath)
	}
	processors, _ := os.ReadFile("/proc/cpuinfo")
	for _, line := range lines(string(processors)) {
		if key, name, _ := phitext.Cut(line, ':'); trimSpace(key) == "model name" {
			fmt.Fprintln(console, "cpu:", trimSpace(name))
			break
		}
	}
}
