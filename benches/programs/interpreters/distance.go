// Loops over slices: the edit distance between two long sequences.
package main

import "fmt"

func sequence(seed, length int) []int {
	items := make([]int, length)
	for i := 0; i < length; i++ {
		seed = seed * 75 % 65537
		items[i] = seed % 4
	}
	return items
}

func distance(a, b []int) int {
	row := make([]int, len(b)+1)
	for j := 0; j <= len(b); j++ {
		row[j] = j
	}
	for i := 0; i < len(a); i++ {
		diagonal := row[0]
		row[0] = i + 1
		for j := 0; j < len(b); j++ {
			best := diagonal
			if a[i] != b[j] {
				best++
			}
			diagonal = row[j+1]
			if diagonal+1 < best {
				best = diagonal + 1
			}
			if row[j]+1 < best {
				best = row[j] + 1
			}
			row[j+1] = best
		}
	}
	return row[len(b)]
}

func main() {
	fmt.Println(distance(sequence(1, 3000), sequence(2, 3000)))
}
