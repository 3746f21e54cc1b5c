// The examples of `phiscope tour`. The comment on each names its page, and becomes its caption.
package main

import "os"

// perimeter shows tokens. A compiler starts with text, and first cuts it into tokens. Click one to
// see where it came from. The comment leaves none, and some semicolons are nowhere in the source.
func perimeter(width, height int) int {
	half := width + height // two of the four sides
	return 2 * half
}

// price shows ast. Tokens come in a row, but meaning is nested. The `*` stands below the `+` in the
// tree, so it is computed first. Click a node to see the text that it covers.
func price(base, each, count int) int {
	return base + each*count
}

// clamp shows ssa. The tree becomes blocks of simple steps, joined by jumps. Each step's result gets
// a name of its own, which never changes. `level` is assigned on one path and not on the other, so
// where they meet a phi (φ) says which value it has: one for each block that control can come from.
func clamp(level, limit int) int {
	if level > limit {
		level = limit
	}
	return level
}

// triangle shows ssa. A loop is a meeting of paths too: the way in, and the way back from its end.
// So `sum` and `i` each get a phi. Press `4` to see the graph. As every name has one definition,
// the passes that follow can look up what a value is without tracing assignments.
func triangle(n int) int {
	sum := 0
	for i := 1; i < n; i++ {
		sum += i
	}
	return sum
}

// minutes shows fold. A pass rewrites that form into a faster one that means the same. This first
// pass sees that `days` and `hours` are known, though they are variables. Press `.` to go one rewrite
// at a time.
func minutes(extra int) int {
	days := 7
	hours := days * 24
	return hours*60 + extra
}

// square shows inline. The call to `area` would cost more than its body. Untick `inline` in the bar
// below to see the function without this pass.
func square(side int) int {
	return area(side, side) + 1
}

func area(width, height int) int { return width * height }

// wasted shows dce. Nothing uses `cube`, so nothing computes it.
func wasted(x int) int {
	cube := x * x * x
	_ = cube
	return x + 1
}

// total shows bce. The loop's own test proves the first index safe. Nothing proves the second. Click
// each `[` for the proof, or for the fact that is missing.
func total(prices, counts []int) (sum int) {
	for i := 0; i < len(prices); i++ {
		sum += prices[i] * counts[i]
	}
	return sum
}

// digits shows strength. The multiplication becomes a shift, and the division a multiplication.
func digits(x uint32) (uint32, uint32) {
	return x * 4096, x / 10
}

// pagesFor shows index. One pass enables another. Inlining reveals that the divisor is constant,
// folding computes it, and strength reduction makes the division a shift. Untick `inline`, and the
// others lose their work too.
func pagesFor(bytes uint) uint {
	return blocks(bytes, 4) + 1
}

func blocks(bytes, kilobytes uint) uint {
	size := kilobytes * 1024
	return (bytes + size - 1) / size
}

// element shows isel. The passes are over, and each operation needs an instruction of the machine.
// One instruction can do several: finding `xs[i]` becomes the address of a load, and `4*i + base`
// becomes one `lea`.
func element(xs *[256]int, i uint8, base int) (int, int) {
	return xs[i], 4*int(i) + base
}

// around shows regalloc. The IR has as many names as it likes, and the machine has sixteen integer
// registers. Values whose lives do not overlap share one. A call may overwrite most of them, so what
// is needed after it moves to one of the few that calls keep, or is spilled to the stack.
func around(a, b, c, d, e, f int) int {
	pause()
	return a ^ b ^ c ^ d ^ e ^ f
}

//go:noinline
func pause() { println() }

// repeated shows cse. The product is written twice, and computed once.
func repeated(x, y int) int {
	low := x*y - 1
	return low ^ (x * y)
}

// traced shows cfg. Once the dead branch is gone, the blocks around it always run together.
func traced(x int) int {
	verbose := false
	if verbose {
		println(x)
	}
	return x + 1
}

// checked shows thread. Each path into the second test already knows its outcome.
func checked(x int) {
	ok := true
	if x < 0 {
		println("negative")
		ok = false
	}
	if ok {
		println(x)
	}
}

// distance shows select. Both results are cheap, so it is better to compute them than to guess.
func distance(a, b int) int {
	d := a - b
	if a < b {
		d = b - a
	}
	return d
}

// apply shows switch. Five comparisons in a row become one jump through a table.
func apply(op byte, x int) int {
	switch op {
	case 0:
		return x + 1
	case 1:
		return x - 1
	case 2:
		return -x
	case 3:
		return x * x
	case 4:
		return ^x
	}
	return x
}

// zip shows crossjump. Both arms store to `out[i+j]`, so one store does, and then `select` needs no branch.
func zip(out, a, b []int) {
	for i, j := 0, 0; i < len(a) && j < len(b); {
		if a[i] <= b[j] {
			out[i+j] = a[i]
			i++
		} else {
			out[i+j] = b[j]
			j++
		}
	}
}

// spell shows between. Two comparisons become one.
func spell(c byte) {
	if '0' <= c && c <= '9' {
		println("digit")
	}
}

type shape interface{ size() int }

type tile struct{ side int }

func (t *tile) size() int { return t.side * t.side }

// covered shows devirtualize. Only one type in the program has a `size` method.
func covered(shapes []shape) (sum int) {
	for _, s := range shapes {
		sum += s.size()
	}
	return sum
}

// twentieth shows evaluate. The argument is constant, so the compiler runs the whole call.
func twentieth() int {
	return fibonacci(20)
}

func fibonacci(n int) int {
	a, b := 0, 1
	for range n {
		a, b = b, a+b
	}
	return a
}

type point struct{ x, y int }

// corners shows escape. `near` ends with the call, and needs no heap. `far` is returned, and does.
func corners(n int) *point {
	near := &point{n, 1}
	far := &point{near.x * 2, near.y}
	return far
}

// pair shows promote. The array is never indexed by a variable, so its elements can be registers.
func pair(x, y int) int {
	var sides [2]int
	sides[0], sides[1] = x, y
	return sides[0] * sides[1]
}

// moved shows loads. What was just stored need not be loaded again.
func moved(p *point, x int) int {
	p.x = x
	return p.x + p.y
}

// reset shows stores. Nothing can read the zero before it is overwritten.
func reset(p *point, x int) {
	p.x = 0
	p.x = x
}

// length shows nilcheck. The test of `p` makes the checks before `p.x` and `p.y` needless.
func length(p *point) int {
	if p == nil {
		return 0
	}
	return p.x + p.y
}

// steps shows rotate. With the test at the bottom, each iteration has one jump in place of two.
func steps(n uint) (count int) {
	for n > 1 {
		n -= n>>2 + 1
		count++
	}
	return count
}

// fill shows licm. The product is the same in every iteration.
func fill(cells []int, width, height int) {
	for i := range cells {
		cells[i] ^= width * height
	}
}

// latest shows sink. Only the last iteration's product is ever used.
func latest(n, scale int) (last int) {
	for i := 0; i < n; i++ {
		println(i)
		last = i * scale
	}
	return last
}

// trace shows flatten. Three iterations need no loop.
func trace(m *[3][3]int) (sum int) {
	for i := range 3 {
		sum += m[i][i]
	}
	return sum
}

// brighten shows vectorize. No iteration depends on another, so many can run at once.
func brighten(pixels []byte) {
	for i := range pixels {
		pixels[i] += 16
	}
}

// digest shows version. One test of `n` before the loop does the work of a check in each iteration.
func digest(data []int, n int) (h int) {
	for i := 0; i < n; i++ {
		h = h*31 ^ data[i]
	}
	return h
}

// mix shows unswitch. `invert` never changes, so it is tested once, and each outcome gets a loop.
func mix(xs []int, invert bool) (h int) {
	for i, x := range xs {
		if invert {
			xs[i] = h
		}
		h = h*h + x
	}
	return h
}

// running shows unroll. The body is so small that the loop's test is much of the work.
func running(xs []int) {
	sum := 0
	for i, x := range xs {
		sum += x
		xs[i] = sum
	}
}

// turn shows split. Until `i+1` reaches `n`, `(i+1)%n` does not wrap round, and is a plain sum.
func turn(dst, src []int) {
	n := len(src)
	for i := range dst {
		dst[i] = src[(i+1)%n]
	}
}

// scramble shows reassociate. `h` comes from the iteration before, so it is used last.
func scramble(xs []uint32) (h uint32) {
	for _, x := range xs {
		h = h>>1 ^ x ^ x>>7 ^ x>>15
	}
	return h
}

// smooth shows carry. `xs[i-1]` is what the iteration before has just stored.
func smooth(xs []int) {
	for i := 1; i < len(xs); i++ {
		xs[i] = (xs[i-1] + xs[i]) >> 1
	}
}

// word shows idioms. Four loads of a byte are one load of a word.
func word(b *[4]byte) uint32 {
	return uint32(b[0]) | uint32(b[1])<<8 |
		uint32(b[2])<<16 | uint32(b[3])<<24
}

// forget shows clear. The loop does nothing but empty the map.
func forget(seen map[int]bool) {
	for key := range seen {
		delete(seen, key)
	}
}

// main shows executable. Last, the linker gives each function and variable an address, and joins
// them to the runtime in one file. That is the whole way from text to a program.
func main() {
	n := len(os.Args)
	numbers, p := []int{n, 2, 3}, corners(n)
	high, low := digits(uint32(n))
	println(pagesFor(uint(n)), minutes(n), square(n), wasted(n), total(numbers, numbers), high, low)
	println(repeated(n, 3), traced(n), distance(n, 5), apply(byte(n), 7), covered([]shape{&tile{n}}), twentieth())
	println(perimeter(n, 2), price(n, 2, 3), clamp(n, 9), triangle(n), around(n, 2, 3, 4, 5, 6))
	println(element(&[256]int{1: n}, uint8(n), 3))
	checked(n)
	forget(map[int]bool{n: true})
	spell(byte(n))
	reset(p, n)
	fill(numbers, n, 2)
	bytes := [4]byte{1, 2, 3, byte(n)}
	brighten(bytes[:])
	running(numbers)
	smooth(numbers)
	turn(numbers, numbers)
	zip(make([]int, 6), numbers, numbers)
	println(trace(&[3][3]int{{n}}), digest(numbers, 3), mix(numbers, n > 1), word(&bytes), scramble([]uint32{high, low}))
	println(pair(n, 2), moved(p, n), length(p), steps(uint(100*n)), latest(n, 3), numbers[0])
}
