// Copying, clearing and comparing at every short length and some long ones; UTF-8; capacities.
package main

import "fmt"

func pattern(size int) []byte {
	b := make([]byte, size)
	for i := range b {
		b[i] = byte(i%251 + 1)
	}
	return b
}

func moves(n, to, from int) {
	original := pattern(n + max(to, from) + 40)
	moved, cleared := pattern(len(original)), pattern(len(original))
	copy(moved[to:], moved[from:from+n])
	clear(cleared[to : to+n])
	for i, b := range original {
		wantMoved, wantCleared := b, b
		if to <= i && i < to+n {
			wantMoved, wantCleared = original[i-to+from], 0
		}
		if moved[i] != wantMoved || cleared[i] != wantCleared {
			panic(fmt.Sprint("move ", n, to, from))
		}
	}
}

func comparisons(n int) {
	b := pattern(n + 1)
	low := string(b[:n])
	if low != string(pattern(n)) || low >= string(b) {
		panic(fmt.Sprint("prefix ", n))
	}
	for i := range n {
		b[i]++
		b[i+1]--
		if high := string(b[:n]); low == high || low >= high || high <= low {
			panic(fmt.Sprint("compare ", n, i))
		}
		b[i]--
		b[i+1]++
	}
}

var grown []*int

func main() {
	for n := range 300 {
		for _, offset := range []int{0, 1, 31, 200} {
			moves(n, offset, 17)
			moves(n*29, 5, offset*50)
		}
		comparisons(n)
	}
	for _, s := range []string{"aé€😀", "\xc0\x80", "\xed\xa0\x80", "\xf4\x90\x80\x80", "\xe2\x82", "\xef\xbf\xbd"} {
		fmt.Printf("%x %x\n", []rune(s), string([]rune(s)))
	}
	for range 3000 {
		if grown = append(grown, nil); len(grown) == cap(grown) {
			fmt.Print(cap(grown), " ")
		}
	}
	fmt.Println()
}
