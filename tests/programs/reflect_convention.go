// Calls through reflect agree with compiled code on every kind of place.
package main

import (
	"fmt"
	"reflect"
)

type pair struct {
	tag   uint8
	value float32
}

// The ninth integer and the ninth float get no register, while the others do.
func many(a, b, c []int, p pair, grid [2]int8, last int16) (x, y, z []int, q pair, f0, f1, f2, f3, f4, f5, f6, f7 float64, g [2]int8) {
	return c, b, a, p, 0, 1, 2, 3, 4, 5, 6, float64(last), grid
}

type named func(string, pair, float64) (pair, string)

func main() {
	var in []reflect.Value
	for _, argument := range []any{[]int{1}, []int{2}, []int{3}, pair{4, 5}, [2]int8{6, 7}, int16(-8)} {
		in = append(in, reflect.ValueOf(argument))
	}
	fmt.Println(show(reflect.ValueOf(many).Call(in)))

	made := many
	reflect.ValueOf(&made).Elem().Set(reflect.MakeFunc(reflect.TypeOf(many), reflect.ValueOf(many).Call))
	fmt.Println(made([]int{1}, nil, []int{3, 3}, pair{4, 5}, [2]int8{6, 7}, 9))

	// A type made at run time, of which the program has only a named twin.
	text, both, number := reflect.TypeOf(""), reflect.TypeOf(pair{}), reflect.TypeOf(0.5)
	swap := func(in []reflect.Value) []reflect.Value { return []reflect.Value{in[1], in[0]} }
	twin := reflect.MakeFunc(reflect.FuncOf([]reflect.Type{text, both, number}, []reflect.Type{both, text}, false), swap)
	fmt.Println(twin.Convert(reflect.TypeFor[named]()).Interface().(named)("a", pair{1, 2}, 3))

	// And one that the program has nothing like.
	fresh := reflect.MakeFunc(reflect.FuncOf([]reflect.Type{number, both}, []reflect.Type{both, number}, false), swap)
	fmt.Println(show(fresh.Call([]reflect.Value{reflect.ValueOf(1.5), in[3]})))
}

func show(values []reflect.Value) (all []any) {
	for _, value := range values {
		all = append(all, value.Interface())
	}
	return all
}
