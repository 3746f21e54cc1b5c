// Methods that a program asks for only at run time.
package main

import (
	"fmt"
	"os"
	"time"
)

func main() {
	for _, year := range []int{2021, 2026, 10000} {
		t := time.Date(year, 1, 1, 2, 3, 4, 500, time.FixedZone("", 3600))
		text, err := any(t).(interface{ MarshalText() ([]byte, error) }).MarshalText()
		quoted, _ := t.MarshalJSON()
		fmt.Printf("%s %s %v ", text, quoted, err)
		fmt.Println(t.ISOWeek())
	}
	_, err := os.Open("/nonexistent")
	fmt.Println(err.(interface{ Timeout() bool }).Timeout())
	for bit := range 32 {
		fmt.Print(os.FileMode(1<<bit).IsRegular(), " ")
	}
	fmt.Println()
}
