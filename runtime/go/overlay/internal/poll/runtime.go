package poll

import (
	"internal/phirt"
	"syscall"
)

// A watched file is one whose reads and writes park the goroutine instead of blocking.
type watched struct {
	closing   bool
	deadlines [2]deadline // for reading and for writing
}

type deadline struct {
	when  int64 // 0 if there is none
	timer phirt.Timer
}

// A file's context is its descriptor plus one.
var watchedFiles []*watched

func runtime_pollServerInit()                     {}
func runtime_isPollServerDescriptor(uintptr) bool { return false }
func runtime_pollWaitCanceled(uintptr, int)       {}
func runtimeNano() int64                          { return phirt.Nanotime() }

func runtime_pollOpen(fd uintptr) (context uintptr, errno int) {
	var status syscall.Stat_t
	if syscall.Fstat(int(fd), &status) != nil {
		return 0, int(syscall.EBADF)
	}
	if kind := status.Mode & syscall.S_IFMT; kind == syscall.S_IFREG || kind == syscall.S_IFDIR {
		return 0, int(syscall.EPERM)
	}
	for uintptr(len(watchedFiles)) <= fd+1 {
		watchedFiles = append(watchedFiles, nil)
	}
	watchedFiles[fd+1] = new(watched)
	return fd + 1, 0
}

func runtime_pollClose(context uintptr) { runtime_pollSetDeadline(context, 0, 'r'+'w') }

func runtime_pollUnblock(context uintptr) {
	watchedFiles[context].closing = true
	phirt.WakeFile(int(context - 1))
}

// runtime_pollReset says whether an operation may start.
func runtime_pollReset(context uintptr, mode int) int {
	file := watchedFiles[context]
	when := file.deadlines[0].when
	if mode == 'w' {
		when = file.deadlines[1].when
	}
	switch {
	case file.closing:
		return pollErrClosing
	case when != 0 && when <= phirt.In(0):
		return pollErrTimeout
	}
	return pollNoError
}

// runtime_pollWait may return early, since its callers try again.
func runtime_pollWait(context uintptr, mode int) int {
	if problem := runtime_pollReset(context, mode); problem != pollNoError {
		return problem
	}
	events := phirt.Readable
	if mode == 'w' {
		events = phirt.Writable
	}
	phirt.WaitFile(int(context-1), events)
	return runtime_pollReset(context, mode)
}

func runtime_pollSetDeadline(context uintptr, delay int64, mode int) {
	for i, other := range [...]int{'w', 'r'} {
		if mode == other {
			continue
		}
		d := &watchedFiles[context].deadlines[i]
		d.timer.Stop()
		if d.when = 0; delay != 0 {
			d.when, d.timer.Fire = phirt.In(delay), func() { phirt.WakeFile(int(context - 1)) }
			d.timer.Start(d.when)
		}
	}
}

// Semaphores are seldom contended, so those who wait for any of them share a queue.
var semaphoreWaiters phirt.Queue

func runtime_Semacquire(semaphore *uint32) {
	for *semaphore == 0 {
		semaphoreWaiters.Wait("semacquire")
	}
	*semaphore--
}

func runtime_Semrelease(semaphore *uint32) {
	*semaphore++
	semaphoreWaiters.WakeAll()
}
