package bits

// RotateLeft rotates x left by k bits; a negative k rotates right.
//
//phiscope:intrinsic rotl
func RotateLeft(x uint, k int) uint

// RotateLeft8 rotates x left by k bits; a negative k rotates right.
//
//phiscope:intrinsic rotl
func RotateLeft8(x uint8, k int) uint8

// RotateLeft16 rotates x left by k bits; a negative k rotates right.
//
//phiscope:intrinsic rotl
func RotateLeft16(x uint16, k int) uint16

// RotateLeft32 rotates x left by k bits; a negative k rotates right.
//
//phiscope:intrinsic rotl
func RotateLeft32(x uint32, k int) uint32

// RotateLeft64 rotates x left by k bits; a negative k rotates right.
//
//phiscope:intrinsic rotl
func RotateLeft64(x uint64, k int) uint64

// ReverseBytes reverses the order of the bytes of x.
//
//phiscope:intrinsic bswap
func ReverseBytes(x uint) uint

// ReverseBytes16 reverses the order of the bytes of x.
//
//phiscope:intrinsic bswap
func ReverseBytes16(x uint16) uint16

// ReverseBytes32 reverses the order of the bytes of x.
//
//phiscope:intrinsic bswap
func ReverseBytes32(x uint32) uint32

// ReverseBytes64 reverses the order of the bytes of x.
//
//phiscope:intrinsic bswap
func ReverseBytes64(x uint64) uint64

// Reverse reverses the order of the bits of x.
func Reverse(x uint) uint { return uint(mirrorEachByte(uint64(ReverseBytes(x)))) }

// Reverse8 reverses the order of the bits of x.
func Reverse8(x uint8) uint8 { return uint8(mirrorEachByte(uint64(x))) }

// Reverse16 reverses the order of the bits of x.
func Reverse16(x uint16) uint16 { return uint16(mirrorEachByte(uint64(ReverseBytes16(x)))) }

// Reverse32 reverses the order of the bits of x.
func Reverse32(x uint32) uint32 { return uint32(mirrorEachByte(uint64(ReverseBytes32(x)))) }

// Reverse64 reverses the order of the bits of x.
func Reverse64(x uint64) uint64 { return mirrorEachByte(ReverseBytes64(x)) }

// mirrorEachByte swaps nibbles, then pairs, then single bits.
func mirrorEachByte(x uint64) uint64 {
	const nibbles, pairs, singles = 0x0f0f0f0f0f0f0f0f, 0x3333333333333333, 0x5555555555555555
	x = x>>4&nibbles | x&nibbles<<4
	x = x>>2&pairs | x&pairs<<2
	return x>>1&singles | x&singles<<1
}
