package signal

import "internal/phirt"

//phiscope:runtime rt_signal_want
func signal_enable(signal uint32)

//phiscope:runtime rt_signal_stop_wanting
func signal_disable(signal uint32)

//phiscope:runtime rt_signal_ignore
func signal_ignore(signal uint32)

//phiscope:runtime rt_signal_is_ignored
func signal_ignored(signal uint32) bool

//phiscope:runtime rt_signal_receive
func signal_recv() uint32

//phiscope:runtime rt_signals_delivered
func allDelivered() bool

func signalWaitUntilIdle() {
	for !allDelivered() {
		phirt.Yield()
	}
}
