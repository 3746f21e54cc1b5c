package cpu

// No feature is reported, so that nothing chooses assembly.
func doinit()      {}
func Name() string { return "" }
