// main shows linking. That executable was static: it needs no other file. A program that calls C
// has a choice, to copy the library's code in or to have it found at each start.

package main

// #cgo LDFLAGS: -lm
// #include <math.h>
import "C"

func main() {
	println(int(C.hypot(3, 4)))
}
