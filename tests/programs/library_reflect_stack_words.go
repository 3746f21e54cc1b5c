package main

import (
	"fmt"
	"reflect"
)

// Calls made functions through reflect, with even and odd numbers of arguments on the stack.
func main() {
	var types []reflect.Type
	var arguments []reflect.Value
	for n := 1; n <= 10; n++ {
		types = append(types, reflect.TypeOf(n))
		arguments = append(arguments, reflect.ValueOf(n))
		sum := reflect.MakeFunc(reflect.FuncOf(types, types[:1], false), func(in []reflect.Value) []reflect.Value {
			total := 0
			for _, v := range in {
				total += int(v.Int())
			}
			return []reflect.Value{reflect.ValueOf(total)}
		})
		fmt.Println(sum.Call(arguments)[0])
	}
}
