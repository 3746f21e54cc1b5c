//! Turns faults into panics: the faulting instruction is made to seem to have called a function
//! that panics.

use abi::{Check, NIL_GUARD};

use super::context::{Context, SignalInfo};
use super::signal::{SIGBUS, SIGFPE, SIGILL, SIGSEGV};
use super::start::module;
use crate::panic::{checks, crash, errors};
use crate::report;
use crate::scheduler::{local, preempt};
use crate::traceback::frame_in_assembly;

pub unsafe fn handle(signal: usize, info: &SignalInfo, context: &mut Context) {
    preempt::undo_diversion();
    // From here on `rip` is a return address: one past a byte of the instruction that faulted.
    let pc = context.rip;
    if context.is_frameless() {
        context.rip = *(context.rsp as *const usize);
        context.rsp += 8;
    } else {
        context.rip += 1;
    }
    context.rbp = frame_in_assembly(context.rip, context.rsp).unwrap_or(context.rbp);
    let traps = module().traps.as_slice();
    let goroutine = local::GOROUTINE.get();
    let goroutine =
        goroutine.filter(|it| it.stack.holds(context.rsp) || it.stack.is_guard(info.address));
    let fail = checks::fail as *const ();
    match (signal, goroutine) {
        (_, None) => {}
        (SIGFPE, _) => return call(context, fail, [Check::Divide as usize, 0, 0]),
        (SIGILL, _) => {
            if let Ok(index) = traps.binary_search_by_key(&pc, |trap| trap.pc as usize) {
                let [x, y] = traps[index].operands.map(|operand| context.read(operand));
                return call(context, fail, [traps[index].check as usize, x, y]);
            }
        }
        // Codes 1 and 2 are the ones that come with an address.
        (SIGSEGV, _) if info.code <= 2 && info.address < NIL_GUARD as usize => {
            crash::note_nil_fault(info.address, pc);
            return call(context, fail, [Check::Nil as usize, 0, 0]);
        }
        (SIGSEGV, Some(goroutine)) if goroutine.stack.is_guard(info.address) => {
            goroutine.stack.report_overflow();
            crash::fatal_at("stack overflow", context.rip, context.rbp);
        }
        (SIGSEGV | SIGBUS, Some(goroutine)) if goroutine.panics_on_fault.get() => {
            return call(context, errors::raise_fault as *const (), [info.address, 0, 0]);
        }
        _ => {}
    }
    report!("unexpected fault address {:#x}\n[signal {signal} pc={pc:#x}]\n", info.address);
    crash::fatal_at("fault", context.rip, context.rbp);
}

unsafe fn call(context: &mut Context, function: *const (), arguments: [usize; 3]) {
    // A traceback finds assembly's caller from the stack pointer, so that is recorded as it is, by a
    // frame of no function, before it is aligned.
    if frame_in_assembly(context.rip, context.rsp).is_some() {
        context.push(context.rip);
        context.push(context.rbp);
        (context.rbp, context.rip) = (context.rsp, 0);
    }
    context.rsp &= !15;
    context.push(context.rip);
    context.rip = function as usize;
    [context.rdi, context.rsi, context.rdx] = arguments;
}
