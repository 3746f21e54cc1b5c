//! Interrupting a goroutine with a signal, so that a loop pays nothing to be preemptible.
//!
//! The collector reads saved registers conservatively, so nearly any instruction of compiled code
//! will do. The handler makes it seem to call [`suspend`]. Assembly and the runtime are never
//! interrupted: there the handler sets traps on the ways back, and whoever asked will ask again.

use core::arch::naked_asm;
use core::mem::offset_of;
use core::sync::atomic::Ordering::Relaxed;

use abi::Local;

use super::local::{DIVERTED, DIVERTED_SLOT, GOROUTINE, THREAD};
use super::{Processor, safe_point, stack};
use crate::os::context::Context;
use crate::os::cpu::HAS_AVX2;
use crate::os::signal::SIGURG;
use crate::os::start::module;
use crate::{memory, search, strings, sys};

pub fn interrupt(processor: &Processor) {
    sys::signal_thread(processor.holder.load(Relaxed), SIGURG);
}

pub unsafe fn on_signal(context: &mut Context) {
    let processor = THREAD.get().and_then(|thread| thread.processor.get());
    let (Some(processor), Some(goroutine)) = (processor, GOROUTINE.get()) else { return };
    // On the thread's own stack, the processor may be another's by now.
    if !goroutine.stack.holds(context.rsp)
        || processor.pins.get() != 0
        || !processor.wants_attention()
    {
        return;
    }
    if is_safe_point(context.rip) {
        // The second address is for tracebacks, which take it for one past a call.
        context.push(context.rip);
        context.push(context.rip + 1);
        context.rip = suspend as *const () as usize;
    } else {
        stack::poison_limit();
        let frames = goroutine.stack.in_use(context.rsp).into_iter().find(|it| !it.is_empty());
        frames.inspect(|frames| divert_return(context, frames));
    }
}

fn is_compiled(pc: usize) -> bool {
    let [text, assembly] = [module().text, module().assembly].map(|it| it.start..it.end);
    text.contains(&pc) && !assembly.contains(&pc)
}

unsafe fn is_safe_point(pc: usize) -> bool {
    let critical = module().critical.as_slice();
    let next = critical.partition_point(|span| span.end as usize <= pc);
    is_compiled(pc) && critical.get(next).is_none_or(|span| pc < span.start as usize)
}

/// A loop may spend nearly all its time in a routine that neither allocates nor waits, and so
/// passes no safe point. If the signal came in one of those, it will return to [`diverted`].
unsafe fn divert_return(context: &Context, frames: &core::ops::Range<usize>) {
    const CALL: u8 = 0xe8;
    let long_leaves = [
        memory::memmove as *const (),
        memory::memclr as *const (),
        memory::rt_memequal as *const (),
        memory::rt_index_byte as *const (),
        memory::rt_count_byte as *const (),
        search::rt_index_string as *const (),
        strings::rt_string_compare as *const (),
        strings::rt_count_runes as *const (),
        sys::raw_call as *const (),
    ];
    // Assembly may use the frame pointer for anything.
    let is_frame = |frame: &usize| (frames.start..frames.end - 8).contains(frame);
    let chain = core::iter::successors(Some(context.rbp).filter(is_frame), |&frame| {
        Some(*(frame as *const usize)).filter(is_frame)
    });
    let frameless = context.is_frameless().then_some(context.rsp);
    let mut slots = frameless.into_iter().chain(chain.take(4).map(|frame| frame + 8));
    let Some(slot) = slots.find(|&slot| is_compiled(*(slot as *const usize))) else { return };
    let pc = *(slot as *const usize);
    let callee = pc.wrapping_add_signed(memory::load::<i32>((pc - 4) as *const u8, 0) as isize);
    let is_leaf = *((pc - 5) as *const u8) == CALL && long_leaves.contains(&(callee as *const ()));
    if is_leaf && DIVERTED.get() == 0 {
        DIVERTED.set(pc);
        DIVERTED_SLOT.set(slot);
        *(slot as *mut usize) = diverted as *const () as usize;
    }
}

/// For a routine that faults, and so will not return.
pub unsafe fn undo_diversion() {
    if let pc @ 1.. = DIVERTED.get() {
        *(DIVERTED_SLOT.get() as *mut usize) = pc;
        DIVERTED.set(0);
    }
}

#[unsafe(naked)]
unsafe extern "C" fn diverted() {
    naked_asm!(
        "push qword ptr fs:[{pc}]; push qword ptr fs:[{pc}]; mov qword ptr fs:[{pc}], 0",
        "jmp {suspend}",
        pc = const DIVERTED.offset(),
        suspend = sym suspend,
    )
}

/// Saves all that compiled code may be using, on the stack, where the collector sees it. That
/// includes the mailbox, since the goroutine may go on with another processor.
#[unsafe(naked)]
unsafe extern "C" fn suspend() {
    naked_asm!(
        "push rbp; mov rbp, rsp; pushfq",
        ".irp r, rax,rcx,rdx,rsi,rdi,r8,r9,r10,r11; push \\r; .endr",
        ".irp n, 0,1,2,3,4; push qword ptr gs:[{mailbox} + 8 * \\n]; .endr",
        "mov rdi, rsp; sub rsp, 840; and rsp, -64; mov [rsp + 832], rdi",
        // The header of the area must be zero, and what is not saved must not look like a pointer.
        "mov rdi, rsp; mov ecx, 104; xor eax, eax; rep stosq",
        "cmp byte ptr [rip + {has_avx2}], 0; je 2f",
        "mov eax, 7; xor edx, edx; xsave [rsp]; vzeroupper",
        "call {safe_point}",
        "mov eax, 7; xor edx, edx; xrstor [rsp]; jmp 3f",
        "2: fxsave [rsp]; call {safe_point}; fxrstor [rsp]",
        "3: mov rsp, [rsp + 832]",
        ".irp n, 4,3,2,1,0; pop qword ptr gs:[{mailbox} + 8 * \\n]; .endr",
        ".irp r, r11,r10,r9,r8,rdi,rsi,rdx,rcx,rax; pop \\r; .endr",
        "popfq; pop rbp; lea rsp, [rsp + 8]; ret",
        mailbox = const offset_of!(Local, mailbox),
        has_avx2 = sym HAS_AVX2,
        safe_point = sym safe_point,
    )
}

const _: () = assert!(abi::MAILBOX_WORDS == 5, "`suspend` saves each word");
