// These tell Go's collector where a frame holds pointers. Ours scans every word of a frame.
#define GO_ARGS FUNCDATA
#define GO_RESULTS_INITIALIZED PCDATA
#define NO_LOCAL_POINTERS FUNCDATA
