package main

// #cgo LDFLAGS: -lm
// #include <math.h>
import "C"

func main() {
	println(int(C.hypot(3, 4)))
}
