// A conversion from a float that ends its block, with another block laid out after it.
package main

import "fmt"

//go:noinline
func nearest(x float64) float64 {
	var k int
	switch {
	case x > 0:
		k = int(x + 0.5)
	case x < 0:
		k = int(x - 0.5)
	}
	return float64(k)
}

//go:noinline
func scaled(x float32, fallback *int32) (k int32) {
	if x != 0 {
		k = int32(x * 2)
	} else {
		k = *fallback
	}
	return k
}

func main() {
	fmt.Println(nearest(2.6), nearest(-2.6), nearest(0), scaled(2, nil), scaled(0, new(int32(7))))
}
