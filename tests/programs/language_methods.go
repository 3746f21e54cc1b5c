// Methods through embedding, values, expressions, interfaces and type parameters.
package main

import "fmt"

type counter struct{ n int }

func (c counter) Get() int   { return c.n }
func (c *counter) Add(n int) { c.n += n }

type table [4]int

func (t table) Doubled() table {
	for i := range t {
		t[i] *= 2
	}
	return t
}

type getter interface{ Get() int }

type both struct {
	*counter
	table
}

type hidden int

func (hidden) String() string { return "only printed" }

type box[T any] struct{ held T }

func (b box[T]) Get() T { return b.held }

func sum[G getter](all ...G) (total int) {
	for _, g := range all {
		get := g.Get
		total += get() + G.Get(g)
	}
	return total
}

func local[T any]() any {
	type named struct{ field T }
	return named{}
}

func impossible[T any](g getter) bool {
	_, holdsT := g.(T)
	_, isGetter := any(*new(T)).(getter)
	return holdsT || isGetter
}

func attempt(f func()) {
	defer func() { fmt.Println(recover()) }()
	f()
}

var absent getter = (*counter)(nil)

func main() {
	b := both{&counter{1}, table{1, 2, 3, 4}}
	get, add, doubled := b.Get, b.Add, b.Doubled
	add(5)
	b.table[0] = 9
	(*both).Add(&b, 1)
	fmt.Println(get(), both.Get(b), doubled(), doubled(), getter.Get(&b))

	var d interface{ Doubled() table } = b
	fmt.Println(d.Doubled(), d.Doubled())
	fmt.Println(sum(b, b), sum[getter](counter{2}, box[int]{3}), sum(&counter{4}))
	fmt.Println(struct{ Shown []hidden }{[]hidden{1}})
	fmt.Printf("%T %T %v\n", local[int](), box[[]both]{}, local[int]() == local[uint]())

	fmt.Println(impossible[table](b), impossible[counter](b))

	switch is := any(true); {
	case is:
		fmt.Println("an interface as a condition")
	}
	attempt(func() { absent.Get() })
	attempt(func() { _ = getter(nil).Get })
}
