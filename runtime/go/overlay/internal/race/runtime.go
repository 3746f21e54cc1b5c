package race

import "unsafe"

// These take no abi.Type, which spares a build from reading package abi.
func ReadObjectPC(t, addr unsafe.Pointer, callerpc, pc uintptr)  {}
func WriteObjectPC(t, addr unsafe.Pointer, callerpc, pc uintptr) {}
