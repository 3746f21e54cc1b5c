package poll

import (
	"internal/phirt"
	"sync/atomic"
)

func runtime_pollServerInit()               {}
func runtime_pollWaitCanceled(uintptr, int) {}
func runtimeNano() int64                    { return phirt.RealNanotime() }

//phiscope:runtime rt_poll_owns
func runtime_isPollServerDescriptor(fd uintptr) bool

//phiscope:runtime rt_poll_open
func runtime_pollOpen(fd uintptr) (file uintptr, errno int)

//phiscope:runtime rt_poll_close
func runtime_pollClose(file uintptr)

//phiscope:runtime rt_poll_unblock
func runtime_pollUnblock(file uintptr)

//phiscope:runtime rt_poll_begin
func beginSide(file uintptr, side int) int

//phiscope:runtime rt_poll_wait
func awaitSide(file uintptr, side int) int

//phiscope:runtime rt_poll_deadline
func limitSide(file uintptr, side int, delay int64)

// The runtime's side 0 is for reading, and 1 for writing.
func sideOf(mode int) int {
	if mode == 'w' {
		return 1
	}
	return 0
}

func runtime_pollReset(file uintptr, mode int) int { return beginSide(file, sideOf(mode)) }
func runtime_pollWait(file uintptr, mode int) int  { return awaitSide(file, sideOf(mode)) }

func runtime_pollSetDeadline(file uintptr, delay int64, mode int) {
	limitSide(file, sideOf(mode), delay)
	if mode == 'r'+'w' {
		limitSide(file, sideOf('w'), delay)
	}
}

func runtime_Semacquire(semaphore *uint32) {
	for {
		if count := atomic.LoadUint32(semaphore); count == 0 {
			phirt.Wait(semaphore, 0, "semacquire", false)
		} else if atomic.CompareAndSwapUint32(semaphore, count, count-1) {
			return
		}
	}
}

func runtime_Semrelease(semaphore *uint32) {
	atomic.AddUint32(semaphore, 1)
	phirt.Wake(semaphore, false)
}
