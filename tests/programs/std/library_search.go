// The vector loops behind bytes, strings and crc32, at every length and position near their edges.
package main

import (
	"fmt"
	"hash/crc32"
	"strings"
	"unicode/utf8"
)

func main() {
	const alphabet = "the quick brown fox jumps over a lazy dog, and 0123456789 THEN IT NAPS IN THE SUN."
	wrong := 0
	expect := func(holds bool) {
		if !holds {
			wrong++
		}
	}
	for size := range 200 {
		blank := strings.Repeat("_", size)
		for at := range size {
			marked := blank[:at] + "!" + blank[at+1:]
			expect(marked != blank && marked < blank && marked == strings.Clone(marked))
			expect(strings.IndexByte(marked, '!') == at && strings.IndexByte(marked[:at], '!') < 0)
			for _, length := range []int{2, 3, 9, 17, 40, 64, 70} {
				wanted := alphabet[:length]
				text := blank[:at] + wanted + blank[at:]
				expect(strings.Index(text, wanted) == at && strings.LastIndex(text, wanted) == at)
				expect(!strings.Contains(text[:at+length-1], wanted) && !strings.Contains(text, "t?"+wanted[2:]))
			}
		}
	}
	fmt.Println(wrong, utf8.RuneCountInString("aé\xe4\xb8世\xff\xed\xa0\x80𝄞"))

	var ieee, castagnoli uint32
	for size := range 300 {
		message := []byte(strings.Repeat(alphabet, 4)[:size])
		ieee = crc32.Update(ieee, crc32.IEEETable, message)
		castagnoli = crc32.Update(castagnoli, crc32.MakeTable(crc32.Castagnoli), message)
	}
	fmt.Printf("%x %x\n", ieee, castagnoli)
}
