// A receiver whose type is a type parameter is kept whole, and any pointer is followed at the call.
package main

import "fmt"

type reporter interface{ report() }
type tally struct{ n int }
type holder struct{ *tally }

func (t tally) report() { fmt.Println("count", t.n) }

func deferred[R reporter](r R, work func()) { defer r.report(); work() }
func bound[R reporter](r R) func()          { return r.report }

func attempt(f func()) {
	defer func() { fmt.Println("panicked:", recover() != nil) }()
	f()
}

func main() {
	t := &tally{}
	deferred(t, func() { t.n = 1 })
	deferred(*t, func() { t.n = 2 })
	deferred(holder{t}, func() { t.n = 3 })
	generic, plain := bound(t), t.report
	t.n = 4
	generic()
	plain()
	attempt(func() { bound((*tally)(nil)) })
	attempt(func() { bound[reporter](nil) })
	attempt(func() { deferred((*tally)(nil), func() { fmt.Println("worked") }) })
	attempt(func() { deferred[reporter](nil, func() { fmt.Println("worked") }) })
}
