// Keeps 500 MB of small objects alive while it replaces them all, four times over.
package main

import "fmt"

type record struct {
	next    *record
	payload [15]int
}

func main() {
	live := make([]*record, 500<<20/128)
	sum := 0
	for round := range 5 {
		for i := range live {
			if old := live[i]; old != nil {
				sum += old.payload[0]
			}
			live[i] = &record{payload: [15]int{i ^ round}}
		}
	}
	fmt.Println(sum)
}
