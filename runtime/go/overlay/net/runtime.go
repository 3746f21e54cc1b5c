package net

import "internal/phirt"

func runtime_rand() uint64 { return phirt.Rand() }
