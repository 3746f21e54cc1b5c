// A comment "hot KIND" stands on each line that the test's profile makes hot, with "fixed" if a fix is known.
package hot

type failure struct{ at *int }

func (failure) Error() string { return "too far" }

var kept []*int

func Skip(s string, i int) int {
	for ; i < len(s); i++ {
		if s[i] > ' ' { // hot check fixed
			break
		}
	}
	return i
}

// Before starts below zero and means to, so an unsigned test would end its loop at once.
func Before(s string, i int, wanted func(int) bool) (count int) {
	for ; i < len(s); i++ {
		if wanted(i) {
			count += int(s[i]) // hot check
		}
	}
	return count
}

func Add(to, from []int) {
	for i := range from {
		to[i] += from[i] // hot check fixed
	}
}

// AddSome may end before to does, so a test in front of the loop would panic too soon.
func AddSome(to, from []int) {
	for i := range from {
		if from[i] < 0 {
			break
		}
		to[i] += from[i] // hot check
	}
}

func Word(p []byte) int {
	return int(p[0]) | int(p[1])<<8 | int(p[2])<<16 // hot check fixed
}

func Sum(xs []int) (sum int) {
	for i := range xs {
		sum += xs[i] // hot nothing
	}
	return sum
}

func Advance(at, limit int) (int, error) {
	next := at + 1 // hot escape fixed
	if next > limit {
		return 0, failure{&next}
	}
	return next, nil
}

func Remember(x int) {
	copied := x // hot escape
	kept = append(kept, &copied)
}

func Distinct(s string) (count int) {
	seen := make([]int, len(s)) // hot escape fixed
	for i := range seen {
		seen[i] = int(s[i])
		count += seen[i/2]
	}
	return count
}

//go:noinline
func double(x int) int { return 2 * x }

func Twice(x int) int {
	return double(x) + 1 // hot call
}
