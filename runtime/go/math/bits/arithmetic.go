package bits

// Add returns x + y + carry and the carry out. The carry must be 0 or 1.
func Add(x, y, carry uint) (sum, carryOut uint) {
	s, c := Add64(uint64(x), uint64(y), uint64(carry))
	return uint(s), uint(c)
}

// Add32 returns x + y + carry and the carry out. The carry must be 0 or 1.
func Add32(x, y, carry uint32) (sum, carryOut uint32) {
	wide := uint64(x) + uint64(y) + uint64(carry)
	return uint32(wide), uint32(wide >> 32)
}

// Add64 returns x + y + carry and the carry out. The carry must be 0 or 1.
func Add64(x, y, carry uint64) (sum, carryOut uint64) {
	sum = x + y + carry
	// The top bit carries if both operands have it, or if one has and the sum lost it.
	return sum, (x&y | (x^y)&^sum) >> 63
}

// Sub returns x - y - borrow and the borrow out. The borrow must be 0 or 1.
func Sub(x, y, borrow uint) (diff, borrowOut uint) {
	d, b := Sub64(uint64(x), uint64(y), uint64(borrow))
	return uint(d), uint(b)
}

// Sub32 returns x - y - borrow and the borrow out. The borrow must be 0 or 1.
func Sub32(x, y, borrow uint32) (diff, borrowOut uint32) {
	wide := uint64(x) - uint64(y) - uint64(borrow)
	return uint32(wide), uint32(wide >> 63)
}

// Sub64 returns x - y - borrow and the borrow out. The borrow must be 0 or 1.
func Sub64(x, y, borrow uint64) (diff, borrowOut uint64) {
	diff = x - y - borrow
	// The top bit borrows if only y has it, or if the operands agree and the difference has it.
	return diff, (y&^x | diff&^(x^y)) >> 63
}

// Mul returns the full product of x and y.
func Mul(x, y uint) (hi, lo uint) { return uint(mulHigh(uint64(x), uint64(y))), x * y }

// Mul32 returns the full product of x and y.
func Mul32(x, y uint32) (hi, lo uint32) { return uint32(uint64(x) * uint64(y) >> 32), x * y }

// Mul64 returns the full product of x and y.
func Mul64(x, y uint64) (hi, lo uint64) { return mulHigh(x, y), x * y }

// Div divides the double word hi:lo by y. It panics if y is zero or the quotient overflows.
func Div(hi, lo, y uint) (quo, rem uint) {
	q, r := Div64(uint64(hi), uint64(lo), uint64(y))
	return uint(q), uint(r)
}

// Div32 divides the double word hi:lo by y. It panics if y is zero or the quotient overflows.
func Div32(hi, lo, y uint32) (quo, rem uint32) {
	if hi >= y {
		refuseDivision(y == 0)
	}
	wide := uint64(hi)<<32 | uint64(lo)
	return uint32(wide / uint64(y)), uint32(wide % uint64(y))
}

// Div64 divides the double word hi:lo by y. It panics if y is zero or the quotient overflows.
func Div64(hi, lo, y uint64) (quo, rem uint64) {
	if hi >= y {
		refuseDivision(y == 0)
	}
	return divideWide(hi, lo, y)
}

// Rem returns the double word hi:lo modulo y. It panics only if y is zero.
func Rem(hi, lo, y uint) uint { return uint(Rem64(uint64(hi), uint64(lo), uint64(y))) }

// Rem32 returns the double word hi:lo modulo y. It panics only if y is zero.
func Rem32(hi, lo, y uint32) uint32 { return uint32((uint64(hi)<<32 | uint64(lo)) % uint64(y)) }

// Rem64 returns the double word hi:lo modulo y. It panics only if y is zero.
func Rem64(hi, lo, y uint64) uint64 {
	_, rem := divideWide(hi%y, lo, y)
	return rem
}

//phiscope:intrinsic mul_high
func mulHigh(x, y uint64) uint64

// divideWide requires hi < y.
//
//phiscope:runtime rt_bits_divide_wide
func divideWide(hi, lo, y uint64) (quo, rem uint64)

// arithmeticError is a runtime.Error.
type arithmeticError string

func (e arithmeticError) Error() string { return "runtime error: " + string(e) }
func (arithmeticError) RuntimeError()   {}

//go:noinline
func refuseDivision(byZero bool) {
	if byZero {
		panic(arithmeticError("integer divide by zero"))
	}
	panic(arithmeticError("integer overflow"))
}
