//phiscope:omit bits_errors.go
package bits

type arithmeticError string

func (e arithmeticError) Error() string { return "runtime error: " + string(e) }
func (arithmeticError) RuntimeError()   {}

var overflowError error = arithmeticError("integer overflow")
var divideError error = arithmeticError("integer divide by zero")
