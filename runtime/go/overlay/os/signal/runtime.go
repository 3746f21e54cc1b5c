package signal

//phiscope:unsupported signals
func signal_enable(uint32)

//phiscope:unsupported signals
func signal_ignore(uint32)

// With no signal ever enabled, there is nothing to undo or wait for.
func signal_disable(uint32)      {}
func signal_ignored(uint32) bool { return false }
func signalWaitUntilIdle()       {}
func signal_recv() uint32        { select {} }
