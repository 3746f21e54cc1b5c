// Operands that Go's compiler copies before a later call, each beside one that it reads after.
package main

import "fmt"

type pair struct{ a, b int }

func (p pair) first(int) int { return p.a }

var (
	n     int
	small byte
	text  []byte
	both  pair
	boxed any
)

func set(to int) int {
	n, small, both, boxed = to, byte(to), pair{to, to}, &pair{to, to}
	text = append(text[:0], byte('0'+to))
	return 3
}

func show(what string, values ...any) {
	fmt.Println(what, values[0])
	set(1)
}

// At package level the elements of a literal are evaluated in turn.
var first, inTurn = set(1), []int{n, set(2), n}

func main() {
	show("package level", inTurn)
	show("local literal", []int{n, set(2), n})
	show("long literal", []int{n, set(2), 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0}[0])

	show("bound", "abcd"[both.a:set(2)])
	show("bound, a name", "abcd"[n:set(2)])

	show("boxed byte", small+1, set(2))
	show("boxed byte variable", small, set(2))
	show("boxed int", n+1, set(2))
	show("boxed literal", pair{n, n}, set(2))
	show("compared literal", pair{n, 0} == pair{set(2) - 2, 0})
	show("compared variable", both == pair{set(2) - 2, 1})
	show("asserted pointer", boxed.(*pair).a, set(2))

	bytes, words, texts := map[byte]int{}, map[int]int{}, map[string]int{"1": 1, "2": 2}
	bytes[small+1] = set(2)
	show("key by address", bytes)
	words[n+1] = set(2)
	show("key by value", words)
	show("key of bytes", texts[string(text)], set(2))
	texts[string(text)] = set(2)
	show("assigned key of bytes", texts)
	lists := map[int][]int{}
	lists[n] = append(lists[n], set(2))
	show("appended entry", lists)
	lists[(n+2)&3] = append(lists[int(n+2)&3], set(2))
	show("appended entry, computed key", lists)
	lists[n+4] = append(lists[n+5], set(2))
	show("appended to another entry", lists)
	anything := map[any][]int{1: {1}, 2: {2}}
	anything[small] = append(anything[small], set(2))
	anything[n] = append(anything[n], set(2))
	show("appended entry, boxed key", [][]int{anything[1], anything[2], anything[byte(1)]})
	var copied [4]byte
	for _, copied[set(2)] = range text {
	}
	show("element of a range", copied)
	show("known entries first", map[int]int{n: 5, 1: 6})

	funcs := []func(int) int{nil, func(int) int { return 1 }, func(int) int { return 2 }}
	show("callee", funcs[n](set(2)))
	show("callee with a call", funcs[n+len(text)-1](set(2)))
	firsts := []interface{ first(int) int }{nil, pair{1, 1}, pair{2, 2}}
	show("interface", firsts[n].first(set(2)))
	show("interface with a call", firsts[n+len(text)-1].first(set(2)))
	show("receiver with a call", []pair{{}, {1, 1}, {2, 2}}[n+len(text)-1].first(set(2)))

	channels := []chan int{nil, make(chan int, 1), make(chan int, 1)}
	select {
	case channels[n] <- set(2):
	}
	show("selected channel", len(channels[1]))
	channels[n] <- set(2)
	show("plain channel", len(channels[2]))
}
