// Package testing runs tests, examples and benchmarks, and prints what "go test" prints.
//
// It stands in for Go's own package, on a machine without Go.
package testing

import (
	"fmt"
	"internal/phirt"
	"io"
	"os"
	"time"
)

// The entries of the tables that the generated main package passes to RunSuite.
type (
	InternalTest struct {
		Name string
		F    func(*T)
	}
	InternalBenchmark struct {
		Name string
		F    func(b *B)
	}
	InternalFuzzTarget struct {
		Name string
		Fn   func(f *F)
	}
	InternalExample struct {
		Name      string
		F         func()
		Output    string
		Unordered bool
	}
)

// A Suite is everything that one package's test files declare.
type Suite struct {
	ImportPath  string
	TestMain    func(*M)
	Tests       []InternalTest
	Benchmarks  []InternalBenchmark
	FuzzTargets []InternalFuzzTarget
	Examples    []InternalExample
}

// M is passed to TestMain.
type M struct {
	suite  Suite
	status int
}

var (
	deadline time.Time
	console  io.Writer // standard output as it was at the start, for examples replace os.Stdout
)

// RunSuite is the main function of a test executable.
func RunSuite(suite Suite) {
	readFlags()
	m := &M{suite: suite}
	if suite.TestMain != nil {
		suite.TestMain(m)
	} else {
		m.Run()
	}
	os.Exit(m.status)
}

// Main runs the given functions and exits.
func Main(_ func(pat, str string) (bool, error), tests []InternalTest, benchmarks []InternalBenchmark, examples []InternalExample) {
	RunSuite(Suite{Tests: tests, Benchmarks: benchmarks, Examples: examples})
}

// Run runs what the flags select, and returns the exit status.
func (m *M) Run() (code int) {
	console = os.Stdout
	phirt.InTest = flags.panicOnExit
	defer func() { phirt.InTest = false }()
	if flags.list != "" {
		m.list(mustCompile("-test.list", flags.list))
		return 0
	}
	if m.runTests() && runBenchmarks(m.suite.ImportPath, m.suite.Benchmarks) {
		fmt.Fprintln(console, "PASS")
		m.status = 0
	} else {
		fmt.Fprintln(console, "FAIL")
		m.status = 1
	}
	return m.status
}

func (m *M) runTests() (passed bool) {
	if flags.timeout > 0 {
		deadline = time.Now().Add(flags.timeout)
		defer time.AfterFunc(flags.timeout, func() { panic("test timed out after " + flags.timeout.String()) }).Stop()
	}
	passed, ran := true, false
	stage := func(body func(root *T)) {
		root := newRoot()
		root.execute(func() { body(root) })
		passed, ran = passed && !root.failed, ran || root.hasSubtests
	}
	for range flags.count {
		stage(func(root *T) {
			for _, test := range m.suite.Tests {
				root.Run(test.Name, test.F)
			}
		})
		stage(func(root *T) {
			for _, target := range m.suite.FuzzTargets {
				root.Run(target.Name, func(t *T) { target.Fn(&F{common: t.common}) })
			}
		})
	}
	stage(func(root *T) {
		for _, example := range m.suite.Examples {
			root.runExample(example)
		}
	})
	if !ran && flags.bench == "" {
		fmt.Fprintln(os.Stderr, "testing: warning: no tests to run")
	}
	return passed
}

func (m *M) list(wanted pattern) {
	show := func(name string) {
		if wanted.occursIn(name) {
			fmt.Fprintln(console, name)
		}
	}
	for _, test := range m.suite.Tests {
		show(test.Name)
	}
	for _, benchmark := range m.suite.Benchmarks {
		show(benchmark.Name)
	}
	for _, target := range m.suite.FuzzTargets {
		show(target.Name)
	}
	for _, example := range m.suite.Examples {
		show(example.Name)
	}
}

// Init does nothing: the flags are read without package flag.
func Init() {}

// Testing reports whether this executable was built to run tests.
func Testing() bool { return testBinary != "" }

// The build sets this, so it is right while packages are initialized too.
var testBinary string

// Short reports whether -short was given.
func Short() bool { return flags.short }

// Verbose reports whether -v was given.
func Verbose() bool { return flags.verbose }

// CoverMode is always "", because phiscope does not measure coverage.
func CoverMode() string { return "" }

// Coverage is always 0, because phiscope does not measure coverage.
func Coverage() float64 { return 0 }
