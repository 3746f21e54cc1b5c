package runtime

import "unsafe"

//phiscope:runtime rt_auxiliary_vector
func auxiliaryVector() (first *uintptr, pairs int)

// Package x/sys/cpu links to this.
func getAuxv() []uintptr {
	first, pairs := auxiliaryVector()
	return unsafe.Slice(first, 2*pairs)
}
