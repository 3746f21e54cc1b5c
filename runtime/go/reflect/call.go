package reflect

import (
	"internal/phitype"
	"unsafe"
)

// Call calls the function v. The arguments for a variadic parameter are given one by one.
func (v Value) Call(in []Value) []Value {
	fixed := v.callable("Call", in)
	if !v.typ.Has(phitype.Variadic) {
		return v.call("Call", in)
	}
	if fixed--; len(in) < fixed {
		panic("reflect: Call with too few input arguments")
	}
	t := parameters(v.typ)[fixed]
	rest := MakeSlice(asType(t), len(in)-fixed, len(in)-fixed)
	for i, argument := range in[fixed:] {
		if !argument.Type().AssignableTo(asType(t.Element)) {
			panic("reflect: cannot use " + argument.typ.String + " as type " + t.Element.String + " in Call")
		}
		rest.Index(i).Set(argument)
	}
	return v.call("Call", append(in[:fixed:fixed], rest))
}

// CallSlice calls the variadic function v, with the last argument as its variadic slice.
func (v Value) CallSlice(in []Value) []Value {
	v.callable("CallSlice", in)
	if !v.typ.Has(phitype.Variadic) {
		panic("reflect: CallSlice of non-variadic function")
	}
	return v.call("CallSlice", in)
}

// callable checks what it can without matching arguments to parameters, and counts those.
func (v Value) callable(method string, in []Value) int {
	v.mustBe(1<<Func, method)
	v.mustBeOpen(method)
	if v.IsNil() {
		panic("reflect.Value.Call: call of nil function")
	}
	for _, argument := range in {
		if !argument.IsValid() {
			panic("reflect: " + method + " using zero Value argument")
		}
	}
	return v.typ.Length
}

func (v Value) call(method string, in []Value) []Value {
	if len(in) < v.typ.Length {
		panic("reflect: " + method + " with too few input arguments")
	} else if len(in) > v.typ.Length {
		panic("reflect: " + method + " with too many input arguments")
	}
	arguments := make([]Value, len(in))
	for i, t := range parameters(v.typ) {
		if !in[i].Type().AssignableTo(asType(t)) {
			panic("reflect: " + method + " using " + in[i].typ.String + " as type " + t.String)
		}
		in[i].mustBeOpen(method)
		arguments[i] = in[i].as(t, "reflect.Value.Call")
	}
	return invoke(v.typ, v.word(), arguments)
}

//phiscope:runtime rt_call
func callWith(code uintptr, f *frame)

//phiscope:intrinsic keep_alive
func keepAlive(arguments []Value)

// invoke calls a closure of type t with arguments of exactly the right types, which it may replace.
func invoke(t *descriptor, closure unsafe.Pointer, arguments []Value) []Value {
	// The collector cannot see into the frame. So everything is allocated before the call, and
	// whatever the frame points to is also held by arguments or by out.
	out := variables(results(t))
	stack, overflow := make([]uintptr, wordsIn(phitype.OnStack, t)), make([]uintptr, wordsIn(phitype.InOverflow, t))
	f := &frame{stack: unsafe.SliceData(stack), stackWords: len(stack), overflow: unsafe.SliceData(overflow)}
	f.integers[0] = uintptr(closure)
	for _, p := range t.Convention.All() {
		switch p.Role {
		case phitype.Argument:
			phitype.Move(f.at(p), unsafe.Add(arguments[p.Value].address(), p.Offset), uintptr(p.Size))
		case phitype.ArgumentAddress:
			// The callee may change it. Even a pointer may go by its address.
			copied := variable(arguments[p.Value].typ)
			arguments[p.Value].storeAt(copied.data)
			arguments[p.Value] = copied
			*(*unsafe.Pointer)(f.at(p)) = arguments[p.Value].data
		case phitype.ResultAddress:
			*(*unsafe.Pointer)(f.at(p)) = out[p.Value].data
		case phitype.OverflowAddress:
			*(**uintptr)(f.at(p)) = f.overflow
		}
	}
	callWith(*(*uintptr)(closure), f)
	keepAlive(arguments)
	for _, p := range t.Convention.All() {
		if p.Role == phitype.Result {
			phitype.Move(unsafe.Add(out[p.Value].data, p.Offset), f.at(p), uintptr(p.Size))
		}
	}
	return freeze(out)
}

func variables(types []*descriptor) []Value {
	if len(types) == 0 {
		return nil
	}
	values := make([]Value, len(types))
	for i, t := range types {
		values[i] = variable(t)
	}
	return values
}

func freeze(values []Value) []Value {
	for i, value := range values {
		values[i] = value.frozen()
	}
	return values
}

// A madeFunc is a closure whose code saves the registers in a frame, passes that to the handler,
// loads the results from it, and pops the stack arguments.
type madeFunc struct {
	code       uintptr
	handler    func(*frame)
	stackBytes int
}

//phiscope:runtime rt_made_func_code
func madeFuncCode() uintptr

// MakeFunc returns a function of the given type that hands its arguments to fn.
func MakeFunc(typ Type, fn func(args []Value) (results []Value)) Value {
	if typ.Kind() != Func {
		panic("reflect: call of MakeFunc with non-Func type")
	}
	t := typ.describe()
	handler := func(f *frame) { deliver(f, t, fn(collect(f, t))) }
	stackWords := wordsIn(phitype.OnStack, t)
	closure := &madeFunc{madeFuncCode(), handler, 8 * (stackWords + stackWords%2)}
	return Value{t, unsafe.Pointer(closure), flag(Func)}
}

// collect returns the arguments of a call that arrived in f.
func collect(f *frame, t *descriptor) []Value {
	arguments := variables(parameters(t))
	for _, p := range t.Convention.All() {
		switch p.Role {
		case phitype.Argument:
			phitype.Move(unsafe.Add(arguments[p.Value].data, p.Offset), f.at(p), uintptr(p.Size))
		case phitype.ArgumentAddress:
			phitype.Move(arguments[p.Value].data, *(*unsafe.Pointer)(f.at(p)), arguments[p.Value].typ.Size)
		}
	}
	return freeze(arguments)
}

// deliver puts the results of that call where its caller will look.
func deliver(f *frame, t *descriptor, returned []Value) {
	if len(returned) != len(results(t)) {
		panic("reflect: wrong return count from function created by MakeFunc")
	}
	out := make([]Value, len(returned))
	for i, result := range returned {
		if !result.IsValid() {
			panic("reflect: function created by MakeFunc returned zero Value")
		} else if !result.CanInterface() {
			panic("reflect: function created by MakeFunc returned value obtained from unexported field")
		}
		out[i] = result.as(results(t)[i], "reflect.MakeFunc")
	}
	for _, p := range t.Convention.All() {
		switch p.Role {
		case phitype.ResultAddress:
			out[p.Value].storeAt(*(*unsafe.Pointer)(f.at(p)))
		case phitype.OverflowAddress:
			f.overflow = *(**uintptr)(f.at(p))
		case phitype.Result: // these come last, so no address is overwritten before it is read
			phitype.Move(f.at(p), unsafe.Add(out[p.Value].address(), p.Offset), uintptr(p.Size))
		}
	}
}
