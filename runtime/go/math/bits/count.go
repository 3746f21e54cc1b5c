// Package bits counts, moves and does arithmetic on the bits of unsigned integers.
package bits

// UintSize says how many bits a uint has.
const UintSize = 64

// LeadingZeros counts the zeros above the highest one; it is 64 for 0.
//
//phiscope:intrinsic clz
func LeadingZeros(x uint) int

// LeadingZeros8 counts the zeros above the highest one; it is 8 for 0.
//
//phiscope:intrinsic clz
func LeadingZeros8(x uint8) int

// LeadingZeros16 counts the zeros above the highest one; it is 16 for 0.
//
//phiscope:intrinsic clz
func LeadingZeros16(x uint16) int

// LeadingZeros32 counts the zeros above the highest one; it is 32 for 0.
//
//phiscope:intrinsic clz
func LeadingZeros32(x uint32) int

// LeadingZeros64 counts the zeros above the highest one; it is 64 for 0.
//
//phiscope:intrinsic clz
func LeadingZeros64(x uint64) int

// TrailingZeros counts the zeros below the lowest one; it is 64 for 0.
//
//phiscope:intrinsic ctz
func TrailingZeros(x uint) int

// TrailingZeros8 counts the zeros below the lowest one; it is 8 for 0.
//
//phiscope:intrinsic ctz
func TrailingZeros8(x uint8) int

// TrailingZeros16 counts the zeros below the lowest one; it is 16 for 0.
//
//phiscope:intrinsic ctz
func TrailingZeros16(x uint16) int

// TrailingZeros32 counts the zeros below the lowest one; it is 32 for 0.
//
//phiscope:intrinsic ctz
func TrailingZeros32(x uint32) int

// TrailingZeros64 counts the zeros below the lowest one; it is 64 for 0.
//
//phiscope:intrinsic ctz
func TrailingZeros64(x uint64) int

// OnesCount counts the ones in x.
//
//phiscope:intrinsic popcount
func OnesCount(x uint) int

// OnesCount8 counts the ones in x.
//
//phiscope:intrinsic popcount
func OnesCount8(x uint8) int

// OnesCount16 counts the ones in x.
//
//phiscope:intrinsic popcount
func OnesCount16(x uint16) int

// OnesCount32 counts the ones in x.
//
//phiscope:intrinsic popcount
func OnesCount32(x uint32) int

// OnesCount64 counts the ones in x.
//
//phiscope:intrinsic popcount
func OnesCount64(x uint64) int

// Len is the number of bits needed to write x; it is 0 for 0.
func Len(x uint) int { return 64 - LeadingZeros(x) }

// Len8 is the number of bits needed to write x; it is 0 for 0.
func Len8(x uint8) int { return 8 - LeadingZeros8(x) }

// Len16 is the number of bits needed to write x; it is 0 for 0.
func Len16(x uint16) int { return 16 - LeadingZeros16(x) }

// Len32 is the number of bits needed to write x; it is 0 for 0.
func Len32(x uint32) int { return 32 - LeadingZeros32(x) }

// Len64 is the number of bits needed to write x; it is 0 for 0.
func Len64(x uint64) int { return 64 - LeadingZeros64(x) }
