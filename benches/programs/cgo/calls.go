// Prints the nanoseconds that each kind of crossing between Go and C takes, at best.
package main

/*
#include <string.h>

int twice(int);
static int add(int a, int b) { return a + b; }
static int call_back(int n) { return twice(n); }
*/
import "C"

import (
	"fmt"
	"time"
	"unsafe"
)

//export twice
func twice(n C.int) C.int { return 2 * n }

func measure(calls func(count int)) float64 {
	const count, rounds = 20_000, 100
	best := time.Hour
	for range rounds {
		start := time.Now()
		calls(count)
		best = min(best, time.Since(start))
	}
	return float64(best.Nanoseconds()) / count
}

func main() {
	buffer := make([]byte, 16)
	fmt.Println(measure(func(count int) {
		for i := range count {
			C.add(C.int(i), 1)
		}
	}), measure(func(count int) {
		for range count {
			C.memset(unsafe.Pointer(&buffer[0]), 1, 16)
		}
	}), measure(func(count int) {
		for i := range count {
			C.call_back(C.int(i))
		}
	}))
}
