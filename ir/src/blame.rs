//! Internal errors say which stage failed on which function.

use std::panic::{self, AssertUnwindSafe};

/// Runs `work`. If it panics, panics again with the stage and the function's name.
pub fn blame<T>(stage: &str, function: &str, work: impl FnOnce() -> T) -> T {
    panic::catch_unwind(AssertUnwindSafe(work)).unwrap_or_else(|cause| {
        // What carries no message is not a fault, but a stage's own way out.
        assert!(!cause.is::<&str>() && !cause.is::<String>(), "`{stage}` failed on {function}");
        panic::resume_unwind(cause)
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_fault_is_blamed_and_other_unwinding_passes_through() {
        let cause = |work: fn()| panic::catch_unwind(|| blame("bce", "main.f", work)).unwrap_err();
        let fault = cause(|| panic!("no such value"));
        assert_eq!(fault.downcast_ref::<String>().unwrap(), "`bce` failed on main.f");
        assert!(cause(|| panic::resume_unwind(Box::new(7))).is::<i32>());
    }
}
