package main

import "runtime"

func main() {
	runtime.GOMAXPROCS(2)
	m := map[int]int{0: 0}
	write := func() {
		for {
			m[0]++
		}
	}
	go write()
	write()
}
