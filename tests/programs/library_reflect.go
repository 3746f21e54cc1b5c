// Looking at, changing, making and calling through reflection.
package main

import (
	"fmt"
	"reflect"
)

type base struct{ ID int }

type record struct {
	base
	Name   string `json:"name,omitempty" db:"n"`
	Scores []float64
	hidden map[string]bool
}

func (r record) Describe(prefix string, extra ...int) (string, int) {
	return prefix + r.Name, len(extra)
}
func (r *record) Rename(name string) { r.Name = name }

func attempt(f func()) {
	defer func() { fmt.Println(recover()) }()
	f()
}

func main() {
	r := &record{base{1}, "first", []float64{1, 2}, map[string]bool{"k": true}}
	v := reflect.ValueOf(r).Elem()
	for i := range v.NumField() {
		field := v.Type().Field(i)
		fmt.Println(field.Name, field.Type, field.Type.Kind(), field.Offset, field.Anonymous, field.Tag.Get("db"), v.Field(i), v.Field(i).CanSet())
	}
	v.FieldByName("ID").SetInt(7)
	v.Field(2).Set(reflect.Append(v.Field(2), reflect.ValueOf(3.5)).Slice(1, 3))
	reflect.ValueOf(r).MethodByName("Rename").Call([]reflect.Value{reflect.ValueOf("second")})
	results := v.Method(0).Call([]reflect.Value{reflect.ValueOf("> "), reflect.ValueOf(1), reflect.ValueOf(2)})
	fmt.Println(*r, results[0], results[1], v.Type().Method(0).Type, v.Addr().NumMethod())
	fmt.Println(v.Method(0).Interface().(func(string, ...int) (string, int))("bound ", 1))

	table := reflect.MakeMap(reflect.MapOf(reflect.TypeFor[string](), reflect.SliceOf(reflect.TypeFor[*int8]())))
	table.SetMapIndex(reflect.ValueOf("a"), reflect.MakeSlice(table.Type().Elem(), 1, 1))
	made := reflect.New(reflect.StructOf([]reflect.StructField{{Name: "A", Type: reflect.ArrayOf(2, v.Field(1).Type())}}))
	made.Elem().Field(0).Index(1).SetString("x")
	fmt.Printf("%#v %#v\n", table.Interface(), made.Interface())

	var mixed func(int8, float64, string, [2]int, int, int, int, int, float32) (float32, string, int)
	reflect.ValueOf(&mixed).Elem().Set(reflect.MakeFunc(reflect.TypeOf(mixed), func(in []reflect.Value) []reflect.Value {
		return []reflect.Value{in[8], reflect.ValueOf(fmt.Sprint(in[0], in[1], in[2], in[3])), in[7]}
	}))
	fmt.Println(mixed(-1, 2.5, "s", [2]int{3, 4}, 5, 6, 7, 8, 9.5))

	channel := reflect.MakeChan(reflect.TypeFor[chan int](), 1)
	channel.Send(reflect.ValueOf(300.7).Convert(reflect.TypeFor[int]()))
	fmt.Println(reflect.Select([]reflect.SelectCase{{Dir: reflect.SelectDefault}, {Dir: reflect.SelectRecv, Chan: channel}}))

	same := *r
	same.hidden = map[string]bool{"k": true}
	fmt.Println(reflect.DeepEqual(r, &same), reflect.DeepEqual([]int{}, []int(nil)), v.IsZero(), reflect.Zero(v.Type()).IsZero())
	fmt.Println(v.Type().Implements(reflect.TypeFor[fmt.Stringer]()), v.Type().Comparable(), v.Type().PkgPath())
	attempt(func() { v.Field(3).Interface() })
	attempt(func() { reflect.ValueOf(1).SetInt(2) })
	attempt(func() { v.Field(1).Int() })
	attempt(func() { v.Field(1).Set(reflect.ValueOf(1)) })
}
