// After SetPanicOnFault a write to read-only memory is a panic that knows its address. A nil one is not.
package main

import (
	"fmt"
	"runtime/debug"
	"syscall"
	"unsafe"
)

func write(to *byte) {
	defer func() {
		failure := recover()
		fault, ok := failure.(interface{ Addr() uintptr })
		fmt.Println(failure, ok && fault.Addr() == uintptr(unsafe.Pointer(to)))
	}()
	*to = 1
}

func main() {
	page, _ := syscall.Mmap(-1, 0, 4096, syscall.PROT_READ, syscall.MAP_PRIVATE|syscall.MAP_ANON)
	debug.SetPanicOnFault(true)
	write(&page[100])
	write(nil)
}
