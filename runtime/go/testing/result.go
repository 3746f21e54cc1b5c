package testing

import (
	"fmt"
	"time"
)

// A BenchmarkResult holds the totals of a benchmark's last run.
type BenchmarkResult struct {
	N         int
	T         time.Duration
	Bytes     int64 // for one operation
	MemAllocs uint64
	MemBytes  uint64
	Extra     map[string]float64 // from ReportMetric
}

// NsPerOp returns the nanoseconds per operation.
func (r BenchmarkResult) NsPerOp() int64 { return r.perOperation("ns/op", int64(r.T)) }

// AllocsPerOp returns the allocations per operation.
func (r BenchmarkResult) AllocsPerOp() int64 { return r.perOperation("allocs/op", int64(r.MemAllocs)) }

// AllocedBytesPerOp returns the bytes allocated per operation.
func (r BenchmarkResult) AllocedBytesPerOp() int64 { return r.perOperation("B/op", int64(r.MemBytes)) }

func (r BenchmarkResult) perOperation(unit string, total int64) int64 {
	if reported, ok := r.Extra[unit]; ok {
		return int64(reported)
	}
	if r.N <= 0 {
		return 0
	}
	return total / int64(r.N)
}

// metric returns the figure that was reported with the unit, or else the measured one.
func (r BenchmarkResult) metric(unit string, measured float64) float64 {
	if reported, ok := r.Extra[unit]; ok {
		return reported
	}
	return measured
}

// String returns the columns that follow a benchmark's name, without those about memory.
func (r BenchmarkResult) String() string {
	text := fmt.Sprintf("%8d", r.N)
	if ns := r.metric("ns/op", float64(r.T)/float64(r.N)); ns != 0 {
		text += column(ns, "ns/op")
	}
	rate := 0.0
	if r.Bytes > 0 && r.T > 0 {
		rate = float64(r.Bytes) * float64(r.N) / 1e6 / r.T.Seconds()
	}
	if rate = r.metric("MB/s", rate); rate != 0 {
		text += fmt.Sprintf("\t%7.2f MB/s", rate)
	}
	for unit := r.unitAfter(""); unit != ""; unit = r.unitAfter(unit) {
		if unit != "ns/op" && unit != "MB/s" && unit != "B/op" && unit != "allocs/op" {
			text += column(r.Extra[unit], unit)
		}
	}
	return text
}

// unitAfter steps through the reported units in alphabetical order.
func (r BenchmarkResult) unitAfter(previous string) (next string) {
	for unit := range r.Extra {
		if unit > previous && (next == "" || unit < next) {
			next = unit
		}
	}
	return next
}

// column writes four significant digits, with the point always in the same place.
func column(x float64, unit string) string {
	decimals := 0
	for limit := 999.95; x != 0 && max(x, -x) < limit && decimals < 7; limit /= 10 {
		decimals++
	}
	return fmt.Sprintf("\t%*.*f %s", 10+min(decimals, 1)+decimals, decimals, x, unit)
}

// MemString returns the columns about memory.
func (r BenchmarkResult) MemString() string {
	return fmt.Sprintf("%8d B/op\t%8d allocs/op", r.AllocedBytesPerOp(), r.AllocsPerOp())
}

// sum returns the cost of doing each part once.
func sum(parts []BenchmarkResult) BenchmarkResult {
	total, bytesKnown := BenchmarkResult{N: 1}, true
	for _, part := range parts {
		total.T += time.Duration(part.NsPerOp())
		total.MemAllocs += uint64(part.AllocsPerOp())
		total.MemBytes += uint64(part.AllocedBytesPerOp())
		total.Bytes, bytesKnown = total.Bytes+part.Bytes, bytesKnown && part.Bytes != 0
	}
	if !bytesKnown {
		total.Bytes = 0
	}
	return total
}
