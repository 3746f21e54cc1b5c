// A pointer that the code will not use again keeps nothing alive, wherever a copy of it lies.
// Native only: the collector knows less of what is dead in an interpreted frame.
package main

import (
	"fmt"
	"runtime"
	"time"
)

type link struct {
	next *link
	pad  [15]int
}

const length = 200_000

//go:noinline
func first() *link { return new(link) }

//go:noinline
func isSmall() bool {
	runtime.GC()
	var m runtime.MemStats
	runtime.ReadMemStats(&m)
	return m.HeapAlloc < 4<<20
}

//go:noinline
func extend(l *link) bool {
	for range length {
		l.next = new(link)
		l = l.next
	}
	return isSmall()
}

//go:noinline
func look(operands ...any) int { return len(operands) }

//go:noinline
func afterUse() bool {
	head := first()
	look(head, 1)
	runtime.KeepAlive(head)
	return extend(head)
}

//go:noinline
func throughChannel() bool {
	links := make(chan *link, 1)
	links <- first()
	return extend(<-links)
}

// Leaves copies of l where the next call will have its frame.
//
//go:noinline
func smear(l *link) bool {
	var copies [32]*link
	for i := range copies {
		copies[i] = l
	}
	return pick(&copies) == nil
}

//go:noinline
func pick(links *[32]*link) *link { return links[len(links)-1].next }

// It saves one register, so its frame is padded with a word that it never writes.
//
//go:noinline
func padded(l *link, wanted bool) bool { return extend(l) == wanted }

//go:noinline
func inPadding() bool {
	head := first()
	return padded(head, smear(head))
}

// Its record of deferred calls has room for more, and its result takes one byte of a word.
//
//go:noinline
func deferring(wanted bool) bool {
	defer look()
	return extend(take()) == wanted
}

var handed *link

//go:noinline
func take() (l *link) {
	l, handed = handed, nil
	return l
}

//go:noinline
func amongDeferred() bool {
	handed = first()
	return deferring(smear(handed))
}

// The near miss: a variable in the frame that is reached only through a pointer.
//
//go:noinline
func stillInUse() int {
	var heads [3]*link
	heads[1] = first()
	return count(&heads)
}

//go:noinline
func count(heads *[3]*link) (n int) {
	extend(heads[1])
	extend(first())
	for l := heads[1]; l != nil; l = l.next {
		n++
	}
	return n
}

func main() {
	fmt.Println(extend(first()), afterUse(), throughChannel(), inPadding(), amongDeferred(), stillInUse())
	for range length {
		select {
		case <-time.After(time.Hour):
		default:
		}
	}
	fmt.Println(isSmall())
}
