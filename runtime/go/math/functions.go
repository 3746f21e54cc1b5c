package math

// Mod returns the remainder of x/y that has the sign of x.
//
//phiscope:runtime rt_math_mod
func Mod(x, y float64) float64

// Remainder returns the IEEE 754 remainder of x/y.
//
//phiscope:runtime rt_math_remainder
func Remainder(x, y float64) float64

// Hypot returns Sqrt(p*p + q*q), without needless overflow or underflow.
//
//phiscope:runtime rt_math_hypot
func Hypot(p, q float64) float64

// Cbrt is ∛x, and keeps the sign of x.
//
//phiscope:runtime rt_math_cbrt
func Cbrt(x float64) float64

// Pow returns x**y.
//
//phiscope:runtime rt_math_pow
func Pow(x, y float64) float64

// Pow10 is ten to the power n.
//
//phiscope:runtime rt_math_pow10
func Pow10(n int) float64

// Exp returns e**x.
//
//phiscope:runtime rt_math_exp
func Exp(x float64) float64

// Exp2 is two to the power x.
//
//phiscope:runtime rt_math_exp2
func Exp2(x float64) float64

// Expm1 returns e**x - 1, accurately even near zero.
//
//phiscope:runtime rt_math_expm1
func Expm1(x float64) float64

// Log is ln x, the inverse of Exp.
//
//phiscope:runtime rt_math_log
func Log(x float64) float64

// Log2 undoes Exp2, and is exact for powers of two.
//
//phiscope:runtime rt_math_log2
func Log2(x float64) float64

// Log10 is the power to which ten must be raised to give x.
//
//phiscope:runtime rt_math_log10
func Log10(x float64) float64

// Log1p returns Log(1 + x), accurately even near zero.
//
//phiscope:runtime rt_math_log1p
func Log1p(x float64) float64

// Sin returns the sine of x radians.
//
//phiscope:runtime rt_math_sin
func Sin(x float64) float64

// Cos returns the cosine of x radians.
//
//phiscope:runtime rt_math_cos
func Cos(x float64) float64

// Tan returns the tangent of x radians.
//
//phiscope:runtime rt_math_tan
func Tan(x float64) float64

// Asin returns the arcsine of x, in radians.
//
//phiscope:runtime rt_math_asin
func Asin(x float64) float64

// Acos returns the arccosine of x, in radians.
//
//phiscope:runtime rt_math_acos
func Acos(x float64) float64

// Atan returns the arctangent of x, in radians.
//
//phiscope:runtime rt_math_atan
func Atan(x float64) float64

// Atan2 returns the angle of the point (x, y), in radians.
//
//phiscope:runtime rt_math_atan2
func Atan2(y, x float64) float64

// Sinh is (eˣ - e⁻ˣ) / 2.
//
//phiscope:runtime rt_math_sinh
func Sinh(x float64) float64

// Cosh is (eˣ + e⁻ˣ) / 2.
//
//phiscope:runtime rt_math_cosh
func Cosh(x float64) float64

// Tanh is Sinh(x) / Cosh(x), which lies between -1 and 1.
//
//phiscope:runtime rt_math_tanh
func Tanh(x float64) float64

// Asinh undoes Sinh.
//
//phiscope:runtime rt_math_asinh
func Asinh(x float64) float64

// Acosh undoes Cosh. It is NaN below 1.
//
//phiscope:runtime rt_math_acosh
func Acosh(x float64) float64

// Atanh undoes Tanh. It is NaN beyond ±1.
//
//phiscope:runtime rt_math_atanh
func Atanh(x float64) float64

// Erf is Gauss's error function: 2/√π times the integral of exp(-t²) from 0 to x.
//
//phiscope:runtime rt_math_erf
func Erf(x float64) float64

// Erfc is 1 - Erf(x), without the cancellation for large x.
//
//phiscope:runtime rt_math_erfc
func Erfc(x float64) float64

// Erfinv undoes Erf. It is NaN beyond ±1.
//
//phiscope:runtime rt_math_erfinv
func Erfinv(x float64) float64

// Gamma returns the gamma function of x.
//
//phiscope:runtime rt_math_gamma
func Gamma(x float64) float64

// J0 returns the Bessel function of the first kind and order 0.
//
//phiscope:runtime rt_math_j0
func J0(x float64) float64

// J1 returns the Bessel function of the first kind and order 1.
//
//phiscope:runtime rt_math_j1
func J1(x float64) float64

// Jn returns the Bessel function of the first kind and order n.
//
//phiscope:runtime rt_math_jn
func Jn(n int, x float64) float64

// Y0 returns the Bessel function of the second kind and order 0.
//
//phiscope:runtime rt_math_y0
func Y0(x float64) float64

// Y1 returns the Bessel function of the second kind and order 1.
//
//phiscope:runtime rt_math_y1
func Y1(x float64) float64

// Yn returns the Bessel function of the second kind and order n.
//
//phiscope:runtime rt_math_yn
func Yn(n int, x float64) float64

// Sincos returns Sin(x) and Cos(x).
func Sincos(x float64) (sin, cos float64) { return Sin(x), Cos(x) }

// Erfcinv returns the inverse of Erfc.
func Erfcinv(x float64) float64 { return Erfinv(1 - x) }

// Lgamma returns the natural logarithm of the magnitude of Gamma(x), and its sign.
func Lgamma(x float64) (lgamma float64, sign int) {
	bits, sign := logGamma(x)
	return Float64frombits(bits), sign
}

//phiscope:runtime rt_math_lgamma
func logGamma(x float64) (bits uint64, sign int)
