// Which calls of recover stop a panic, and how panics and Goexit nest.
package main

import (
	"fmt"
	"runtime"
)

type handler struct{ name string }

func (h handler) handle() { fmt.Println(h.name, recover()) }

func indirect() any { return recover() }

func onlyDirectly() {
	defer handler{"method"}.handle()
	defer func() { fmt.Println("indirect", indirect()) }()
	defer recover()
	panic(1)
}

func throughWrappers() {
	var h interface{ handle() } = &handler{"wrapped"}
	bound := h.handle
	defer bound()
	panic(2)
}

func replaced() (result string) {
	defer func() { result += fmt.Sprint(" then ", recover()) }()
	defer func() { result = fmt.Sprint(recover()) }()
	defer func() { panic("second") }()
	panic("first")
}

func nested() {
	defer handler{"outer"}.handle()
	defer func() {
		defer handler{"inner"}.handle()
		panic(4)
	}()
	panic(3)
}

func many() (order []int) {
	for i := range 8 {
		defer func() {
			if order = append(order, i); i == 5 {
				recover()
			}
		}()
	}
	panic(5)
}

func exitSurvivesRecovery(done chan bool) {
	defer close(done)
	func() {
		defer handler{"during exit"}.handle()
		defer panic(6)
		runtime.Goexit()
	}()
	fmt.Println("not reached")
}

func where(skip int) string {
	pc, _, line, _ := runtime.Caller(skip)
	return fmt.Sprint(runtime.FuncForPC(pc).Name(), ":", line)
}

func middle() (string, string, string) { return where(0), where(1), where(2) }

func main() {
	onlyDirectly()
	throughWrappers()
	fmt.Println(replaced())
	nested()
	fmt.Println(many())
	done := make(chan bool)
	go exitSurvivesRecovery(done)
	<-done
	fmt.Println(middle())
}
