package metrics

import (
	"internal/phirt"
	"math"
	"unsafe"
)

// A metric that counts what our runtime does not have, or does not count, reads as zero.
func runtime_readMetrics(first unsafe.Pointer, count, _ int) {
	var heap phirt.HeapStats
	phirt.ReadHeapStats(&heap)
	for i := range count {
		sample := &unsafe.Slice((*Sample)(first), count)[i]
		sample.Value = Value{kind: kindOf(sample.Name)}
		switch sample.Value.kind {
		case KindUint64:
			sample.Value.scalar = integerMetric(sample.Name, &heap)
		case KindFloat64:
			sample.Value.scalar = math.Float64bits(floatMetric(sample.Name, &heap))
		case KindFloat64Histogram:
			sample.Value.pointer = unsafe.Pointer(histogramMetric(sample.Name, &heap))
		}
	}
}

func kindOf(name string) ValueKind {
	for _, description := range All() {
		if description.Name == name {
			return description.Kind
		}
	}
	return KindBad
}

func integerMetric(name string, heap *phirt.HeapStats) uint64 {
	goroutines, started, threads := phirt.Counts()
	forced := min(uint64(phirt.ForcedCollections()), heap.Collections)
	switch name {
	case "/gc/cycles/total:gc-cycles":
		return heap.Collections
	case "/gc/cycles/forced:gc-cycles":
		return forced
	case "/gc/cycles/automatic:gc-cycles":
		return heap.Collections - forced
	case "/gc/gogc:percent":
		return uint64(heap.Percent)
	case "/gc/gomemlimit:bytes":
		return uint64(phirt.SetMemoryLimit(-1))
	case "/gc/heap/allocs:bytes":
		return heap.TotalBytes
	case "/gc/heap/allocs:objects":
		return heap.TotalObjects
	case "/gc/heap/frees:bytes":
		return heap.TotalBytes - heap.HeapBytes
	case "/gc/heap/frees:objects":
		return heap.TotalObjects - heap.HeapObjects
	case "/gc/heap/goal:bytes":
		return heap.Goal
	case "/gc/heap/live:bytes":
		return heap.LiveBytes
	case "/gc/heap/objects:objects":
		return heap.HeapObjects
	case "/gc/scan/total:bytes":
		return heap.ScannedBytes
	case "/memory/classes/heap/objects:bytes":
		return heap.HeapBytes
	case "/memory/classes/heap/free:bytes":
		return heap.ResidentBytes - heap.HeapBytes
	case "/memory/classes/heap/released:bytes":
		return heap.MappedBytes - heap.ResidentBytes
	case "/memory/classes/heap/stacks:bytes":
		return heap.StackBytes
	case "/memory/classes/total:bytes":
		return heap.MappedBytes + heap.StackBytes
	case "/sched/gomaxprocs:threads":
		return uint64(phirt.SetProcessors(0))
	case "/sched/goroutines:goroutines":
		return uint64(goroutines)
	case "/sched/goroutines-created:goroutines":
		return uint64(started)
	case "/sched/threads/total:threads":
		return uint64(threads)
	}
	return 0
}

func floatMetric(name string, heap *phirt.HeapStats) float64 {
	if name == "/cpu/classes/gc/pause:cpu-seconds" || name == "/cpu/classes/gc/total:cpu-seconds" {
		// A pause takes up every processor.
		return float64(heap.PauseNanoseconds) / 1e9 * float64(phirt.SetProcessors(0))
	}
	return 0
}

// Each bucket is twice as wide as the last. Those of pauses hold the latest 256.
func histogramMetric(name string, heap *phirt.HeapStats) *Float64Histogram {
	const buckets = 32
	histogram := &Float64Histogram{Counts: make([]uint64, buckets), Buckets: make([]float64, buckets+1)}
	for i := 1; i < buckets; i++ {
		histogram.Buckets[i] = float64(uint64(1)<<i) / 1e9
	}
	histogram.Buckets[buckets] = math.Inf(1)
	if name == "/gc/pauses:seconds" || name == "/sched/pauses/total/gc:seconds" {
		for _, pause := range heap.Pauses[:min(heap.Collections, uint64(len(heap.Pauses)))] {
			histogram.Counts[min(math.Ilogb(float64(pause|1)), buckets-1)]++
		}
	}
	return histogram
}
