// Allocations that never reach the heap.
package bench

import "testing"

type node struct {
	value, depth int
	parent       *node
}

func newNode(value int) *node {
	return &node{value: value, depth: value>>2 + 1}
}

func (n *node) score() int { return n.value * n.depth }

func newBuffer() []byte { return make([]byte, 64) }

func encode(p []byte, x int) int {
	p[x&7] = byte(x)
	return int(p[0]) + int(p[x>>3&7])
}

var (
	root   *node
	buffer []byte
	scores int
)

func BenchmarkDroppedNode(b *testing.B) {
	for i := 0; i < b.N; i++ {
		_ = newNode(i) // want eliminated gone
	}
}

func BenchmarkLocalNode(b *testing.B) {
	b.ReportAllocs()
	for i := 0; i < b.N; i++ {
		n := newNode(i) // want partial partial
		scores += n.score()
	}
}

func BenchmarkEscapingNode(b *testing.B) { // want sound kept
	b.ReportAllocs()
	for i := 0; i < b.N; i++ {
		root = newNode(i)
	}
}

func BenchmarkDroppedMake(b *testing.B) {
	b.ReportAllocs()
	for i := 0; i < b.N; i++ {
		_ = make([]byte, 256) // want eliminated gone
	}
}

func BenchmarkLocalBuffer(b *testing.B) {
	b.ReportAllocs()
	for i := 0; i < b.N; i++ {
		p := newBuffer() // want partial partial
		scores += encode(p, i)
	}
}

func BenchmarkEscapingBuffer(b *testing.B) { // want sound kept
	for i := 0; i < b.N; i++ {
		buffer = newBuffer()
	}
}

func BenchmarkScratchVariable(b *testing.B) { // want sound kept
	b.ReportAllocs()
	for i := 0; i < b.N; i++ {
		var scratch [8]byte
		scores += encode(scratch[:], i)
	}
}
