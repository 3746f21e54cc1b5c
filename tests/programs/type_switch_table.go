package main

import (
	"errors"
	"fmt"
	"reflect"
)

type code[T any] int

func (code[T]) Error() string { return "" }

// With T as int, two cases are the same, and the first must win.
//
//go:noinline
func kind[T any](x any) int {
	switch x.(type) {
	case bool, int8, int16, int32, int64:
		return 1
	case T:
		return 2
	case uint8, uint16, uint32, uint64, float32:
		return 3
	case int:
		return 4
	case []string, [3]byte, map[int]int, *int:
		return 5
	case nil:
		return 6
	case error:
		return 7
	}
	return 0
}

//go:noinline
func failure(err error) int {
	switch err.(type) {
	case code[bool], code[int8], code[int16], code[int32], code[int64], code[int]:
		return 1
	case code[uint8], code[uint16], code[uint32], code[uint64], code[uint], *code[int]:
		return 2
	}
	return 0
}

func main() {
	made := func(t reflect.Type) any { return reflect.Zero(t).Interface() }
	for _, x := range []any{
		true, int64(1), 1, "", uint16(1), new(int), nil, code[int](1), 1.5,
		made(reflect.SliceOf(reflect.TypeFor[string]())),
		made(reflect.ArrayOf(3, reflect.TypeFor[byte]())),
		made(reflect.ArrayOf(4, reflect.TypeFor[byte]())),
	} {
		fmt.Printf("%T %d %d\n", x, kind[int](x), kind[string](x))
	}
	for _, err := range []error{code[int](1), new(code[int]), code[uint](1), code[string](1), errors.New(""), nil} {
		fmt.Printf("%T %d\n", err, failure(err))
	}
}
