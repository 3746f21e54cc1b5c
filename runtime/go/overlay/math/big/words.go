package big

import "unsafe"

//phiscope:runtime rt_add_words
//go:noescape
func addWords(z, x, y *Word, count int) Word

//phiscope:runtime rt_subtract_words
//go:noescape
func subtractWords(z, x, y *Word, count int) Word

// multiplyWords sets z to x + y*m + carry. A nil x stands for zero.
//
//phiscope:runtime rt_multiply_words
//go:noescape
func multiplyWords(z, x, y *Word, count int, m, carry Word) Word

// start returns the first word of x, which must have as many as z.
func start(x, z []Word) *Word { return unsafe.SliceData(x[:len(z):len(x)]) }

func addVV(z, x, y []Word) Word { return addWords(start(z, z), start(x, z), start(y, z), len(z)) }
func subVV(z, x, y []Word) Word { return subtractWords(start(z, z), start(x, z), start(y, z), len(z)) }

func mulAddVWW(z, x []Word, y, r Word) Word {
	return multiplyWords(start(z, z), nil, start(x, z), len(z), y, r)
}

func addMulVVWW(z, x, y []Word, m, a Word) Word {
	return multiplyWords(start(z, z), start(x, z), start(y, z), len(z), m, a)
}
