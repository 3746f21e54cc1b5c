// Package reflect lets a program examine and change values of types that it does not know.
//
// It reads the descriptors that runtime/abi defines, so it always replaces Go's own package.
package reflect

import (
	"internal/phitext"
	"internal/phitype"
)

// A Kind is a family of types.
type Kind uint

const (
	Invalid Kind = iota
	Bool
	Int
	Int8
	Int16
	Int32
	Int64
	Uint
	Uint8
	Uint16
	Uint32
	Uint64
	Uintptr
	Float32
	Float64
	Complex64
	Complex128
	Array
	Chan
	Func
	Interface
	Map
	Pointer
	Slice
	String
	Struct
	UnsafePointer
)

// Ptr is the old name of Pointer.
const Ptr = Pointer

func (k Kind) String() string {
	if k > UnsafePointer {
		return phitext.Format("kind%d", int(k))
	}
	return phitype.Kind(k).Name()
}

// A kindSet has a bit for each of its kinds.
type kindSet uint32

const (
	signedKinds   kindSet = 1<<Uint - 1<<Int
	unsignedKinds kindSet = 1<<Float32 - 1<<Uint
	floatKinds    kindSet = 1<<Float32 | 1<<Float64
	complexKinds  kindSet = 1<<Complex64 | 1<<Complex128
	integerKinds          = signedKinds | unsignedKinds
	realKinds             = integerKinds | floatKinds
	addressKinds  kindSet = 1<<Chan | 1<<Func | 1<<Map | 1<<Pointer | 1<<Slice | 1<<UnsafePointer
	validKinds            = ^kindSet(1 << Invalid)
)

func (s kindSet) has(k Kind) bool { return s>>(k&31)&1 != 0 }

// A ChanDir says which ways a channel type carries values.
type ChanDir int

const (
	RecvDir ChanDir = 1
	SendDir ChanDir = 2
	BothDir         = RecvDir | SendDir
)

func (d ChanDir) String() string {
	switch d {
	case RecvDir:
		return "<-chan"
	case SendDir:
		return "chan<-"
	case BothDir:
		return "chan"
	}
	return phitext.Format("ChanDir%d", int(d))
}
