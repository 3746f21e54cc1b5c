//! Scanning a goroutine's stack, without its dead words.
//!
//! A stale pointer to the first node of a queue would keep every later node. So for each call, the
//! compiler lists the regions of the frame that the code will not read again by itself. Those are
//! skipped, unless a word that is scanned points into them. All else is read conservatively.

use alloc::vec::Vec;
use core::ops::Range;

use abi::CallSite;

use super::Marker;
use crate::os::start::module;
use crate::panic::defer;
use crate::scheduler::Goroutine;
use crate::scheduler::switch::FRAME_OFFSET;

/// The rest of a stack with more dead regions than this is read whole.
const MOST_REGIONS: usize = 1 << 16;

struct Dead {
    start: usize,
    end: usize,
    is_padding: bool,
}

struct Scanner {
    /// By address. One that is found to be in use is emptied.
    dead: Vec<Dead>,
    pending: Vec<Range<usize>>,
    /// Recent searches of the table. Goroutines mostly wait in the same few places.
    recent: [(usize, &'static [CallSite]); 64],
}

/// The goroutines are suspended.
pub fn mark(marker: &mut Marker, goroutines: &[&Goroutine], trims: bool) {
    let mut scanner = Scanner { dead: Vec::new(), pending: Vec::new(), recent: [(0, &[]); _] };
    for goroutine in goroutines {
        marker.mark(goroutine.entry.get() as usize);
        marker.mark(goroutine.scratch.get());
        if let Some(bubble) =
            goroutine.bubble.get().filter(|it| core::ptr::eq(it.keeper, *goroutine))
        {
            bubble.alarms.mark(marker);
        }
        if let pointer @ 1.. = goroutine.stack_pointer.get() {
            // SAFETY: its frames are in place, and the linker wrote the tables.
            unsafe { scanner.scan(marker, goroutine, pointer) };
            goroutine.stack.trim(pointer, trims);
        }
    }
}

impl Scanner {
    unsafe fn scan(&mut self, marker: &mut Marker, goroutine: &Goroutine, pointer: usize) {
        let segments = goroutine.stack.in_use(pointer);
        self.list_dead(&segments, pointer + FRAME_OFFSET);
        for segment in &segments {
            let mut start = segment.start;
            for dead in self.dead.iter().filter(|dead| segment.contains(&dead.start)) {
                self.pending.push(start..dead.start);
                start = dead.end;
            }
            self.pending.push(start..segment.end);
        }
        // A panic finds the records of deferred calls through the goroutine.
        // The marker does not follow a pointer from the heap into a stack, so that is done here.
        let mut record = goroutine.defers.get();
        while segments.iter().any(|segment| segment.contains(&(record as usize))) {
            self.revive(record as usize);
            defer::overflowed(&*record).for_each(|closure| self.revive(closure as usize));
            record = (*record).previous;
        }
        while let Some(words) = self.pending.pop() {
            marker.root_bytes += words.len();
            for word in words.step_by(8).map(|address| *(address as *const usize)) {
                if segments.iter().any(|segment| segment.contains(&word)) {
                    // The runtime's own code may hold only the end of what it reads.
                    self.revive(word - 1);
                    self.revive(word);
                } else {
                    marker.mark(word);
                }
            }
        }
    }

    unsafe fn list_dead(&mut self, segments: &[Range<usize>; 2], mut frame: usize) {
        self.dead.clear();
        let regions = module().regions.as_slice();
        while self.dead.len() < MOST_REGIONS {
            let [caller, pc] = *(frame as *const [usize; 2]);
            // Assembly may use the frame pointer for anything.
            if (module().assembly.start..=module().assembly.end).contains(&pc)
                || caller <= frame
                || !segments.iter().any(|it| it.contains(&caller) && caller + 16 <= it.end)
            {
                return;
            }
            for site in self.sites_at(pc) {
                let mut bits = site.dead;
                while bits != 0 {
                    let region = &regions[(site.first_region + bits.trailing_zeros()) as usize];
                    // What a caller pushed lies above the frame pointer.
                    let start = caller.wrapping_sub(region.depth as i32 as usize);
                    let end = start + region.size as usize;
                    self.dead.push(Dead { start, end, is_padding: region.is_padding != 0 });
                    bits &= bits - 1;
                }
            }
            frame = caller;
        }
    }

    unsafe fn sites_at(&mut self, pc: usize) -> &'static [CallSite] {
        let recent = &mut self.recent[pc % 64];
        if recent.0 != pc {
            let sites = module().call_sites.as_slice();
            let rest = &sites[sites.partition_point(|site| (site.pc as usize) < pc)..];
            *recent = (pc, &rest[..rest.iter().take_while(|site| site.pc as usize == pc).count()]);
        }
        recent.1
    }

    fn revive(&mut self, address: usize) {
        let after = self.dead.partition_point(|dead| dead.start <= address);
        if let Some(dead) = self.dead[..after].last_mut().filter(|dead| address < dead.end)
            && !dead.is_padding
        {
            self.pending.push(dead.start..dead.end);
            dead.end = dead.start;
        }
    }
}
