package testing

import (
	"internal/phitext"
	"runtime"
	"time"
)

// B is passed to each benchmark.
type B struct {
	// N is how many times the benchmark must do its work.
	N int

	loop loop
	*common
	function func(b *B)
	table    *table // nil under Benchmark, which prints nothing

	timing       bool
	began, spent usage
	bytes        int64
	metrics      map[string]float64
	reportAllocs bool
	parallelism  int
	parts        []BenchmarkResult // of its sub-benchmarks, under Benchmark
}

// loop is the state of Loop: done iterations have begun, of the planned ones.
type loop struct {
	done, planned int
	ended         bool
}

const maxIterations = 1_000_000_000

// Loop reports whether to run another iteration. The timer runs from its first call to its last.
func (b *B) Loop() bool {
	if b.loop.done < b.loop.planned {
		b.loop.done++
		return true
	}
	return b.extendLoop()
}

// extendLoop starts the loop, plans more iterations, or ends it.
//
//go:noinline
func (b *B) extendLoop() bool {
	if !b.timing {
		b.Fatal("B.Loop called with timer stopped")
	}
	if b.loop.planned == 0 {
		b.N, b.loop = 0, loop{done: 1, planned: max(1, flags.benchIterations)}
		b.ResetTimer()
		return true
	}
	if b.loop.planned = nextCount(b.loop.done, b.Elapsed()); b.loop.planned == b.loop.done {
		b.StopTimer()
		b.N, b.loop.ended = b.loop.done, true
		return false
	}
	b.loop.done++
	return true
}

// nextCount returns how many iterations should fill -benchtime, or count if those already did.
func nextCount(count int, elapsed time.Duration) int {
	if flags.benchIterations > 0 {
		return flags.benchIterations
	}
	if elapsed >= flags.benchTime || count >= maxIterations {
		return count
	}
	// Overshoot a little, so that this is the last round; grow slowly, as short runs mislead.
	growth := min(1.2*float64(flags.benchTime)/float64(max(elapsed, 1)), 100)
	return min(max(int(growth*float64(count)), count+1), maxIterations)
}

// runOnce calls the function with the given N, and reports whether it was neither failed nor skipped.
func (b *B) runOnce(n int) bool {
	runtime.GC()
	b.N, b.loop, b.signal = n, loop{}, make(chan struct{}, 1)
	b.spawn(func() {
		b.ResetTimer()
		b.StartTimer()
		b.function(b)
		if b.loop.planned > 0 && !b.loop.ended && !b.failed {
			b.Error("benchmark function returned without B.Loop() == false (break or return in loop?)")
		}
	}, b.StopTimer, b.endPartialLine)
	return !b.failed && !b.skipped
}

// measure follows a first run with N = 1, and runs the function until it has taken long enough.
func (b *B) measure() BenchmarkResult {
	for !b.loop.ended {
		if n := nextCount(b.N, b.spent.time); n == b.N || !b.runOnce(n) {
			break
		}
	}
	return BenchmarkResult{b.N, b.spent.time, b.bytes, b.spent.objects, b.spent.bytes, b.metrics}
}

// Benchmark measures one function. If that has sub-benchmarks, it adds them up as one operation.
func Benchmark(f func(b *B)) BenchmarkResult {
	root := &common{names: newNamer("", "")}
	return (&B{common: root.child(""), function: f}).result()
}

func (b *B) result() BenchmarkResult {
	if !b.runOnce(1) {
		return BenchmarkResult{}
	}
	if b.hasSubtests {
		return sum(b.parts)
	}
	return b.measure()
}

// Run runs f as a sub-benchmark, and reports whether it has not failed. The parent is not measured.
func (b *B) Run(name string, f func(b *B)) bool {
	b.hasSubtests = true
	name, selected, inPart := b.names.choose(b.common, name)
	if !selected {
		return true
	}
	child := &B{common: b.child(name), function: f, table: b.table}
	child.hasSubtests = inPart
	if b.table != nil {
		b.table.run(child)
	} else {
		b.parts = append(b.parts, child.result())
	}
	return !child.failed
}

// usage is a reading of the clock and of the allocator's counters, or a difference of two.
type usage struct {
	time           time.Duration
	objects, bytes uint64
}

var (
	epoch    time.Time
	memStats runtime.MemStats
)

func clock() time.Duration {
	if epoch.IsZero() {
		epoch = time.Now()
	}
	return time.Since(epoch)
}

// StartTimer resumes the measuring of time and allocation.
func (b *B) StartTimer() {
	if !b.timing {
		runtime.ReadMemStats(&memStats)
		b.timing, b.began = true, usage{clock(), memStats.Mallocs, memStats.TotalAlloc}
	}
}

// StopTimer pauses the measuring of time and allocation.
func (b *B) StopTimer() {
	if b.timing {
		b.spent.time, b.timing = b.Elapsed(), false
		runtime.ReadMemStats(&memStats)
		b.spent.objects += memStats.Mallocs - b.began.objects
		b.spent.bytes += memStats.TotalAlloc - b.began.bytes
	}
}

// ResetTimer forgets what has been measured and reported so far.
func (b *B) ResetTimer() {
	b.spent, b.metrics = usage{}, map[string]float64{}
	if b.timing {
		b.timing = false
		b.StartTimer()
	}
}

// Elapsed returns the time measured so far.
func (b *B) Elapsed() time.Duration {
	if b.timing {
		return b.spent.time + clock() - b.began.time
	}
	return b.spent.time
}

// SetBytes says how many bytes one operation handles, so that MB/s is reported.
func (b *B) SetBytes(n int64) { b.bytes = n }

// ReportAllocs is -benchmem for this benchmark.
func (b *B) ReportAllocs() { b.reportAllocs = true }

// ReportMetric adds "n unit" to the result, or replaces the figure with that unit.
func (b *B) ReportMetric(n float64, unit string) {
	if unit == "" {
		panic("metric unit must not be empty")
	}
	for _, r := range unit {
		if phitext.IsSpace(r) {
			panic("metric unit must not contain whitespace")
		}
	}
	b.metrics[unit] = n
}

// SetParallelism sets the number of goroutines that RunParallel starts.
func (b *B) SetParallelism(p int) {
	if p >= 1 {
		b.parallelism = p
	}
}

// PB hands out the iterations of RunParallel.
type PB struct{ left int }

// Next reports whether to run another iteration.
func (pb *PB) Next() bool {
	pb.left--
	return pb.left >= 0
}

// RunParallel shares b.N iterations among several goroutines, each of which runs body.
func (b *B) RunParallel(body func(*PB)) {
	workers, finished := max(b.parallelism, 1), make(chan bool)
	for i := range workers {
		pb := &PB{(b.N + i) / workers}
		go func() {
			defer func() { finished <- pb.left < 0 }()
			body(pb)
		}()
	}
	complete := true
	for range workers {
		complete = <-finished && complete
	}
	if !complete && !b.failed {
		b.Fatal("RunParallel: body exited without pb.Next() == false")
	}
}

// AllocsPerRun returns the mean number of allocations in a call of f, rounded down, after a first call.
func AllocsPerRun(runs int, f func()) (avg float64) {
	f()
	runtime.ReadMemStats(&memStats)
	before := memStats.Mallocs
	for range runs {
		f()
	}
	runtime.ReadMemStats(&memStats)
	return float64((memStats.Mallocs - before) / uint64(runs))
}
