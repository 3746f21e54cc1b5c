package sig

// In Go these only leave a mark in the executable.
func BoringCrypto()   {}
func FIPSOnly()       {}
func StandardCrypto() {}
