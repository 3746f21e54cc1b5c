// Calls through a func type that no compiled code mentions.
package main

import (
	"fmt"
	"reflect"
)

type node struct{ n int }

func (a *node) Sum(b *node, weights map[int]int) int {
	if b == nil {
		return a.n
	}
	return a.n + b.n*weights[0]
}

func main() {
	method, _ := reflect.TypeOf(&node{}).MethodByName("Sum")
	for _, other := range []*node{{2}, nil} {
		values := []reflect.Value{reflect.ValueOf(&node{1}), reflect.ValueOf(other), reflect.ValueOf(map[int]int{0: 10})}
		fmt.Println(method.Func.Call(values)[0])
	}
}
