// Package bad has tests that fail.
package bad

import (
	"fmt"
	"testing"
)

func expect(t *testing.T, got, want int) {
	t.Helper()
	if got != want {
		t.Errorf("got %d, want %d", got, want)
	}
}

func TestNested(t *testing.T) {
	t.Run("passes", func(t *testing.T) { t.Log("shown only with -v") })
	t.Run("outer", func(t *testing.T) {
		t.Run("inner", func(t *testing.T) {
			defer func() { t.Log("deferred") }()
			expect(t, 1, 2)
			t.Fatal("stops")
			t.Log("never")
		})
	})
}

func TestLater(t *testing.T) { t.Fail() }

func Example() {
	fmt.Println("this")
	// Output: that
}

func BenchmarkFails(b *testing.B) { b.Fatal("no") }
