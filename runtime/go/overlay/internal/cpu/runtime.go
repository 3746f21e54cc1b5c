package cpu

import "internal/phirt"

// Go's runtime does this before any package is initialized. GODEBUG can switch features off.
func init() {
	const key = "GODEBUG="
	settings := ""
	for _, variable := range phirt.Envs() {
		if len(variable) > len(key) && variable[:len(key)] == key {
			settings = variable[len(key):]
		}
	}
	Initialize(settings)
}
