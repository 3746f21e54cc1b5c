// Package good has tests that pass.
package good

func Double(n int) int { return add(n, n) }

func add(a, b int) int { return a + b }
