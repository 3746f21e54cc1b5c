package math

// Sqrt is √x, rounded correctly. It is NaN below zero.
//
//phiscope:intrinsic sqrt
func Sqrt(x float64) float64

// FMA returns x*y + z, rounded once.
//
//phiscope:intrinsic fma
func FMA(x, y, z float64) float64

// Floor returns the greatest integer that is not above x.
//
//phiscope:intrinsic floor
func Floor(x float64) float64

// Ceil returns the least integer that is not below x.
//
//phiscope:intrinsic ceil
func Ceil(x float64) float64

// Trunc returns the integer part of x.
//
//phiscope:intrinsic trunc
func Trunc(x float64) float64

// RoundToEven returns the nearest integer, and the even one in a tie.
//
//phiscope:intrinsic round_even
func RoundToEven(x float64) float64

// Round returns the nearest integer, and the one away from zero in a tie.
func Round(x float64) float64 {
	// Adding ½ itself would round the float just below ½ up to 1. The float below ½ still
	// takes every true tie to the next integer, because that sum rounds up.
	const almostHalf = 0.5 - 0x1p-54
	return Trunc(x + Copysign(almostHalf, x))
}

// Modf splits f into an integer and a fraction, both with the sign of f.
func Modf(f float64) (integer float64, fractional float64) {
	integer = Trunc(f)
	return integer, Copysign(f-integer, f)
}

// Max returns the larger of x and y. Unlike the built-in max, it prefers +Inf to NaN.
func Max(x, y float64) float64 {
	if x > y {
		return x
	}
	if y > x {
		return y
	}
	return maxOfUnordered(x, y)
}

// Min returns the smaller of x and y. Unlike the built-in min, it prefers -Inf to NaN.
func Min(x, y float64) float64 {
	if x < y {
		return x
	}
	if y < x {
		return y
	}
	return minOfUnordered(x, y)
}

// maxOfUnordered handles operands that are equal, where the sign of zero decides, or NaN.
func maxOfUnordered(x, y float64) float64 {
	if x == y {
		return Float64frombits(Float64bits(x) & Float64bits(y))
	}
	if x > MaxFloat64 || y > MaxFloat64 {
		return Float64frombits(infinityBits)
	}
	return NaN()
}

func minOfUnordered(x, y float64) float64 {
	if x == y {
		return Float64frombits(Float64bits(x) | Float64bits(y))
	}
	if x < -MaxFloat64 || y < -MaxFloat64 {
		return Float64frombits(infinityBits | signBit)
	}
	return NaN()
}

// Dim returns x - y, or 0 if that is negative.
func Dim(x, y float64) float64 {
	if difference := x - y; !(difference <= 0) {
		return difference
	}
	return 0
}
