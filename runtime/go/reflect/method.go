package reflect

import (
	"internal/phitype"
	"iter"
	"unsafe"
)

// A Method describes one method of a type.
type Method struct {
	Name    string
	PkgPath string // empty if the name is exported
	Type    Type   // with the receiver as its first parameter, unless the type is an interface
	Func    Value  // the zero Value if the type is an interface
	Index   int
}

// IsExported reports whether the method's name is exported.
func (m Method) IsExported() bool { return m.PkgPath == "" }

func (t *rtype) NumMethod() (count int) {
	for _, method := range t.d.Methods.All() {
		if method.Package == "" || t.Kind() == Interface {
			count++
		}
	}
	return count
}

// method returns method i in reflect's numbering, which puts exported names first.
func (t *rtype) method(i int) *phitype.Method {
	if uint(i) >= uint(t.NumMethod()) {
		panic("reflect: Method index out of range")
	}
	methods := t.d.Methods.All()
	for at, exported := 0, true; ; at++ {
		if at == len(methods) {
			at, exported = 0, false
		}
		if (methods[at].Package == "") == exported {
			if i--; i < 0 {
				return &methods[at]
			}
		}
	}
}

func (t *rtype) methodIndex(name string) int {
	for i := range t.NumMethod() {
		if t.method(i).Name == name {
			return i
		}
	}
	return -1
}

func (t *rtype) Method(i int) Method {
	method := t.method(i)
	if t.Kind() == Interface {
		return Method{method.Name, method.Package, asType(method.Type), Value{}, i}
	}
	signature := append([]*descriptor{&t.d}, method.Type.Signature.All()...)
	withReceiver := asType(funcOf(signature, 1+method.Type.Length, method.Type.Has(phitype.Variadic)))
	function := MakeFunc(withReceiver, func(arguments []Value) []Value {
		return invoke(method.Type, arguments[0].bind(method), arguments[1:])
	})
	return Method{method.Name, "", withReceiver, function, i}
}

func (t *rtype) MethodByName(name string) (Method, bool) {
	if i := t.methodIndex(name); i >= 0 {
		return t.Method(i), true
	}
	return Method{}, false
}

func (t *rtype) Methods() iter.Seq[Method] { return each(t.NumMethod(), t.Method) }

// NumMethod returns the number of methods that Method can return.
func (v Value) NumMethod() int { return v.typeOf(validKinds, "NumMethod").NumMethod() }

// Method returns method i, bound to the receiver v.
func (v Value) Method(i int) Value {
	method := v.typeOf(validKinds, "Method").method(i)
	access := flag(Func) | v.inherited()
	if v.Kind() == Interface {
		if v.IsNil() {
			panic("reflect: Method on nil interface value")
		}
		v = v.Elem()
		method = sameMethodOf(v.typ, method)
	}
	if method.Package != "" {
		access |= sealed
	}
	return Value{method.Type, v.bind(method), access}
}

// MethodByName returns the method with the given name, bound to v, or the zero Value.
func (v Value) MethodByName(name string) Value {
	if i := v.typeOf(validKinds, "MethodByName").methodIndex(name); i >= 0 {
		return v.Method(i)
	}
	return Value{}
}

// Methods yields each method, with its value bound to v.
func (v Value) Methods() iter.Seq2[Method, Value] {
	return eachPair(v.NumMethod(), asRtype(v.typ).Method, v.Method)
}

// sameMethodOf returns the method by which t implements an interface's method.
func sameMethodOf(t *descriptor, wanted *phitype.Method) *phitype.Method {
	methods := t.Methods.All()
	for methods[0].Name != wanted.Name || methods[0].Package != wanted.Package {
		methods = methods[1:]
	}
	return &methods[0]
}

// A boundMethod is a closure whose code swaps the closure for the receiver and jumps to the method.
type boundMethod struct {
	code, method uintptr
	receiver     unsafe.Pointer
}

//phiscope:runtime rt_bound_method_code
func boundMethodCode() uintptr

func (v Value) bind(method *phitype.Method) (closure unsafe.Pointer) {
	receiver := v.data
	if v.typ.Has(phitype.Direct) {
		receiver = v.word()
	}
	return unsafe.Pointer(&boundMethod{boundMethodCode(), method.Code, receiver})
}
