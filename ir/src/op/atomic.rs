//! The operations of package `sync/atomic`.

named_enum! {
    /// Each works on an integer or a pointer at an address, and gives what was there before. All of
    /// a program's atomic operations happen in one order, and no access moves across one.
    Atomic {
        /// (address) -> value: reads it.
        Load = "atomic.load",
        /// (address, new) -> old: replaces it.
        Swap = "atomic.swap",
        /// (address, expected, new) -> old: replaces it if it is as expected.
        CompareSwap = "atomic.compare_swap",
        /// (address, delta) -> old: adds to it.
        Add = "atomic.add",
        /// (address, mask) -> old: keeps only the bits of the mask.
        And = "atomic.and",
        /// (address, mask) -> old: sets the bits of the mask.
        Or = "atomic.or",
    }
}

impl Atomic {
    /// How many operands follow the address.
    pub fn operand_count(self) -> usize {
        match self {
            Atomic::Load => 0,
            Atomic::Swap | Atomic::Add | Atomic::And | Atomic::Or => 1,
            Atomic::CompareSwap => 2,
        }
    }
}
