//! Lowered SSA to a static x86-64 executable, through Cranelift.
