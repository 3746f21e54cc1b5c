// A store that never happens must not touch a constant string's bytes, even in a vector loop.
package main

import (
	"fmt"
	"unsafe"
)

//go:noinline
func lower(b []byte) {
	for i, c := range b {
		if 'A' <= c && c <= 'Z' {
			b[i] = c + 'a' - 'A'
		}
	}
}

func main() {
	const text = "a constant that is in lower case already, and longer than any vector is wide"
	lower(unsafe.Slice(unsafe.StringData(text), len(text)))
	b := []byte(text + ", BUT Not This Part Of It, Which Is As Long As A Vector")
	lower(b)
	fmt.Println(string(b))
}
