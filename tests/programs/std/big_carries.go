package main

import (
	"fmt"
	"math/big"
)

// All ones makes a carry run through every word, at lengths on both sides of the unrolled loops.
func main() {
	one, prime := big.NewInt(1), big.NewInt(1_000_000_007)
	for _, words := range []uint{1, 7, 8, 9, 16, 35} {
		power := new(big.Int).Lsh(one, 64*words)
		ones := new(big.Int).Sub(power, one)
		mixed := new(big.Int).Div(ones, big.NewInt(12345))
		for _, n := range []*big.Int{
			new(big.Int).Add(ones, mixed),
			new(big.Int).Sub(ones, mixed),
			new(big.Int).Mul(ones, ones),
			new(big.Int).Mul(ones, mixed),
			new(big.Int).Mul(ones, prime),
			new(big.Int).Exp(mixed, ones, ones),
			mixed.Add(mixed, mixed),
		} {
			fmt.Print(n.BitLen(), ":", new(big.Int).Mod(n, prime), " ")
		}
		fmt.Println()
	}
}
