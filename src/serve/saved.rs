//! Watches files by looking at them, which survives every way that editors have of saving.

use std::time::{Duration, SystemTime};

/// An editor may move the old file away, or empty it, before it writes the new one.
const LONGEST_SAVE: Duration = Duration::from_millis(500);
pub const GLANCE: Duration = Duration::from_millis(15);

/// When a file or folder last changed, and its size. `None` if it is not there.
pub type Stamp = Option<(SystemTime, u64)>;

pub fn stamp(path: &str) -> Stamp {
    let found = std::fs::metadata(path).ok()?;
    Some((found.modified().ok()?, found.len()))
}

pub struct Saved {
    stamp: Stamp,
    pub text: String,
}

impl Saved {
    pub fn read(name: &str) -> Saved {
        let stamp = stamp(name);
        let text = String::from_utf8_lossy(&std::fs::read(name).unwrap_or_default())
            .trim_start_matches('\u{feff}')
            .to_owned();
        Saved { stamp, text }
    }

    /// Reads the file again once a save is over. Returns whether there was one.
    pub fn refresh(&mut self, name: &str) -> bool {
        if self.stamp == stamp(name) {
            return false;
        }
        for _ in 0..LONGEST_SAVE.div_duration_f32(GLANCE) as u32 {
            let before = stamp(name);
            std::thread::sleep(GLANCE);
            if before.is_some_and(|(_, size)| size > 0) && before == stamp(name) {
                break;
            }
        }
        *self = Saved::read(name);
        true
    }
}
