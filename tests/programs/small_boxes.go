// A small number or an empty string goes in an interface without an allocation.
package main

import (
	"fmt"
	"runtime"
)

var held any

//go:noinline
func hold[T any](value T) { held = value }

func show[T any](values ...T) {
	for _, value := range values {
		var before, after runtime.MemStats
		runtime.ReadMemStats(&before)
		for range 1000 {
			hold(value)
		}
		runtime.ReadMemStats(&after)
		fmt.Printf("%#v %v\n", held, after.Mallocs-before.Mallocs > 500)
	}
}

func main() {
	show(0, 255, 256, -1)
	show[int16](7, 256+7, -256+7)
	show("", "a")
}
