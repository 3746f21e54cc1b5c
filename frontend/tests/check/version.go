//go:build go1.21

package p

func f(seq func(func() bool)) {
	_ = min(1, 2)
	for range 3 { // ERROR "requires go1.22 or later"
	}
	for range seq { // ERROR "requires go1.23 or later"
	}
	_ = new(1) // ERROR "requires go1.26 or later"
}
