// Floats: counts the points of a grid that stay in the Mandelbrot set.
package main

import "fmt"

func stays(re, im float64) bool {
	x, y := 0.0, 0.0
	for i := 0; i < 100; i++ {
		if x*x+y*y > 4.0 {
			return false
		}
		next := x*x - y*y + re
		y = 2.0*x*y + im
		x = next
	}
	return true
}

func main() {
	count := 0
	for row := 0; row < 500; row++ {
		for column := 0; column < 500; column++ {
			if stays(float64(column)/200.0-2.0, float64(row)/200.0-1.25) {
				count++
			}
		}
	}
	fmt.Println(count)
}
