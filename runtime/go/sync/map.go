package sync

import (
	"internal/phirt"
	"internal/phitype"
	"sync/atomic"
	"unsafe"
)

// A Map is a map that many goroutines may use. The zero Map is empty.
//
// It is a hash table with chains, which readers walk without a lock. That is safe because writers
// change no entry: they link a new one in its place, and grow into a new table with new entries.
type Map struct {
	table   atomic.Pointer[table]
	writers Mutex
}

type table struct {
	chains []link
	seed   uint64
	count  int
}

type link = atomic.Pointer[entry]

type entry struct {
	hash       uint64
	key, value any
	next       link
}

//go:noescape
//phiscope:runtime rt_hash
func hashOf(t *phitype.Type, key *any, seed uint64) uint64

func (t *table) hash(key any) uint64 {
	var typed any = (*any)(nil)
	return hashOf((*(**phitype.Type)(unsafe.Pointer(&typed))).Element, &key, t.seed)
}

func (t *table) chain(hash uint64) *link { return &t.chains[hash&uint64(len(t.chains)-1)] }

// find returns the key's entry and the link to it, or else nil and the start of its chain.
func (t *table) find(key any, hash uint64) (*entry, *link) {
	for at := t.chain(hash); ; {
		if e := at.Load(); e == nil {
			return nil, t.chain(hash)
		} else if e.hash == hash && e.key == key {
			return e, at
		} else {
			at = &e.next
		}
	}
}

func (t *table) grown() *table {
	larger := &table{make([]link, 2*len(t.chains)), t.seed, t.count}
	for e := range t.entries {
		chain := larger.chain(e.hash)
		chain.Store(newEntry(e.hash, e.key, e.value, chain.Load()))
	}
	return larger
}

// entries gives no key twice, since one that is stored again goes before those already given.
func (t *table) entries(yield func(*entry) bool) {
	for i := range t.chains {
		for e := t.chains[i].Load(); e != nil; e = e.next.Load() {
			if !yield(e) {
				return
			}
		}
	}
}

func newEntry(hash uint64, key, value any, next *entry) *entry {
	e := &entry{hash: hash, key: key, value: value}
	e.next.Store(next)
	return e
}

// An action is what to do with a key, given what it holds.
type action int

const (
	keep action = iota
	store
	remove
)

// update returns what the key held before.
func (m *Map) update(key, value any, decide func(old any, loaded bool) action) (old any, loaded bool) {
	m.writers.Lock()
	defer m.writers.Unlock() // hashing and comparing may panic
	t := m.table.Load()
	if t == nil {
		t = &table{chains: make([]link, 8), seed: phirt.Rand()}
		m.table.Store(t)
	}
	hash := t.hash(key)
	e, at := t.find(key, hash)
	rest, before := at.Load(), 0
	if loaded = e != nil; loaded {
		old, rest, before = e.value, e.next.Load(), 1
	}
	switch decide(old, loaded) {
	case store:
		at.Store(newEntry(hash, key, value, rest))
		t.count += 1 - before
	case remove:
		at.Store(rest)
		t.count -= before
	}
	if t.count > len(t.chains) {
		m.table.Store(t.grown())
	}
	return old, loaded
}

func (m *Map) Load(key any) (value any, ok bool) {
	if t := m.table.Load(); t != nil {
		if e, _ := t.find(key, t.hash(key)); e != nil {
			return e.value, true
		}
	}
	return nil, false
}

func (m *Map) Store(key, value any) { m.Swap(key, value) }

func (m *Map) Swap(key, value any) (previous any, loaded bool) {
	return m.update(key, value, func(any, bool) action { return store })
}

func (m *Map) LoadOrStore(key, value any) (actual any, loaded bool) {
	if actual, loaded = m.Load(key); !loaded {
		actual, loaded = m.update(key, value, func(_ any, loaded bool) action { return when(!loaded, store) })
	}
	if !loaded {
		return value, false
	}
	return actual, true
}

func (m *Map) Delete(key any) { m.LoadAndDelete(key) }

func (m *Map) LoadAndDelete(key any) (value any, loaded bool) {
	return m.update(key, nil, func(any, bool) action { return remove })
}

func (m *Map) CompareAndSwap(key, old, new any) (swapped bool) {
	return m.ifHolds(key, old, new, store)
}

func (m *Map) CompareAndDelete(key, old any) (deleted bool) { return m.ifHolds(key, old, nil, remove) }

func (m *Map) ifHolds(key, old, new any, then action) (holds bool) {
	m.update(key, new, func(current any, loaded bool) action {
		holds = loaded && current == old
		return when(holds, then)
	})
	return holds
}

func when(condition bool, then action) action {
	if condition {
		return then
	}
	return keep
}

func (m *Map) Clear() {
	m.writers.Lock()
	m.table.Store(nil)
	m.writers.Unlock()
}

// Range calls f for each entry until it returns false.
func (m *Map) Range(f func(key, value any) bool) {
	if t := m.table.Load(); t != nil {
		t.entries(func(e *entry) bool { return f(e.key, e.value) })
	}
}
