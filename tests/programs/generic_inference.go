package main

import "fmt"

func name[T any](T) string { return fmt.Sprintf("%T", new(T))[1:] }

func first[S ~[]E, E any](s S) E { return s[0] }

func both[A, B any](a A, b B) string { return name(a) + " " + name(b) }

func pick[T any](values ...T) string { return name(values[0]) }

func apply[A, B any](a A, f func(A) B) B { return f(a) }

func flip[A, B any](a A, b B, n int) string {
	if n == 0 {
		return both(a, b)
	}
	return flip(b, a, n-1)
}

func shifted[T ~int8 | ~int64](n uint) T { return 1 << n >> n }

type ints []int

func main() {
	fmt.Println((name[int8])(1), (first[ints])(ints{7}))
	fmt.Println(both[any](1, 2))
	fmt.Println(pick(1, 'a'), pick(1, 'a', 2.5), pick([]int{}, ints{}))
	fmt.Println(pick(make(chan int), make(<-chan int)))
	fmt.Println(apply(ints{3}, first), apply(2.5, name))
	fmt.Println(flip(1, "", 3))
	fmt.Println(shifted[int8](8), shifted[int64](8))
	var assigned func(uint16) string = name
	fmt.Println(assigned(0))
}
