// Package phitest joins the main package of a test executable to Go's package testing.
//
// Go's own go-between brings in the whole engine of fuzzing, which would double each build.
package phitest

import (
	"errors"
	"internal/phicover"
	"internal/testlog"
	"io"
	"os"
	"reflect"
	"regexp"
	"runtime/pprof"
	"testing"
	"time"
)

// A Suite is everything that one package's test files declare.
type Suite struct {
	ImportPath, ModulePath string
	CoverMode, CoverScope  string

	TestMain    func(*testing.M)
	Tests       []testing.InternalTest
	Benchmarks  []testing.InternalBenchmark
	FuzzTargets []testing.InternalFuzzTarget
	Examples    []testing.InternalExample

	// These are set if there are fuzz targets.
	ReadSeeds func(dir string, types []reflect.Type) ([]seed, error)
	CheckSeed func(values []any, types []reflect.Type) error
}

// seed must be identical to the unnamed type that package testing uses.
type seed = struct {
	Parent     string
	Path       string
	Data       []byte
	Values     []any
	Generation int
	IsSeed     bool
}

// RunSuite is the main function of a test executable.
func RunSuite(suite Suite) {
	m := testing.MainStart(&services{suite: suite}, suite.Tests, suite.Benchmarks, suite.FuzzTargets, suite.Examples)
	if suite.TestMain == nil {
		os.Exit(m.Run())
	}
	suite.TestMain(m)
	// TestMain may drop the result of m.Run, which then decides all the same.
	status, _ := reflect.TypeFor[testing.M]().FieldByName("exitCode")
	os.Exit(int(reflect.ValueOf(m).Elem().Field(status.Index[0]).Int()))
}

// services are what package testing cannot import.
type services struct {
	suite    Suite
	compiled *regexp.Regexp // the last pattern
}

func (s *services) ImportPath() string { return s.suite.ImportPath }
func (s *services) ModulePath() string { return s.suite.ModulePath }

func (s *services) MatchString(pattern, name string) (bool, error) {
	if s.compiled == nil || s.compiled.String() != pattern {
		compiled, err := regexp.Compile(pattern)
		if err != nil {
			return false, err
		}
		s.compiled = compiled
	}
	return s.compiled.MatchString(name), nil
}

func (*services) SetPanicOnExit0(on bool)           { testlog.SetPanicOnExit0(on) }
func (*services) StartCPUProfile(w io.Writer) error { return pprof.StartCPUProfile(w) }
func (*services) StopCPUProfile()                   { pprof.StopCPUProfile() }

func (*services) WriteProfileTo(name string, w io.Writer, debug int) error {
	return pprof.Lookup(name).WriteTo(w, debug)
}

// The log of the files that a test opens serves only to cache its result.
func (*services) StartTestLog(io.Writer) {}
func (*services) StopTestLog() error     { return nil }

func (s *services) ReadCorpus(dir string, types []reflect.Type) ([]seed, error) {
	return s.suite.ReadSeeds(dir, types)
}

func (s *services) CheckCorpus(values []any, types []reflect.Type) error {
	return s.suite.CheckSeed(values, types)
}

var errFuzzing = errors.New("phiscope runs the seeds of a fuzz test, but generates no inputs")

func (*services) CoordinateFuzzing(time.Duration, int64, time.Duration, int64, int, []seed, []reflect.Type, string, string) error {
	return errFuzzing
}

func (*services) RunFuzzWorker(func(seed) error) error { return errFuzzing }
func (*services) ResetCoverage()                       {}
func (*services) SnapshotCoverage()                    {}

func (s *services) InitRuntimeCoverage() (mode string, finish func(profile, dir string) (string, error), share func() float64) {
	finish = func(profile, _ string) (string, error) {
		os.Stdout.WriteString(phicover.Summary(s.suite.CoverScope))
		if profile == "" {
			return "", nil
		}
		return "cannot write the coverage profile", os.WriteFile(profile, phicover.Profile(s.suite.CoverMode), 0o666)
	}
	return s.suite.CoverMode, finish, phicover.Share
}
