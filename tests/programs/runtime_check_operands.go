// A failed check names its operands, wherever the machine code keeps them.
package main

import "fmt"

type pair struct {
	index int
	small uint8
	word  int32
	data  []int
}

var global = pair{7, 200, -5, make([]int, 2, 3)}
var sink int

func try(f func(p *pair, s []int)) {
	defer func() { fmt.Println(recover()) }()
	f(&global, global.data)
}

//go:noinline
func opaque() {}

func main() {
	cases := []func(p *pair, s []int){
		func(p *pair, s []int) { sink = s[1<<40] },
		func(p *pair, s []int) { sink = s[1<<31] },
		func(p *pair, s []int) { sink = p.data[1<<40] },
		func(p *pair, s []int) { sink = p.data[300] },
		func(p *pair, s []int) { sink = s[p.index] },
		func(p *pair, s []int) { sink = p.data[p.small] },
		func(p *pair, s []int) { sink = p.data[p.word] },
		func(p *pair, s []int) { sink = s[len(s)] },
		func(p *pair, s []int) { sink = s[:0][0] },
		func(p *pair, s []int) { sink = s[:0][p.index] },
		func(p *pair, s []int) { sink = len(s[1<<40:]) },
		func(p *pair, s []int) { sink = len(s[:1<<40]) },
		func(p *pair, s []int) { sink = len(s[p.index:1]) },
		func(p *pair, s []int) { sink = len(s[1<<40 : p.index-5]) },
		func(p *pair, s []int) { sink = len(new([1 << 40]struct{})[p.index<<40:]) },
		func(p *pair, s []int) { sink = len(new([1 << 40]struct{})[:p.word]) },
		func(p *pair, s []int) { i := 1 << 50; sink = len(new([1 << 40]struct{})[i:]) },
		func(p *pair, s []int) { i := -1 << 50; sink = [3]int{}[i] },
		func(p *pair, s []int) { i := uint(1 << 63); sink = s[i] },
		func(p *pair, s []int) { sink = [3]int{}[p.index] },
		func(p *pair, s []int) { sink = [5]int(p.data)[1] },
		func(p *pair, s []int) { i := p.index; opaque(); sink = s[i] },
	}
	for _, each := range cases {
		try(each)
	}
}
