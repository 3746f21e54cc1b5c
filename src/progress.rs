//! A line on the terminal that says what is taking so long.

use std::io::{IsTerminal, Write, stderr};
use std::sync::mpsc::{RecvTimeoutError, channel};
use std::time::{Duration, Instant};

/// Quicker work shows nothing.
const PATIENCE: Duration = Duration::from_millis(500);
const ERASE_LINE: &str = "\r\x1b[K";

/// Does some work, which must not print. Once it is over, the line is gone.
pub fn during<T>(doing: &str, work: impl FnOnce() -> T) -> T {
    if !stderr().is_terminal() {
        return work();
    }
    let (start, (working, finished)) = (Instant::now(), channel::<()>());
    std::thread::scope(|scope| {
        scope.spawn(move || {
            let mut erase = "";
            while finished.recv_timeout(PATIENCE) == Err(RecvTimeoutError::Timeout) {
                let (doing, seconds) =
                    (doing.replace(char::is_control, " "), start.elapsed().as_secs());
                let _ = write!(stderr(), "{ERASE_LINE}{doing}... {seconds} s");
                erase = ERASE_LINE;
            }
            let _ = write!(stderr(), "{erase}");
        });
        // Dropping it wakes the other thread, even after a panic.
        let _working = working;
        work()
    })
}
