//! The explorer, live. One thread compiles, after each edit in the browser and each save in an
//! editor, and posts the result on a [`Board`]. The server's threads only read that board.
//!
//! Nothing here runs the user's program or writes a file.

mod http;
mod saved;
mod session;

use std::sync::{Arc, Condvar, Mutex};
use std::time::Duration;

use explorer::Files;

pub use http::listen;
pub use session::Session;

/// The result of the latest compilation.
#[derive(Clone, Default)]
struct Posting {
    version: String,
    /// The `State` of `explorer/scripts/types.js`, as JSON.
    state: Arc<str>,
    /// Those of the last compilation that had no errors.
    pages: Arc<Files>,
}

#[derive(Default)]
pub struct Board {
    posting: Mutex<Posting>,
    changed: Condvar,
}

impl Board {
    fn post(&self, posting: Posting) {
        *self.posting.lock().expect("no holder panics") = posting;
        self.changed.notify_all();
    }

    fn latest(&self) -> Posting {
        self.posting.lock().expect("no holder panics").clone()
    }

    /// Waits for a version other than `known`, but not so long that a browser would give up.
    fn other_than(&self, known: &str) -> Posting {
        const PATIENCE: Duration = Duration::from_secs(25);
        let posting = self.posting.lock().expect("no holder panics");
        let waited =
            self.changed.wait_timeout_while(posting, PATIENCE, |posting| posting.version == known);
        waited.expect("no holder panics").0.clone()
    }
}
