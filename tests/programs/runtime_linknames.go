// What libraries take from Go's runtime by //go:linkname, and what they read in an interface.
package main

import (
	"fmt"
	"reflect"
	"unsafe"
)

type words struct{ kind, data unsafe.Pointer }
type header struct {
	data     unsafe.Pointer
	len, cap int
}
type iterator struct {
	key, element unsafe.Pointer
	_            [10]unsafe.Pointer
}

//go:linkname nanotime runtime.nanotime
func nanotime() int64

//go:linkname memhash runtime.memhash
func memhash(p unsafe.Pointer, seed, size uintptr) uintptr

//go:linkname newArray reflect.unsafe_NewArray
func newArray(t uintptr, n int) unsafe.Pointer

//go:linkname copySlice reflect.typedslicecopy
func copySlice(t unsafe.Pointer, to header, from []string) int

//go:linkname assign reflect.mapassign
func assign(t, m, key, element unsafe.Pointer)

//go:linkname start reflect.mapiterinit
func start(t, m unsafe.Pointer, it *iterator)

//go:linkname next reflect.mapiternext
func next(it *iterator) (noSuchResult unsafe.Pointer)

func open(x any) words { return *(*words)(unsafe.Pointer(&x)) }

type one struct{ p *int }
type nested struct {
	inner [1]one
}

func (o one) String() string    { return fmt.Sprint("one ", *o.p) }
func (n nested) String() string { return "nested " + n.inner[0].String() }

var global = 9
var static any = nested{[1]one{{&global}}}

func main() {
	before, text := nanotime(), []byte("abab")
	fmt.Println(nanotime() >= before, memhash(unsafe.Pointer(&text[0]), 1, 2) == memhash(unsafe.Pointer(&text[2]), 1, 2))

	array := newArray(uintptr(open("").kind), 2)
	fmt.Println(copySlice(open("").kind, header{array, 2, 2}, []string{"a", "b", "c"}), *(*[2]string)(array))

	m, key, element := map[string]int{}, "k", 7
	assign(open(m).kind, open(m).data, unsafe.Pointer(&key), unsafe.Pointer(&element))
	var it iterator
	for start(open(m).kind, open(m).data, &it); it.key != nil; next(&it) {
		fmt.Println(*(*string)(it.key), *(*int)(it.element))
	}

	// All that is one pointer stands in the interface itself.
	n := 5
	built := reflect.New(reflect.StructOf([]reflect.StructField{{Name: "P", Type: reflect.TypeOf(&n)}})).Elem()
	built.Field(0).Set(reflect.ValueOf(&n))
	for _, x := range []any{one{&n}, nested{[1]one{{&n}}}, [1]*int{&n}, built.Interface(), static} {
		inner, isNested := x.(nested)
		fmt.Println(*(*int)(open(x).data), isNested, inner.inner[0].p != nil, x == any(one{&n}),
			reflect.DeepEqual(x, reflect.ValueOf(x).Interface()), map[any]int{x: 1}[x])
	}
	var stringer fmt.Stringer = static.(nested)
	fmt.Println(stringer, stringer.String(), reflect.ValueOf(one{&n}).Field(0).Elem(), reflect.ValueOf(static).Method(0).Call(nil)[0])
	fmt.Println((*[2]unsafe.Pointer)((*words)(unsafe.Pointer(&stringer)).kind)[1] == open(static).kind)
}
