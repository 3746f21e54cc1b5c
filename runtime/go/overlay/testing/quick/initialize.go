package quick

// Initializing this variable defines a flag, so it must happen even if nothing reads it.
func init() { _ = defaultMaxCount }
