package utf8

import "unsafe"

// The runtime counts without copying the bytes to a string.
func RuneCount(p []byte) int { return RuneCountInString(unsafe.String(unsafe.SliceData(p), len(p))) }

//phiscope:runtime rt_count_runes
//go:noescape
func RuneCountInString(s string) (n int)
