package sync

import "internal/phirt"

// A Pool keeps spare values for reuse.
type Pool struct {
	spare []any
	// How many collections there had been when spare last grew.
	collections uint64

	New func() any
}

func (p *Pool) Get() any {
	last := len(p.spare) - 1
	if last < 0 {
		if p.New == nil {
			return nil
		}
		return p.New()
	}
	x := p.spare[last]
	p.spare[last] = nil
	p.spare = p.spare[:last]
	return x
}

func (p *Pool) Put(x any) {
	if x == nil {
		return
	}
	if len(p.spare) == cap(p.spare) {
		p.forgetIfStale()
	}
	p.spare = append(p.spare, x)
}

// forgetIfStale keeps a pool that is filled faster than it is drained from growing for ever.
func (p *Pool) forgetIfStale() {
	if now := phirt.Heap().Collections; now != p.collections {
		p.spare, p.collections = nil, now
	}
}
