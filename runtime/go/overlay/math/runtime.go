//phiscope:portable
package math

// These are the functions for which Go uses instructions or assembly on amd64.

//phiscope:intrinsic sqrt
func Sqrt(x float64) float64

//phiscope:intrinsic fma
func FMA(x, y, z float64) float64

//phiscope:runtime rt_math_exp
func Exp(x float64) float64

//phiscope:runtime rt_math_log
func Log(x float64) float64

//phiscope:runtime rt_math_hypot
func Hypot(p, q float64) float64
