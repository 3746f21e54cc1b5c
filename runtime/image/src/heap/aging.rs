//! What lets `sync.Pool` forget: pairs of pointers that move along at each collection.

use alloc::vec::Vec;

use super::Marker;
use crate::lock::Lock;

/// The addresses of the pairs that are not yet empty.
static PAIRS: Lock<Vec<usize>> = Lock::new(Vec::new());

/// Stores `fresh` as the first of a pair, unless another goroutine has just filled that.
/// A collection moves the first pointer to the second place, and drops the second.
pub unsafe extern "C" fn renew(pair: *mut [usize; 2], fresh: usize) {
    let mut pairs = PAIRS.lock();
    if *pair == [0; 2] {
        pairs.push(pair as usize);
    }
    if (*pair)[0] == 0 {
        (&raw mut (*pair)[0]).write_volatile(fresh);
    }
}

/// The world is stopped.
pub fn age() {
    PAIRS.lock().retain(|&pair| {
        // SAFETY: a listed pair is kept alive.
        let pair = unsafe { &mut *(pair as *mut [usize; 2]) };
        *pair = [0, pair[0]];
        pair[1] != 0
    });
}

pub fn mark(marker: &mut Marker) {
    PAIRS.lock().iter().for_each(|&pair| marker.mark(pair));
}
