// Strings and slices that are made in the frame, beside ones that outlive their iteration.
package main

import "fmt"

//go:noinline
func sum(s string) (total int) {
	for _, r := range s {
		total = total*31 + int(r)
	}
	return total
}

func main() {
	var source []byte
	var total int
	var previous, longest string
	seen := map[string]int{}
	for i := range 300 {
		source = append(source, string(rune('a'+i*i%700))...)
		text := string(source[len(source)/2:])
		total += sum(previous) + sum(text+"!") + sum(string(rune(i*99))+text+text) + len([]rune(text))
		previous = text + "?"
		if bytes := []byte(text); len(bytes) > 0 {
			bytes[0]++
			for _, b := range append(bytes, 1)[:cap(bytes)] {
				total += int(b)
			}
			total -= min(cap(bytes)-len(bytes), 1) // the capacity is up to the compiler
		}
		runes := []rune(text)
		runes[0] = 'é'
		total ^= sum(string(runes))
		seen[string(source[:i%5])]++
		if len(text) < 20 {
			longest = text
		}
	}
	fmt.Println(total, sum(longest), seen)
}
