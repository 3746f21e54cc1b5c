package sysrand

import "internal/phirt"

func fatal(message string) { phirt.Fatal(message) }
