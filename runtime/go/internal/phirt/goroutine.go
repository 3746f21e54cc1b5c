package phirt

// A Goroutine is the runtime's record of one. It is not in the collected heap.
type Goroutine uintptr

//phiscope:runtime rt_current
func Current() Goroutine

// Spawn makes a parked goroutine.
//
//phiscope:runtime rt_spawn
func Spawn(run func()) Goroutine

// Park suspends the caller until Ready or SwitchTo names it. The reason must be a constant.
//
//phiscope:runtime rt_park
func Park(reason string)

//phiscope:runtime rt_ready
func Ready(parked Goroutine)

// SwitchTo parks the caller and runs a parked goroutine at once.
//
//phiscope:runtime rt_switch_to
func SwitchTo(parked Goroutine)

//phiscope:runtime rt_yield
func Yield()

var polls uint32

// Poll yields now and then. Whatever a loop might spin on calls it first, since nothing else
// would let the goroutine that the loop waits for run.
func Poll() {
	polls++
	if polls%1024 == 0 {
		Yield()
	}
}

// StopYielding puts off the next yield of Poll, so that the child of a fork runs nothing else.
func StopYielding() { polls = 0 }

// A Queue holds parked goroutines, first in, first out. The zero Queue is empty.
type Queue struct{ last Goroutine }

//phiscope:runtime rt_queue_wait
func queueWait(q *Queue, reason string)

//phiscope:runtime rt_queue_wake
func queueWake(q *Queue) bool

// Wait parks the caller in the queue. The reason must be a constant.
func (q *Queue) Wait(reason string) { queueWait(q, reason) }

func (q *Queue) Empty() bool { return q.last == 0 }

// WakeOne readies the first goroutine, and reports whether there was one.
func (q *Queue) WakeOne() bool { return q.last != 0 && queueWake(q) }

// WakeAll readies every goroutine, and returns how many there were.
func (q *Queue) WakeAll() (count int) {
	for q.WakeOne() {
		count++
	}
	return count
}

// The events of WaitFile.
const (
	Readable = 1
	Writable = 4
)

// WaitFile parks the caller until the file is ready, fails, or is named to WakeFile.
//
//phiscope:runtime rt_wait_file
func WaitFile(file, events int)

//phiscope:runtime rt_wake_file
func WakeFile(file int)
