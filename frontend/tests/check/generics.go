package p

type Number interface{ ~int | ~float64 }
type Celsius float64
type Ints []int

func Sum[S ~[]E, E Number](s S) (total E) {
	for _, v := range s {
		total += v * 2
	}
	return
}

func Map[A, B any](s []A, f func(A) B) []B { return nil }
func Same[T any](x T) T                    { return x }
func Larger[T Number](a, b T) T            { return max(a, b) }
func Zero[T any]() (zero T)                { return }
func Both[A, B any](A, B)                  {}

type Setter[T any] interface {
	*T
	Set()
}

func (*Celsius) Set()              {}
func Fresh[T any, P Setter[T]]() T { var v T; P(&v).Set(); return v }

type Getter[T any] interface{ Get() T }
type Box[T any] struct{ value T }
type Table[V any] = map[string]Box[V]

func (b Box[U]) Get() U         { return b.value }
func Open[T any](g Getter[T]) T { return g.Get() }

var (
	_ int             = Sum(Ints{1})
	_ float64         = Larger(1, 2.5)
	_ Celsius         = Larger(1, Celsius(2))
	_ []string        = Map([]string{}, Same)
	_ func(int) int   = Same
	_ func([]int) int = Sum[[]int]
	_ Celsius         = Fresh[Celsius]()
	_ bool            = Open(Table[bool]{}[""])
	_                 = Same                       // ERROR "cannot use generic function Same without instantiation"
	_                 = Zero()                     // ERROR "in call to Zero, cannot infer T"
	_                 = Larger("a", "b")           // ERROR "string does not satisfy Number"
	_                 = Larger(1, "b")             // ERROR "mismatched types untyped int and untyped string"
	_                 = Larger(int(1), Celsius(2)) // ERROR "does not match inferred type int for T"
	_                 = Same[int, int]             // ERROR "got 2 type arguments but Same has 1 type parameters"
	_ Box                                          // ERROR "cannot use generic type Box without instantiation"
	_ Ints[int]                                    // ERROR "Ints is not a generic type"
	_ Number                                       // ERROR "cannot use type Number outside a type constraint"
)

func written(i int) { Both[any](i, i) }

func swap[A, B any](a A, b B) { swap(b, a) }

func operations[T any, C comparable, S ~string | ~[]byte](t T, c C, s S) {
	_ = c == c
	_ = append([]byte(s[1:]), s...)
	_ = any(t).(C)
	_ = t == t      // ERROR "incomparable types in type set"
	_ = c < c       // ERROR "cannot use operator <"
	_ = t.(int)     // ERROR "cannot use type assertion on type parameter value"
	s[0] = 1        // ERROR "cannot assign to s[0]"
	var _ map[T]int // ERROR "missing comparable constraint"
}

type (
	_           interface{ ~Celsius }           // ERROR "invalid use of ~"
	_           interface{ ~float64 | Celsius } // ERROR "overlapping terms"
	_           interface{ int | error }        // ERROR "cannot use error in union"
	_[T any]    T                               // ERROR "cannot use a type parameter as RHS"
	Tree[T any] struct{ kids []Tree[T] }
	Bad         struct{ inner Box[Bad] } // ERROR "invalid recursive type"
)
