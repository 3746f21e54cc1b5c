package main

import (
	"fmt"
	"reflect"
)

//go:noinline
func overwrite(p *float64, q *uint64) float64 {
	*p = 1
	*q = 0x4000000000000000
	return *p
}

// An unsafe.Pointer converts to any pointer, with no import of unsafe.
func main() {
	x := new(float64)
	raw := reflect.ValueOf(x).UnsafePointer()
	fmt.Println(overwrite(x, (*uint64)(raw)))
}
