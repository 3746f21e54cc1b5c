package phirt

// HeapStats mirrors Stats in the runtime image.
type HeapStats struct {
	TotalBytes, TotalObjects uint64
	HeapBytes, HeapObjects   uint64
	LiveBytes, ResidentBytes uint64
	Goal, Collections        uint64
	PauseNanoseconds         uint64
	LastCollection           uint64
}

//phiscope:runtime rt_gc_stats
func readHeapStats(stats *HeapStats)

// A global, so that asking allocates nothing.
var heapStats HeapStats

func Heap() *HeapStats {
	readHeapStats(&heapStats)
	return &heapStats
}
