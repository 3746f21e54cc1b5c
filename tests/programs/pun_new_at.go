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

func apply[P any](at func(reflect.Type, P) reflect.Value, p P) *uint64 {
	return at(reflect.TypeOf(uint64(0)), p).Interface().(*uint64)
}

// reflect makes the second pointer, in a function that is never called by name.
func main() {
	x := new(float64)
	raw := reflect.ValueOf(x).UnsafePointer()
	fmt.Println(overwrite(x, apply(reflect.NewAt, raw)))
}
