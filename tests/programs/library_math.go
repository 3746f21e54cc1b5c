// Each function gives the bits that Go's gives, on special values and across its range.
package main

import (
	"fmt"
	. "math"
	"math/bits"
	"os"
)

// The last bits of these may differ from Go's.
var inexact = map[string]bool{"Erf": true, "Erfc": true, "J0": true, "J1": true, "Jn": true, "Y0": true, "Y1": true, "Lgamma": true, "Log1p": true}

var state uint64 = 1

func random() uint64 {
	state = state*6364136223846793005 + 1442695040888963407
	return state ^ state>>29
}

func inputs() []float64 {
	list := []float64{NaN()}
	for _, x := range []float64{0, 0.5, 1, 1.5, 2, 2.5, 3, 10, Pi, 171, 709, 745, 1 << 29, 1 << 53, 1e300, 1e-20, Inf(1)} {
		list = append(list, x, -x)
	}
	for i := range 400 {
		list = append(list, Ldexp(float64(int64(random()))/(1<<63), i%40-20), float64(int64(random()))/(1<<61))
	}
	return list
}

func digest(name string, all []float64, f func(x, y float64) float64, second []float64) {
	var sum uint64
	for _, x := range all {
		for _, y := range second {
			result := f(x, y)
			if result != result {
				result = NaN()
			}
			if inexact[name] {
				result = float64(float32(result))
			}
			if len(os.Args) > 1 {
				fmt.Println(name, x, y, result)
			}
			sum = bits.RotateLeft64(sum, 7) + Float64bits(result)
		}
	}
	fmt.Printf("%-12s %016x\n", name, sum)
}

func main() {
	all := inputs()
	for _, row := range []struct {
		name string
		f    func(float64) float64
	}{
		{"Abs", Abs}, {"Acos", Acos}, {"Acosh", Acosh}, {"Asin", Asin}, {"Asinh", Asinh}, {"Atan", Atan},
		{"Atanh", Atanh}, {"Cbrt", Cbrt}, {"Ceil", Ceil}, {"Cos", Cos}, {"Cosh", Cosh}, {"Erf", Erf}, {"Erfc", Erfc},
		{"Erfinv", Erfinv}, {"Exp", Exp}, {"Exp2", Exp2}, {"Expm1", Expm1}, {"Floor", Floor}, {"Gamma", Gamma},
		{"J0", J0}, {"Log", Log}, {"Log10", Log10}, {"Log1p", Log1p}, {"Log2", Log2}, {"Logb", Logb},
		{"Round", Round}, {"RoundToEven", RoundToEven}, {"Sin", Sin}, {"Sinh", Sinh}, {"Sqrt", Sqrt}, {"Tan", Tan},
		{"Tanh", Tanh}, {"Trunc", Trunc}, {"Y0", Y0}, {"Y1", Y1},
		{"Frexp", func(x float64) float64 { f, e := Frexp(x); return f + float64(e) }},
		{"Modf", func(x float64) float64 { i, f := Modf(x); return i - 2*f }},
		{"Lgamma", func(x float64) float64 { l, s := Lgamma(x); return l * float64(s) }},
		{"Sincos", func(x float64) float64 { s, c := Sincos(x); return s / c }},
		{"J1", func(x float64) float64 { return J1(Abs(x)) }},
		{"Jn", func(x float64) float64 { return Jn(3, x) }},
		{"Pow10", func(x float64) float64 { return Pow10(int(Float64bits(x)%700) - 350) }},
	} {
		digest(row.name, all, func(x, _ float64) float64 { return row.f(x) }, all[:1])
	}
	for _, row := range []struct {
		name string
		f    func(x, y float64) float64
	}{
		{"Atan2", Atan2}, {"Copysign", Copysign}, {"Dim", Dim}, {"Hypot", Hypot}, {"Max", Max}, {"Min", Min},
		{"Mod", Mod}, {"Nextafter", Nextafter}, {"Pow", Pow}, {"Remainder", Remainder},
		{"FMA", func(x, y float64) float64 { return FMA(x, y, 0.1) }},
	} {
		digest(row.name, all[:120], row.f, all[:80])
	}

	var sum uint64
	for i := range 500 {
		x, y := random()>>(i%65), random()|1
		hi, lo := bits.Mul64(x, y)
		quo, rem := bits.Div64(hi%y, lo+1, y)
		added, carry := bits.Add64(x, y, x&1)
		less, borrow := bits.Sub64(x, y, x&1)
		counts := bits.LeadingZeros64(x) + bits.TrailingZeros16(uint16(x)) + bits.OnesCount32(uint32(x)) + bits.Len8(uint8(x))
		moved := bits.Reverse64(x) + uint64(bits.ReverseBytes32(uint32(x))) + uint64(bits.RotateLeft8(uint8(x), -i))
		sum = sum*31 + hi + quo ^ rem + added + carry ^ less + borrow + uint64(counts) + moved
	}
	fmt.Printf("%-12s %016x\n", "bits", sum)
}
