package sync

import (
	"internal/phirt"
	"sync/atomic"
	"unsafe"
)

// A Pool keeps spare values for reuse, until the second collection after they were put there.
type Pool struct {
	// The shelves that are being filled, and those from before the last collection.
	generations [2]unsafe.Pointer

	New func() any
}

// There is one for each processor.
type shelves []shelf

type shelf struct {
	// Only its processor reaches this one, through swapOwn.
	latest any
	// Anyone may take these. A shelf that is busy is passed over, so nobody ever waits for one.
	spare []any
	busy  uint32
	_     [80]byte // keeps its neighbours out of its cache line
}

//phiscope:runtime rt_swap_own
func swapOwn(first *shelf, count int, stride uintptr, value any) any

func (all shelves) swapLatest(x any) any {
	return swapOwn(unsafe.SliceData(all), len(all), unsafe.Sizeof(shelf{}), x)
}

func (p *Pool) generation(age int) *shelves {
	return (*shelves)(atomic.LoadPointer(&p.generations[age]))
}

func (p *Pool) Get() any {
	for age := range p.generations {
		if all := p.generation(age); all == nil {
			continue
		} else if x := all.swapLatest(nil); x != nil {
			return x
		} else if x := all.take(); x != nil {
			return x
		}
	}
	if p.New == nil {
		return nil
	}
	return p.New()
}

func (p *Pool) Put(x any) {
	if x == nil {
		return
	}
	all := p.generation(0)
	for ; all == nil; all = p.generation(0) {
		fresh := make(shelves, phirt.SetProcessors(0))
		phirt.Renew(&p.generations, unsafe.Pointer(&fresh))
	}
	if earlier := all.swapLatest(x); earlier != nil {
		all.add(earlier)
	}
}

//go:noinline
func (all shelves) take() (x any) {
	own := phirt.Processor()
	for i := 0; i < len(all) && x == nil; i++ {
		// The first look at the length is only a hint.
		if s := &all[(own+i)%len(all)]; len(s.spare) != 0 && atomic.SwapUint32(&s.busy, 1) == 0 {
			if last := len(s.spare) - 1; last >= 0 {
				x, s.spare[last] = s.spare[last], nil
				s.spare = s.spare[:last]
			}
			atomic.StoreUint32(&s.busy, 0)
		}
	}
	return x
}

//go:noinline
func (all shelves) add(x any) {
	own := phirt.Processor()
	for i := range all {
		if s := &all[(own+i)%len(all)]; atomic.SwapUint32(&s.busy, 1) == 0 {
			s.spare = append(s.spare, x)
			atomic.StoreUint32(&s.busy, 0)
			return
		}
	}
}
