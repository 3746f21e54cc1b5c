package fips140

var bypassed bool

func setBypass()       { bypassed = true }
func unsetBypass()     { bypassed = false }
func isBypassed() bool { return bypassed }
