package gob

// Initializing these variables hands out type ids, so it must happen even if nothing reads them.
func init() {
	_ = []any{tBool, tInt, tUint, tFloat, tBytes, tString, tComplex, tInterface}
	_ = []any{tReserved1, tReserved2, tReserved3, tReserved4, tReserved5, tReserved6, tReserved7}
}
