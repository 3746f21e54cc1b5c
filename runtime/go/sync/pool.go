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

// Processors share these when there are more of them.
const shelfCount = 8

// A shelf that is busy is passed over, so nobody ever waits for one.
type shelf struct {
	busy  uint32
	spare []any
	_     [96]byte // keeps its neighbours out of its cache line
}

type shelves [shelfCount]shelf

func (p *Pool) generation(age int) *shelves {
	return (*shelves)(atomic.LoadPointer(&p.generations[age]))
}

func (p *Pool) Get() any {
	own := phirt.Processor()
	for age := range p.generations {
		if all := p.generation(age); all != nil {
			for i := range all {
				if x := all[(own+i)%shelfCount].take(); x != nil {
					return x
				}
			}
		}
	}
	if p.New == nil {
		return nil
	}
	return p.New()
}

func (s *shelf) take() (x any) {
	// The first look at the length is only a hint.
	if len(s.spare) == 0 || atomic.SwapUint32(&s.busy, 1) != 0 {
		return nil
	}
	if last := len(s.spare) - 1; last >= 0 {
		x, s.spare[last] = s.spare[last], nil
		s.spare = s.spare[:last]
	}
	atomic.StoreUint32(&s.busy, 0)
	return x
}

func (p *Pool) Put(x any) {
	if x == nil {
		return
	}
	all := p.generation(0)
	for ; all == nil; all = p.generation(0) {
		phirt.Renew(&p.generations, unsafe.Pointer(new(shelves)))
	}
	own := phirt.Processor()
	for i := range all {
		if s := &all[(own+i)%shelfCount]; atomic.SwapUint32(&s.busy, 1) == 0 {
			s.spare = append(s.spare, x)
			atomic.StoreUint32(&s.busy, 0)
			return
		}
	}
}
