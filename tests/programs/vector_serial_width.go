package main

import "fmt"

// The bytes would fill 32 lanes, but the int that is carried along fits in no vector that long.
//
//go:noinline
func scan(s []byte, isReset bool) (x byte, last int) {
	for i := 1; i < len(s); i += 2 {
		if isReset {
			last = -1 << 63
		} else {
			last = last/3 + 5
		}
		x ^= s[i]
	}
	return x, last
}

func main() {
	s := make([]byte, 200)
	for i := range s {
		s[i] = byte(i * i >> 3)
	}
	fmt.Println(scan(s, true))
	fmt.Println(scan(s, false))
}
