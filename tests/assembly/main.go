// Go and assembly call one another, and share data.
package main

import (
	"fmt"
	"runtime"
	"unsafe"
)

const step = 3

type point struct {
	tag  uint8
	x, y float32
	z_1  int16
}

func sum(xs []int64) int64
func field(p *point) (z int16, size int)
func constants() (a float64, b uint64, c uint8)
func rotate(a, b, c []int, p point, grid [3]int8, last int16) (x, y, z []int, q point, h [3]int8, l int16)
func throughGo(a, b, c []int, p point, grid [3]int8, last int16) (x, y, z []int, q point, h [3]int8, l int16)
func increment()
func callBack(p *[64]int) int
func load(p *int) int
func move(to, from unsafe.Pointer, size uintptr) (kept, zero int)
func dispatch(i int) int

var (
	counter int
	primes  [4]uint16
	text    string
)

func inGo(a, b, c []int, p point, grid [3]int8, last int16) (x, y, z []int, q point, h [3]int8, l int16) {
	return c, b, a, p, [3]int8{grid[2], grid[1], grid[0]}, -last
}

var garbage *[64]int

func collect() {
	fmt.Println(callers())
	runtime.GC()
	for range 10000 {
		garbage = &[64]int{7: -1}
	}
}

func callers() (names []string) {
	var pcs [16]uintptr
	for frames := runtime.CallersFrames(pcs[:runtime.Callers(2, pcs[:])]); ; {
		frame, more := frames.Next()
		if name := frame.Function; name[:5] == "main." {
			if frame.File[len(frame.File)-1] == 's' {
				name = fmt.Sprint(name, ":", frame.Line)
			}
			names = append(names, name)
		}
		if !more {
			return names
		}
	}
}

func fault() {
	defer func() { fmt.Println(recover(), callers()) }()
	load(nil)
}

func main() {
	asValue := sum
	fmt.Println(sum([]int64{1, 2, 3}), asValue(nil))
	fmt.Println(field(&point{z_1: -5}))
	fmt.Println(constants())
	p := point{1, 2.5, 3.5, -4}
	fmt.Println(rotate([]int{1}, []int{2}, []int{3}, p, [3]int8{5, 6, 7}, -8))
	fmt.Println(throughGo([]int{1}, []int{2}, []int{3}, p, [3]int8{5, 6, 7}, -8))

	// The loop keeps values in the registers that `increment` overwrites.
	a, b, c, d, e := 0, 1, 2, 3, 4
	for counter < 30 {
		increment()
		a, b, c, d, e = b+counter, c+a, d+b, e+c, a+d
	}
	fmt.Println(counter, a, b, c, d, e, primes, text)

	fmt.Println(callBack(&[64]int{7: 42}))
	fault()
	bytes := []byte("abcdef")
	increment()
	fmt.Println(move(unsafe.Pointer(&bytes[1]), unsafe.Pointer(&bytes[0]), 4))
	fmt.Println(string(bytes), dispatch(0), dispatch(1))
}
