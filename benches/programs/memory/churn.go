// Allocates 10 GB in all, with 10 MB alive at any time.
package main

import "fmt"

func main() {
	const size = 1 << 10
	live := make([][]byte, 10<<20/size)
	sum := 0
	for i := range 10 << 30 / size {
		slot := &live[i%len(live)]
		if *slot != nil {
			sum += int((*slot)[0])
		}
		*slot = make([]byte, size)
		(*slot)[0] = byte(i)
	}
	fmt.Println(sum)
}
