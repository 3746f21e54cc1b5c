// Decoding, comparing and hashing strings, against the same done a byte at a time.
package main

import "fmt"

func decode(s string) (rune, int) {
	lead := rune(s[0])
	width, least := 0, rune(0)
	switch {
	case lead < 0x80:
		return lead, 1
	case lead>>5 == 6:
		width, least, lead = 2, 0x80, lead&0x1f
	case lead>>4 == 14:
		width, least, lead = 3, 0x800, lead&0xf
	case lead>>3 == 30:
		width, least, lead = 4, 0x10000, lead&7
	}
	if width == 0 || width > len(s) {
		return 0xfffd, 1
	}
	for _, b := range []byte(s[1:width]) {
		if b>>6 != 2 {
			return 0xfffd, 1
		}
		lead = lead<<6 | rune(b&0x3f)
	}
	if lead < least || lead > 0x10ffff || lead >= 0xd800 && lead < 0xe000 {
		return 0xfffd, 1
	}
	return lead, width
}

func less(a, b string) bool {
	for i := 0; i < len(a) && i < len(b); i++ {
		if a[i] != b[i] {
			return a[i] < b[i]
		}
	}
	return len(a) < len(b)
}

func main() {
	wrong, valid := 0, 0
	for code := range 1 << 16 {
		for _, third := range []byte{0x7f, 0x80, 0xa5, 0xbf, 0xc0} {
			s := string([]byte{byte(code >> 8), byte(code), third, 0x81, 'x'})
			for _, text := range []string{s, s[:3]} {
				next := 0
				for at, r := range text {
					want, width := decode(text[at:])
					if at != next || r != want {
						wrong++
					}
					next += width
					valid += width - 1
				}
			}
		}
	}
	fmt.Println(wrong, valid)

	// Some of these end at the end of a page.
	bytes := make([]byte, 3*4096)
	for i := range bytes {
		bytes[i] = byte(i % 23 / 22 * 200)
	}
	long, seen := string(bytes), map[string]int{}
	for start := range 2 * 4096 {
		for n := range 35 {
			a, b := long[start:][:n], long[start*7%100:][:n+start%3/2]
			if a < b != less(a, b) || (a == b) != (!less(a, b) && !less(b, a)) {
				wrong++
			}
			seen[a]++
		}
	}
	fmt.Println(wrong, len(seen))

	copied := []byte(long[:3])
	copied[0] = 9
	fmt.Println(long[0], copied[0])
}
