// Operand indexes, stars, mistakes in formats, wrapping, and scanning.
package main

import (
	"errors"
	"fmt"
	"io"
	"os"
)

type code int

func (c code) Error() string { return fmt.Sprint("code ", int(c)) }

func main() {
	for _, format := range []string{
		"%[2]d %[1]d", "%[3]*.[2]*[1]f", "%*d", "%-*d|", "%.*d", "%d %d %d %d", "%d", "%", "%!", "%.", "%[", "%[0]d",
		"%[9]d", "%[x]d", "%[1]2d", "%.[2]d", "%%%5%", "%☠", "%w", "%2147483648d", "%[2]d %d", "plain",
	} {
		fmt.Printf("%q: %s\n", format, fmt.Sprintf(format, 12, 2, 6))
	}
	fmt.Printf("%*d|%.*d|%*d\n", -4, 1, -1, 2, "x", 3)
	fmt.Print(1, 2, "a", 3, "b", "c", nil, 4.5, "\n")
	fmt.Println()
	fmt.Printf("%s\n", fmt.Appendln(fmt.Appendf(fmt.Append([]byte("x"), 1), "%03d", 2), "a", 3))
	fmt.Println(fmt.Fprintf(os.Stdout, "%s ", "four"))

	inner := fmt.Errorf("reading: %w", io.EOF)
	both := fmt.Errorf("%w and %w", inner, code(3))
	var found code
	fmt.Printf("%T %T %v\n", inner, both, both)
	fmt.Println(errors.Unwrap(inner) == io.EOF, errors.Unwrap(both), errors.Is(both, io.EOF), errors.Is(both, code(4)))
	fmt.Println(errors.As(both, &found), found)
	fmt.Println(errors.AsType[code](errors.Join(nil, inner, code(5))))
	fmt.Println(fmt.Errorf("%w", 1), errors.Join(inner, both))

	var (
		n     int
		small uint8
		x     float64
		word  string
		r     rune
		ok    bool
		z     complex128
	)
	fmt.Println(fmt.Sscan("0x1f\n-2.5e3 word true (1+2i)", &n, &x, &word, &ok, &z))
	fmt.Println(n, x, word, ok, z)
	fmt.Println(fmt.Sscanf(`12345 "a b" é ff`, "%2d%f %q %c %x", &n, &x, &word, &r, &small))
	fmt.Println(n, x, word, r, small)
	fmt.Println(fmt.Sscan("300", &small))
	fmt.Println(fmt.Sscan("x", &n))
	fmt.Println(fmt.Sscan("", &n))
	fmt.Println(fmt.Sscan("1", n))
	fmt.Println(fmt.Sscanln("1\n2", &n, &small))
	fmt.Println(fmt.Sscanf("a=1", "b=%d", &n))
}
