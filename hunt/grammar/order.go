package main

// The variables of `order.txt`. Each of them differs after every call of change.

type cellType struct {
	n, low int
	b      uint8
	text   string
	d      [4]int
	s      *[32]int
}

type couple struct{ a, b int32 }

type adder interface {
	add(int) int
	plus(int) int
	plusBoth(int, int) int
}

type changer struct{}

func (c *cellType) add(n int) int        { c.n += n; return c.n }
func (c cellType) plus(n int) int        { return c.n + c.low + n }
func (c cellType) plusBoth(n, m int) int { return c.n + n - m }
func (changer) change() int              { return change() }

var (
	ticks, theInt, theLow, theHigh int
	theByte                        uint8
	theFloat                       float64
	theTruth                       bool
	theTruths                      [4]bool
	theText, theLog                string
	theBytes                       = make([]byte, 24)
	theAddress                     *int
	theCouple                      couple
	theCell, theSpare              cellType
	theCells, theSpares            [4]cellType
	thePointer                     *cellType
	theHolder                      struct{ *cellType }
	theTable                       [32]int
	theTables                      [4][32]int
	theSlice, theShort             []int
	theBox, theBoxedCell           any
	theBoxedPointer                any
	theAdder                       adder
	theAdders                      [4]adder
	theWrapper                     struct{ adder }
	theChanger                     interface{ change() int } = changer{}
	theFunction                    func(int) int
	theFunctions                   [4]func(int) int
	theChannel, theOutlet          chan int
	theChannels, theOutlets        [4]chan int
	theMap                         map[int]int
	theMaps                        [4]map[int]int
	theLists                       map[int][]int
	cellsByIndex                   map[int]cellType
	byByte                         map[uint8]int
	byShort                        map[int16]int
	byText                         map[string]int
	byFloat                        map[float64]int
	byBox                          map[any]int
	byCouple                       map[couple]int
	byRow                          map[[3]int]int
)

// resetWorld keeps each program from depending on those before it.
func resetWorld() {
	ticks, theInt, theLog, theTable, theTables = int(draw(4)), 0, "", [32]int{}, [4][32]int{}
	theCell, theSpare, theSpares, theTruths = cellType{s: &theTable}, cellType{}, [4]cellType{}, [4]bool{}
	theLists, cellsByIndex = map[int][]int{}, map[int]cellType{}
	byByte, byShort, byText, byFloat = map[uint8]int{}, map[int16]int{}, map[string]int{}, map[float64]int{}
	byBox, byCouple, byRow = map[any]int{}, map[couple]int{}, map[[3]int]int{}
	for k := range 4 {
		theCells[k] = cellType{n: 100 * k, s: &theTables[k]}
		theMaps[k], theChannels[k], theOutlets[k] = map[int]int{}, make(chan int, 64), make(chan int, 64)
		theFunctions[k] = func(n int) int { note(k); return n + k }
	}
	for range 4 {
		change()
	}
}

//go:noinline
func change() int {
	ticks++
	k := ticks & 3
	theInt, theLow, theHigh, theByte, theFloat = theInt+1000, k, 7-k, uint8(k), float64(k)
	theTruth, theTruths[k], theCouple = k&1 == 0, !theTruths[k], couple{int32(k), 1}
	theText = "abcdefghijklmnopqrstuvwxyz0123456789"[k : 28+2*k]
	for i := range theBytes {
		theBytes[i] = uint8((i + k) & 3)
	}
	theCell.alter(1)
	for i := range 4 {
		theCells[i].alter(i)
		theAdders[i], theWrapper.adder = &theCells[(i+k)&3], &theCells[k]
		theMaps[i][k] += ticks + i
		theMaps[k][i] += 3
		cellsByIndex[i] = theCells[(i+k)&3]
		for len(theChannels[i]) < 32 {
			theChannels[i] <- 4*ticks + i
		}
	}
	byByte[theByte] += ticks
	byShort[int16(k)] += ticks
	byText[theText] += ticks
	byText[string(theBytes)] += ticks
	byFloat[theFloat] += ticks
	byBox[k] += ticks
	byBox[theByte] += ticks
	byCouple[theCouple] += ticks
	byRow[[3]int{k}] += ticks
	theFunctions[0], theFunctions[1], theFunctions[2] = theFunctions[1], theFunctions[2], theFunctions[0]
	thePointer, theHolder.cellType, theAdder = &theCells[k], &theCells[k^1], &theCells[k^2]
	theAddress, theSlice, theShort = &theTable[k], theTables[k][:], theTables[k][:2:2]
	theBox, theBoxedCell, theBoxedPointer = theInt, theCell, &theCells[k^3]
	theFunction, theMap, theChannel, theOutlet = theFunctions[k], theMaps[k], theChannels[k], theOutlets[k]
	return ticks
}

func (c *cellType) alter(k int) {
	c.n, c.low, c.b, c.text = c.n+11, (ticks+k)&3, uint8(ticks+k)&3, theText[k:]
	for i := range c.s {
		c.s[i] += i + k + 1
		c.d[i&3] += i + k
	}
}

//go:noinline
func changed[T any](value T) T { change(); return value }

func same[T any](value T) T  { return value }
func twice(n int) (int, int) { return n, n + theInt }
func nowhere(int) chan int   { return nil }

func total(values ...int) (sum int) {
	for _, value := range values {
		sum = 3*sum + value
	}
	return sum
}

// keep takes its operand as it is, where see has it converted to an interface.
//
//go:noinline
func keep[T any](value T, n int) { see(value, n) }

//go:noinline
func see(values ...any) {
	for _, value := range values {
		switch value := value.(type) {
		case int:
			note(value)
		case uint8:
			note(value)
		case float64:
			note(value)
		case bool:
			note(truth[int](value))
		case string:
			noteText(value)
		case []int:
			noteAll(value)
		case [4]int:
			noteAll(value[:])
		case cellType:
			see(value.n, value.low, value.text, value.d)
		case *cellType:
			see(*value)
		case couple:
			note(value.a)
		case int16:
			note(value)
		case complex64:
			note(real(value))
		case [1]string:
			noteText(value[0])
		case struct{ p *cellType }:
			see(value.p)
		case *int:
			note(*value)
		case func(int) int:
			note(value(0))
		}
	}
}

//go:noinline
func noteWorld(n int, cell cellType) {
	see(n, cell, theInt, theLow, theLog, theCell, theSpare, theTable[:12], len(byText), len(byBox))
	see(byText[theText], byText[string(theBytes)])
	for k := range 4 {
		see(theCells[k], theSpares[k], cellsByIndex[k], theTables[k][:16], theTruths[k], theLists[k])
		see(byByte[uint8(k)], byShort[int16(k)], byFloat[float64(k)], byBox[k], byBox[uint8(k)])
		see(byCouple[couple{int32(k), 1}], byRow[[3]int{k}], theMaps[k][0], theMaps[k][1], theMaps[k][2], theMaps[k][3])
		for len(theOutlets[k]) > 0 {
			note(k + <-theOutlets[k])
		}
	}
}
