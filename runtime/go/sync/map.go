package sync

import "internal/phirt"

// A Map is a map that many goroutines may use. The zero Map is empty.
type Map struct{ entries map[any]any }

func (m *Map) Load(key any) (value any, ok bool) {
	phirt.Poll()
	value, ok = m.entries[key]
	return value, ok
}

func (m *Map) Store(key, value any) {
	if m.entries == nil {
		m.entries = map[any]any{}
	}
	m.entries[key] = value
}

func (m *Map) Delete(key any) { delete(m.entries, key) }

func (m *Map) Clear() { clear(m.entries) }

func (m *Map) LoadOrStore(key, value any) (actual any, loaded bool) {
	if actual, loaded = m.Load(key); loaded {
		return actual, true
	}
	m.Store(key, value)
	return value, false
}

func (m *Map) LoadAndDelete(key any) (value any, loaded bool) {
	value, loaded = m.Load(key)
	m.Delete(key)
	return value, loaded
}

func (m *Map) Swap(key, value any) (previous any, loaded bool) {
	previous, loaded = m.Load(key)
	m.Store(key, value)
	return previous, loaded
}

func (m *Map) holds(key, value any) bool {
	current, ok := m.Load(key)
	return ok && current == value
}

func (m *Map) CompareAndSwap(key, old, new any) (swapped bool) {
	if swapped = m.holds(key, old); swapped {
		m.Store(key, new)
	}
	return swapped
}

func (m *Map) CompareAndDelete(key, old any) (deleted bool) {
	if deleted = m.holds(key, old); deleted {
		m.Delete(key)
	}
	return deleted
}

// Range calls f for each entry until it returns false. It visits no key twice, even one that is
// deleted and stored again meanwhile, so it goes by a list of the keys that it starts with.
func (m *Map) Range(f func(key, value any) bool) {
	phirt.Poll()
	keys := make([]any, 0, len(m.entries))
	for key := range m.entries {
		keys = append(keys, key)
	}
	for _, key := range keys {
		if value, ok := m.entries[key]; ok && !f(key, value) {
			return
		}
	}
}
