// Maps against a model, under every class of key, and iteration while the map changes.
package main

import (
	"fmt"
	"math"
)

var seed uint64 = 1

func random(n int) int {
	seed = seed*6364136223846793005 + 1442695040888963407
	return int(seed>>33) % n
}

func againstModel[K comparable](name string, size int, key func(int) K) {
	m := map[K]*int{}
	model := make([]int, size)
	count := 0
	for step := 1; step <= 12*size; step++ {
		i := random(size)
		if model[i] != 0 {
			count--
		}
		if random(3) == 0 {
			delete(m, key(i))
			model[i] = 0
		} else {
			m[key(i)] = &step
			model[i] = step
			count++
		}
		i = random(size)
		if p, ok := m[key(i)]; ok != (model[i] != 0) || ok && *p != model[i] || len(m) != count {
			panic(name)
		}
	}
	sum := 0
	for _, p := range m {
		sum += *p
	}
	fmt.Println(name, len(m), sum)
}

func growWhileRanging(size int) {
	m := map[int]int{}
	for i := range size {
		m[i] = 0
	}
	seen := map[int]int{}
	first := -1
	for k, v := range m {
		seen[k]++
		if first < 0 {
			first = k
			for i := range 20 * size {
				m[size+i] = 1
			}
			for i := range size {
				if m[i] = 1; i%2 != k%2 {
					delete(m, i)
				}
			}
		} else if v != 1 || k < size && k%2 != first%2 || seen[k] > 1 {
			panic("stale entry")
		}
	}
	visited := 0
	for i := range size {
		visited += seen[i]
	}
	fmt.Println("visited", visited, "of", size)
}

func floatKeys() {
	m := map[float64]int{0: 1}
	m[math.Copysign(0, -1)]++
	fmt.Println(m)
	for range 20 {
		m[math.NaN()] = 5
	}
	nans := 0
	for k := range m {
		if k != k {
			nans++
		}
		for i := range 100 {
			m[float64(i)] = i
		}
	}
	fmt.Println(nans, len(m), m[math.NaN()])
	rounds := 0
	for range m {
		clear(m)
		rounds++
	}
	fmt.Println(rounds, len(m))
}

func main() {
	type padded struct {
		a byte
		b int64
	}
	type named struct {
		name string
		age  float32
	}
	for _, size := range []int{7, 600} {
		againstModel("uint16", size, func(i int) uint16 { return uint16(i) })
		againstModel("int32", size, func(i int) int32 { return int32(-i) })
		againstModel("int", size, func(i int) int { return i << 40 })
		againstModel("string", size, func(i int) string { return fmt.Sprintf("%*d", i%70, i) })
		againstModel("array", size, func(i int) [3]int { return [3]int{1, i, 2} })
		againstModel("padded", size, func(i int) padded { return padded{byte(i), int64(i >> 8)} })
		againstModel("named", size, func(i int) named { return named{fmt.Sprint(i / 2), float32(i % 2)} })
		againstModel("any", size, func(i int) any { return []any{i / 2, uint(i / 2)}[i%2] })
	}
	growWhileRanging(6)
	growWhileRanging(200)
	floatKeys()
}
