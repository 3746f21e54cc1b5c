//! Decides which functions check that their stack has room, and makes those checks.
//!
//! Below a stack's limit lies a reserve, so a chain of calls needs a check only once in
//! [`abi::UNCHECKED_STACK`] bytes. Most functions need none: only those that close a cycle of calls,
//! that call what is not known here, or whose callees could use the reserve up. That is known only
//! of the whole program, so the check is not part of a function's code, but goes just before it.

use std::mem::offset_of;

use ir::{FuncId, Program, Routine, SecondaryMap};
use runtime::abi;

use crate::symbol::Symbol;
use crate::{Code, Compiled};

/// A frame up to this size is left to the reserve, which makes the check one instruction shorter.
const SMALL_FRAME: u64 = 512;

/// How many bytes each function checks for, if it checks.
pub type Checks = SecondaryMap<FuncId, Option<u64>>;

fn routines<'a>(program: &'a Program, function: &'a Compiled) -> impl Iterator<Item = Routine> {
    function.assembly.relocations.iter().filter_map(|relocation| match relocation.symbol {
        Symbol::Runtime(name) => Routine::from_name(name),
        Symbol::Func(id) => program.funcs[id].linkage.routine(),
        _ => None,
    })
}

/// A program that starts no goroutine of its own has a guard page instead, and pays nothing.
pub fn plan(program: &Program, code: &Code) -> Option<Checks> {
    let needs_checks = |routine| {
        matches!(
            routine,
            Routine::Go
                | Routine::Spawn
                | Routine::RunBubble
                | Routine::SetMaxStack
                | Routine::TimerPrepare
                | Routine::ExpectCallbacks
        )
    };
    code.functions
        .iter()
        .flat_map(|function| routines(program, function))
        .any(needs_checks)
        .then_some(())?;
    let mut compiled: SecondaryMap<FuncId, Option<&Compiled>> = SecondaryMap::new();
    code.functions.iter().for_each(|function| compiled[function.id] = Some(function));
    let compiled = &compiled;
    let callees = |function: &Compiled| -> Vec<&Compiled> {
        let callee = |it: &crate::finish::Relocation| {
            if let Symbol::Func(id) = it.symbol { compiled[id] } else { None }
        };
        function.assembly.relocations.iter().filter_map(callee).collect()
    };
    // A depth-first search. The depth of a function is what a call of it may use before a check.
    let (mut checks, mut depths) = (Checks::new(), SecondaryMap::<FuncId, Option<u64>>::new());
    let mut closes_cycle = SecondaryMap::<FuncId, bool>::new();
    let mut is_seen = SecondaryMap::<FuncId, bool>::new();
    let mut pending: Vec<(&Compiled, bool)> = code.functions.iter().map(|it| (it, false)).collect();
    while let Some((function, is_finished)) = pending.pop() {
        let id = function.id;
        if is_finished {
            let deepest =
                callees(function).iter().filter_map(|callee| depths[callee.id]).max().unwrap_or(0);
            let (frame, reserve) = (function.assembly.frame, abi::UNCHECKED_STACK as u64);
            let own = u64::from(frame.size + frame.argument_bytes) + 16;
            // These routines call Go code in turn.
            let calls_back = routines(program, function)
                .any(|it| matches!(it, Routine::DeferEnter | Routine::Call));
            // Assembly cannot be preempted, so a loop around it must be stopped by a check.
            let is_assembled =
                |function: &Compiled| program.funcs[function.id].assembled().is_some();
            let calls_assembly = callees(function).into_iter().any(is_assembled);
            let is_unbounded =
                closes_cycle[id] || frame.calls_indirectly || calls_back || calls_assembly;
            checks[id] = (!is_assembled(function) && (is_unbounded || own + deepest > reserve))
                .then_some(own + deepest.saturating_sub(reserve));
            depths[id] = Some(if checks[id].is_some() { 0 } else { own + deepest });
        } else if !std::mem::replace(&mut is_seen[id], true) {
            pending.push((function, true));
            for callee in callees(function) {
                closes_cycle[callee.id] |= is_seen[callee.id] && depths[callee.id].is_none();
                pending.push((callee, false));
            }
        }
    }
    Some(checks)
}

/// The code that goes before a function.
pub struct Check {
    pub bytes: Vec<u8>,
    /// Where the function is entered. The call of the runtime ends there, so that it can come back.
    pub entry: u64,
}

impl Check {
    pub fn new(needed: u64, argument_bytes: u32) -> Check {
        const GS: u8 = 0x65;
        let limit = (offset_of!(abi::Local, stack_limit) as u32).to_le_bytes();
        // mov eax, argument_bytes; call rt_more_stack
        let mut bytes = [&[0xb8][..], &argument_bytes.to_le_bytes(), &[0xe8, 0, 0, 0, 0]].concat();
        let entry = bytes.len() as u64;
        if needed <= SMALL_FRAME {
            // cmp rsp, gs:[limit]
            bytes.extend([GS, 0x48, 0x3b, 0x24, 0x25]);
        } else {
            // lea rax, [rsp - needed]; cmp rax, gs:[limit]
            bytes.extend(
                [0x48, 0x8d, 0x84, 0x24].into_iter().chain((-(needed as i32)).to_le_bytes()),
            );
            bytes.extend([GS, 0x48, 0x3b, 0x04, 0x25]);
        }
        // jbe, back to the start
        bytes.extend(limit);
        bytes.extend([0x76, (bytes.len() as u8 + 2).wrapping_neg()]);
        Check { bytes, entry }
    }
}
