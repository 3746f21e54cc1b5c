//! Random bytes for secrets, from the kernel's generator in the vDSO (Linux 6.11 and later).

use core::cell::Cell;
use core::ptr::null_mut;

use super::vdso;
use crate::scheduler::processor;
use crate::sys;

/// No goroutine is preempted in the runtime, so a long request is served in part.
const LONGEST: usize = 64 << 10;

type GetRandom = unsafe extern "C" fn(*mut u8, usize, u32, usize, usize) -> isize;

/// The generator, and its state. Each processor has its own.
#[derive(Clone, Copy)]
struct Generator {
    code: GetRandom,
    state: usize,
    size: usize,
}

/// Empty until it is first asked for.
#[derive(Default)]
pub struct Entropy(Cell<Option<Option<Generator>>>);

/// Returns how many bytes it wrote, which is none if the kernel must be asked.
pub unsafe extern "C" fn fill(data: *mut u8, len: usize) -> usize {
    let own = &processor().entropy.0;
    let generator = own.get().unwrap_or_else(|| open());
    own.set(Some(generator));
    generator
        .map_or(0, |it| (it.code)(data, len.min(LONGEST), 0, it.state, it.size).max(0) as usize)
}

#[cold]
unsafe fn open() -> Option<Generator> {
    let code = core::mem::transmute::<usize, GetRandom>(vdso::find(c"__vdso_getrandom")?);
    // Asked in this way, it tells the size of its state and how to map that.
    let mut needs = [0u32; 16];
    (code(null_mut(), 0, 0, needs.as_mut_ptr() as usize, usize::MAX) == 0).then_some(())?;
    let [size, protection, flags] = [0, 1, 2].map(|index| needs[index] as usize);
    let state = sys::call(sys::MMAP, [0, size, protection, flags, usize::MAX, 0]);
    Some(Generator { code, state: state.try_into().ok()?, size })
}
