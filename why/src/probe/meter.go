
// The instrumented program adds to these, and calls the functions below.
var (
	phiscopeWork, phiscopeAllocations uint64
	// For each loop: the runs of its header, the jumps back to it, and the work between the two.
	phiscopeLoops [3 << 16]uint64
)

var phiscopeMeter struct {
	iteration, start, mark, sum, most uint64
	pauses                            int
	stopped                           bool
}

// Keeps the functions in the program until their calls are added.
func init() {
	if phiscopeWork == 1<<63 {
		phiscopeEnter(nil)
		phiscopeBegin(0)
		phiscopeTick(0)
		phiscopeTimer(0)
		phiscopePause(0)
	}
}

func phiscopeEnter(b *phiscopeTesting.B) {
	phiscopeTimer(1)
	println("\nphiscope-probe enter", b.Name())
}

func phiscopeBegin(loop int) {
	phiscopeMeter.iteration, phiscopeMeter.sum, phiscopeMeter.most = 0, 0, 0
	println("\nphiscope-probe begin", loop, phiscopeWork)
}

// Runs between iterations. It reports after 1, 2, 4 and so on, on those since the last report.
func phiscopeTick(counters int) {
	m := &phiscopeMeter
	now := phiscopeWork
	if m.pauses > 0 {
		now = m.mark
	}
	done := m.iteration
	if work := now - m.start; done > 0 {
		m.sum += work
		if work > m.most {
			m.most = work
		}
	}
	if done > 0 && done&(done-1) == 0 {
		println("\nphiscope-probe span", done, m.sum/((done+1)/2), m.most, phiscopeAllocations)
		for i := 0; i < counters; i += 3 {
			if phiscopeLoops[i] != 0 {
				println("phiscope-probe loop", i, phiscopeLoops[i], phiscopeLoops[i+1], phiscopeLoops[i+2])
			}
		}
		m.sum, m.most = 0, 0
	}
	if done&(done+1) == 0 {
		for i := 0; i < counters; i++ {
			phiscopeLoops[i] = 0
		}
		phiscopeAllocations = 0
	}
	m.iteration, m.start = done+1, now
}

func phiscopeTimer(running int) {
	if phiscopeMeter.stopped != (running == 0) {
		phiscopeMeter.stopped = running == 0
		phiscopePause(1 - 2*running)
	}
}

// What is done between a pause and its end is forgotten.
func phiscopePause(change int) {
	m := &phiscopeMeter
	if m.pauses == 0 {
		m.mark = phiscopeWork
	}
	if m.pauses += change; m.pauses == 0 {
		phiscopeWork = m.mark
	}
}
