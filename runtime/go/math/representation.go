package math

const (
	infinityBits = 0x7ff << 52
	nanBits      = 0xfff<<51 | 1
	signBit      = 1 << 63
)

// Float64bits returns the IEEE 754 encoding of f.
//
//phiscope:intrinsic float_bits
func Float64bits(f float64) uint64

// Float32bits returns the IEEE 754 encoding of f.
//
//phiscope:intrinsic float_bits
func Float32bits(f float32) uint32

// Float64frombits returns the number whose IEEE 754 encoding is b.
//
//phiscope:intrinsic float_from_bits
func Float64frombits(b uint64) float64

// Float32frombits returns the number whose IEEE 754 encoding is b.
//
//phiscope:intrinsic float_from_bits
func Float32frombits(b uint32) float32

// Abs is x with its sign bit cleared.
//
//phiscope:intrinsic abs
func Abs(x float64) float64

// Copysign returns the magnitude of f with the sign of sign.
//
//phiscope:intrinsic copysign
func Copysign(f, sign float64) float64

// Signbit tests the sign bit, which -0 has too.
func Signbit(x float64) bool { return int64(Float64bits(x)) < 0 }

// Inf returns negative infinity if sign < 0, and positive infinity otherwise.
func Inf(sign int) float64 { return Float64frombits(infinityBits | uint64(sign)&signBit) }

// NaN returns a "not a number".
func NaN() float64 { return Float64frombits(nanBits) }

// IsNaN reports whether f is "not a number".
func IsNaN(f float64) (is bool) { return f != f }

// IsInf reports whether f is an infinity of the given sign, or of either if sign is 0.
func IsInf(f float64, sign int) bool {
	if sign < 0 {
		f = -f
	} else if sign == 0 {
		f = Abs(f)
	}
	return f > MaxFloat64
}

// Frexp splits f into frac × 2**exp, with the magnitude of frac in [½, 1).
func Frexp(f float64) (frac float64, exp int) {
	bits, exp := splitExponent(f)
	return Float64frombits(bits), exp
}

//phiscope:runtime rt_math_frexp
func splitExponent(f float64) (fractionBits uint64, exp int)

// Ldexp returns frac × 2**exp.
//
//phiscope:runtime rt_math_ldexp
func Ldexp(frac float64, exp int) float64

// Logb is the power of two that scales |x| into [1, 2).
func Logb(x float64) float64 {
	if x == 0 {
		return Inf(-1)
	}
	if Abs(x) <= MaxFloat64 {
		return float64(Ilogb(x))
	}
	return Abs(x)
}

// Ilogb is Logb as an int.
func Ilogb(x float64) int {
	if x == 0 {
		return MinInt32
	}
	if Abs(x) <= MaxFloat64 {
		_, exp := splitExponent(x)
		return exp - 1
	}
	return MaxInt32
}

// Nextafter returns the float64 next to x in the direction of y.
func Nextafter(x, y float64) (r float64) {
	if x == y {
		return x
	}
	if x != x || y != y {
		return NaN()
	}
	if x == 0 {
		return Copysign(SmallestNonzeroFloat64, y)
	}
	return Float64frombits(Float64bits(x) + uint64(encodingStep(x, y)))
}

// Nextafter32 returns the float32 next to x in the direction of y.
func Nextafter32(x, y float32) (r float32) {
	if x == y {
		return x
	}
	if x != x || y != y {
		return float32(NaN())
	}
	if x == 0 {
		return float32(Copysign(SmallestNonzeroFloat32, float64(y)))
	}
	return Float32frombits(Float32bits(x) + uint32(encodingStep(float64(x), float64(y))))
}

// encodingStep is 1 if y lies beyond x as seen from zero, since encodings grow with magnitude.
func encodingStep(x, y float64) int {
	if (x < y) == (x < 0) {
		return -1
	}
	return 1
}
