package fips140

import "internal/phirt"

var indicator uint8

func getIndicator() uint8      { return indicator }
func setIndicator(value uint8) { indicator = value }
func fatal(message string)     { phirt.Fatal(message) }

// This runs after the init that reads GODEBUG.
func init() {
	if Enabled {
		fatal("phiscope does not support FIPS 140 mode")
	}
}
