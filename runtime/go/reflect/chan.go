package reflect

// MakeChan is the built-in make, for a channel type.
func MakeChan(typ Type, buffer int) Value {
	switch {
	case typ.Kind() != Chan:
		panic("reflect.MakeChan of non-chan type")
	case buffer < 0:
		panic("reflect.MakeChan: negative buffer size")
	case typ.ChanDir() != BothDir:
		panic("reflect.MakeChan: unidirectional channel type")
	}
	return Value{typ.describe(), chanMake(typ.describe().Element.Shape, buffer), flag(Chan)}
}

// Close is the built-in close.
func (v Value) Close() {
	v.mustCarry(SendDir, "Close", "reflect: close of receive-only channel")
	chanClose(v.word())
}

// Send sends x on a channel.
func (v Value) Send(x Value) { v.send(x, "Send", true) }

// TrySend is Send if that would not wait. It reports whether it sent.
func (v Value) TrySend(x Value) bool { return v.send(x, "TrySend", false) }

// Recv receives from a channel; ok is false if the channel is closed and empty.
func (v Value) Recv() (x Value, ok bool) { return v.receive("Recv", true) }

// TryRecv is Recv if that would not wait, and otherwise returns the zero Value.
func (v Value) TryRecv() (x Value, ok bool) { return v.receive("TryRecv", false) }

func (v Value) send(x Value, method string, waits bool) bool {
	v.mustCarry(SendDir, method, "reflect: send on recv-only channel")
	x.mustBeOpen(method)
	chosen, _ := choose([]selectCase{v.sendCase(x.as(v.typ.Element, "reflect.Value.Send"))}, waits)
	return chosen == 0
}

func (v Value) receive(method string, waits bool) (Value, bool) {
	v.mustCarry(RecvDir, method, "reflect: recv on send-only channel")
	operation := v.receiveCase()
	chosen, ok := choose([]selectCase{operation}, waits)
	if chosen < 0 {
		return Value{}, false
	}
	return at(v.typ.Element, operation.value, 0), ok
}

func (v Value) mustCarry(direction ChanDir, method, complaint string) {
	v.mustBe(1<<Chan, method)
	v.mustBeOpen(method)
	if ChanDir(v.typ.Length)&direction == 0 {
		panic(complaint)
	}
}

func (v Value) sendCase(x Value) selectCase {
	return selectCase{v.word(), allocateCopy(x.typ.Shape, x.address()), 1}
}

func (v Value) receiveCase() selectCase {
	return selectCase{v.word(), allocate(v.typ.Element.Shape), 0}
}

// A SelectDir says what a SelectCase does.
type SelectDir int

const (
	SelectSend SelectDir = iota + 1
	SelectRecv
	SelectDefault
)

// A SelectCase is one case of a select statement. It is ignored if Chan is the zero Value.
type SelectCase struct {
	Dir  SelectDir
	Chan Value
	Send Value
}

// Select is a select statement. It returns the index of the case that ran, and what that received.
func Select(cases []SelectCase) (chosen int, recv Value, recvOK bool) {
	if len(cases) > 1<<16 {
		panic("reflect.Select: too many cases (max 65536)")
	}
	operations, fallback := make([]selectCase, len(cases)), -1
	for i, c := range cases {
		if c.Dir == SelectDefault {
			if fallback >= 0 {
				panic("reflect.Select: multiple default cases")
			}
			fallback = i
		}
		operations[i] = c.operation()
	}
	if chosen, recvOK = choose(operations, fallback < 0); chosen < 0 {
		return fallback, Value{}, false
	}
	if cases[chosen].Dir == SelectSend {
		return chosen, Value{}, false
	}
	return chosen, at(cases[chosen].Chan.typ.Element, operations[chosen].value, 0), recvOK
}

// operation checks the case. One that never communicates becomes a case on a nil channel.
func (c SelectCase) operation() selectCase {
	switch {
	case c.Dir < SelectSend || c.Dir > SelectDefault:
		panic("reflect.Select: invalid Dir")
	case c.Dir == SelectDefault && c.Chan.IsValid():
		panic("reflect.Select: default case has Chan value")
	case c.Dir == SelectDefault && c.Send.IsValid():
		panic("reflect.Select: default case has Send value")
	case c.Dir == SelectRecv && c.Send.IsValid():
		panic("reflect.Select: RecvDir case has Send value")
	case !c.Chan.IsValid():
		return selectCase{}
	case c.Dir == SelectRecv:
		c.Chan.mustCarry(RecvDir, "Select", "reflect.Select: RecvDir case using send-only channel")
		return c.Chan.receiveCase()
	}
	c.Chan.mustCarry(SendDir, "Select", "reflect.Select: SendDir case using recv-only channel")
	if !c.Send.IsValid() {
		panic("reflect.Select: SendDir case missing Send value")
	}
	c.Send.mustBeOpen("Select")
	return c.Chan.sendCase(c.Send.as(c.Chan.typ.Element, "reflect.Select"))
}
