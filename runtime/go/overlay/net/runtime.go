package net

import (
	"internal/phirt"
	"os"
)

//phiscope:unsupported networking
func sysSocket(family, sotype, proto int) (int, error)

//phiscope:unsupported networking
func newUnixFile(fd int, name string) *os.File

func runtime_rand() uint64 { return phirt.Rand() }
