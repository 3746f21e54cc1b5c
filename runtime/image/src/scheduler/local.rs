//! The words that only their own thread uses. They lie just below the base of the `fs` segment.
//!
//! That is where ELF puts an executable's thread-local variables. So the same instructions reach
//! them whether the segment is ours or libc's, which gives each new thread zeros there.

use core::arch::asm;
use core::marker::PhantomData;

use super::Goroutine;
use super::thread::Thread;

/// The word at this offset from the segment's base.
pub struct Word<T, const OFFSET: isize>(PhantomData<T>);

pub const THREAD: Word<Option<&'static Thread>, -8> = Word(PhantomData);
pub const GOROUTINE: Word<Option<&'static Goroutine>, -16> = Word(PhantomData);
/// Where the free part of the thread's own stack ends.
pub const SYSTEM_STACK: Word<usize, -24> = Word(PhantomData);
/// A return address that [`super::preempt`] has replaced, and where it was.
pub const DIVERTED: Word<usize, -32> = Word(PhantomData);
pub const DIVERTED_SLOT: Word<usize, -40> = Word(PhantomData);

impl<T: Copy, const OFFSET: isize> Word<T, OFFSET> {
    pub const fn offset(self) -> isize {
        const { assert!(size_of::<T>() == 8 && -OFFSET <= abi::THREAD_LOCAL_SIZE as isize) };
        OFFSET
    }

    #[inline(always)]
    pub fn get(self) -> T {
        let word: usize;
        // SAFETY: the word holds zero, which is a valid `T`, or what `set` stored.
        unsafe {
            asm!("mov {}, fs:[{}]", out(reg) word, const OFFSET,
                options(nostack, preserves_flags, readonly));
            core::mem::transmute_copy(&word)
        }
    }

    #[inline(always)]
    pub fn set(self, value: T) {
        // SAFETY: the word is this thread's own.
        unsafe {
            let word: usize = core::mem::transmute_copy(&value);
            asm!("mov fs:[{}], {}", const OFFSET, in(reg) word, options(nostack, preserves_flags));
        }
    }
}
