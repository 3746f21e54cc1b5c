// Maps and strings: counts the pairs of neighbouring words in a made-up text.
package main

import "fmt"

func main() {
	letters := "abcdefghijklmnopqrstuvwxyz"
	counts := map[string]int{}
	seed, last, most := 1, "", 0
	for i := 0; i < 3000000; i++ {
		seed = seed * 75 % 65537
		start := seed % 20
		word := letters[start : start+1+seed%3]
		pair := last + " " + word
		count := counts[pair] + 1
		counts[pair] = count
		if count > most {
			most = count
		}
		last = word
	}
	fmt.Println(len(counts), most)
}
