package phirt

import "unsafe"

// WantedSignals has bit n-1 set while package os/signal is to be told of signal n.
var WantedSignals uint64

var blockedSignals, maskArgument uint64

// BlockSignals holds back the signals in a mask, and lets through those of the last call.
func BlockSignals(mask uint64) {
	const sysSigprocmask, block, unblock = 14, 0, 1
	for how, signals := range [...]uint64{block: mask &^ blockedSignals, unblock: blockedSignals &^ mask} {
		if maskArgument = signals; signals != 0 {
			Syscall6(sysSigprocmask, uintptr(how), uintptr(unsafe.Pointer(&maskArgument)), 0, 8, 0, 0)
		}
	}
	blockedSignals = mask
}
