package p

func two() (int, error) { return 0, nil }

func variables(m map[int]int) {
	unused := 1 // ERROR "declared and not used: unused"
	unused = 2
	var captured int
	func() { captured++ }()
	a, err := two()
	b, err := two()
	a, b := 1, 2 // ERROR "no new variables on left side of :="
	c := two()   // ERROR "assignment mismatch: 1 variable but two returns 2 values"
	d := nil     // ERROR "use of untyped nil"
	type flag bool
	var ok flag
	a, ok = m[b]
	_, _, _, _, _ = a, err, c, d, ok
}

func returns(x int) (result int, err error) {
	if x > 0 {
		return two()
	} else if x := 1; x > 1 {
		return x // ERROR "not enough return values"
	} else if err := error(nil); err != nil {
		return // ERROR "result parameter err not in scope at return"
	}
	return
}

func endless() int {
	for {
		switch {
		default:
			break
		}
	}
}

func broken() int {
outer:
	for {
		select {
		default:
			break outer
		}
	}
} // ERROR "missing return"

func shadowedPanic(panic func(int)) int {
	panic(1)
} // ERROR "missing return"

func branches(x int) {
	break // ERROR "break is not in a loop, switch, or select"
idle: // ERROR "label idle defined and not used"
	goto over // ERROR "goto over jumps over variable declaration"
	y := x
over:
	goto inside // ERROR "goto inside jumps into block"
	for range y {
	inside:
		continue over // ERROR "invalid continue label over"
	}
	goto nowhere // ERROR "label nowhere not defined"
}

func switches(x int, e error) {
	switch x {
	case 1:
		fallthrough
	case 2, 1: // ERROR "duplicate case 1"
	case "": // ERROR "mismatched types"
	default:
		fallthrough // ERROR "cannot fallthrough final case in switch"
	}
	switch v := e.(type) { // ERROR "declared and not used: v"
	case nil:
	case int: // ERROR "impossible type switch case"
	}
	switch v := any(e).(type) {
	case int:
		_ = v + 1
	case uint, int: // ERROR "duplicate case int in type switch"
		_ = v.(uint)
	}
	select {
	case x++: // ERROR "select case must be receive, send or assign recv"
	}
	if x { // ERROR "non-boolean condition in if statement"
	}
	defer int(x) // ERROR "defer requires function call, not conversion"
	x + 1        // ERROR "is not used"
}

func ranges(pairs func(func(int, string) bool), c chan int, f float64) {
	for i, s := range pairs {
		_ = s[i]
	}
	var small uint8
	for small = range 255 {
	}
	for small = range 256 { // ERROR "(overflows)"
	}
	for f = range 10 { // ERROR "cannot use iteration variable of type float64"
	}
	for _, v := range c { // ERROR "permits only one iteration variable"
	}
	for range f { // ERROR "cannot range over f"
	}
	_ = small
}
