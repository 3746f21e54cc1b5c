// Runaway recursion is a fatal error, which recover does not stop.
package main

var index int

func endless(n int) int { return endless(n+1) + endless(n+2) }

func main() {
	defer func() { recover() }()
	index = endless(0)
}
