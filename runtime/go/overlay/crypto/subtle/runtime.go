package subtle

// Data-independent timing is a mode of arm64 only.
func setDITEnabled() bool { return false }
func setDITDisabled()     {}
