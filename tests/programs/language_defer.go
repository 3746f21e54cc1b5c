// Deferred calls take their operands at once, and may change or rescue results of any size.
package main

import "fmt"

type wide [5]int

type speaker interface{ say(...any) }

func (w wide) say(words ...any) { fmt.Println(w, words) }

func rescued() (w wide, n int) {
	defer func() {
		recover()
		w[1], n = w[0]+1, n+1
	}()
	w[0], n = 4, 8
	panic("lost")
}

func unnamed() (wide, string) {
	defer func() { recover() }()
	defer panic("late")
	return wide{1}, "returned"
}

func pair() (map[int]int, int) { return shared, 1 }

var shared = map[int]int{1: 1, 2: 2}

func operands() {
	w, target := wide{1}, make([]int, 2)
	defer func() { fmt.Println(target, shared) }()
	defer w.say(w[0])
	defer speaker(w).say()
	defer copy(target, w[:])
	defer delete(pair())
	for i := range 3 {
		defer fmt.Print(i, " ")
	}
	w[0] = 2
}

func main() {
	fmt.Println(rescued())
	fmt.Println(unnamed())
	operands()

	values, done := make(chan wide), make(chan bool)
	go func(w wide) { values <- w; close(values) }(wide{7})
	go close(done)
	for open := true; open; {
		var w wide
		select {
		case w, open = <-values:
			fmt.Println(w, open, !<-done)
		case (chan int)(nil) <- 1:
		}
	}
}
