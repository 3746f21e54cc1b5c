//! The time of a run, which stands still while the program waits for its steps to be recorded.

use super::Event;

#[derive(Default)]
pub struct Clock {
    /// The kernel's nanoseconds and the processor's ticks at the first event.
    start: Option<[u64; 2]>,
    nanoseconds_per_tick: f64,
    /// Since the first event.
    pub microseconds: u64,
}

impl Clock {
    pub fn advance(&mut self, event: &Event) {
        let [nanoseconds, ticks] = *self.start.get_or_insert([event.nanoseconds, event.ticks]);
        let ticks = event.ticks.saturating_sub(ticks);
        if ticks > 0 {
            let elapsed = event.nanoseconds.saturating_sub(nanoseconds);
            self.nanoseconds_per_tick = elapsed as f64 / ticks as f64;
        }
        let running = self.nanoseconds(ticks.saturating_sub(event.stalled));
        self.microseconds = self.microseconds.max(running / 1000);
    }

    pub fn nanoseconds(&self, ticks: u64) -> u64 {
        (ticks as f64 * self.nanoseconds_per_tick) as u64
    }
}
