//! What the register allocator did: which values it left on the stack, and what stood in their way.
//!
//! The allocator gives no reasons, so a cause is read off its result.

use std::collections::{BTreeMap, BTreeSet};

use ir::{EntityRef, MachineOp, Op, Ty, Value};

use crate::data::split_origin;
use crate::history::{History, counted};
use crate::{Bank, Life};

/// With this many values in one bank, the rest of it goes to constants and scratch.
const CROWDED: usize = 11;

pub struct Spill {
    pub value: Value,
    pub part: u32,
    /// Completes "it waits on the stack, ...".
    pub cause: String,
}

/// The registers and stack slots in use, in the order in which to show them.
pub fn homes(lives: &[Life]) -> Vec<&str> {
    let homes: BTreeSet<_> = lives.iter().map(|it| (it.bank, it.home.len(), &*it.home)).collect();
    homes.into_iter().map(|(.., home)| home).collect()
}

pub fn spills(history: &History<'_>) -> Vec<Spill> {
    let (func, lives) = (history.latest, &history.compiled.lives);
    let mut waits = BTreeMap::<(Value, u32), Vec<&Life>>::new();
    for life in lives.iter().filter(|life| life.bank == Bank::Stack) {
        waits.entry((life.value, life.part)).or_default().push(life);
    }
    let calls = calls(history);
    let crowds = [Bank::Integer, Bank::Vector].map(|bank| crowd(history, bank));
    let spill = |((value, part), waits): ((Value, u32), Vec<&Life>)| {
        let words = history.program.types.scalars(func.ty(value));
        let ty = words.get(part as usize).map_or(func.ty(value), |&(_, ty)| ty);
        let is_integer = !matches!(ty, Ty::Float(_) | Ty::Vector(..));
        let rows = || waits.iter().flat_map(|life| life.rows.clone());
        let call = waits.iter().find_map(|it| calls.range(it.rows.start..it.rows.end - 1).next());
        let crowd =
            rows().map(|row| crowds[usize::from(!is_integer)][row as usize]).max().unwrap_or(0);
        let bank = if is_integer { "integer" } else { "vector" };
        let cause = match call {
            Some((_, call)) if is_integer => {
                format!("to outlast {call}, which may overwrite most integer registers")
            }
            Some((_, call)) => {
                format!("to outlast {call}, which may overwrite every vector register")
            }
            None if crowd >= CROWDED => {
                format!("while {crowd} other values fill the {bank} registers")
            }
            None => format!(
                "though it outlasts no call there, and the {bank} registers hold at most {}: the allocator split its life, and did not bring this part back",
                counted(crowd, "named value")
            ),
        };
        Spill { value, part, cause }
    };
    waits.into_iter().map(spill).collect()
}

/// The calls that do not keep all registers, by their rows.
fn calls(history: &History<'_>) -> BTreeMap<u32, String> {
    let call = |(row, line): (u32, &str)| {
        let (text, value) = split_origin(line);
        let value = Value::new(usize::try_from(value).ok().filter(|_| text.contains("  call "))?);
        let place = history.line(history.latest.pos(value));
        let name = place.map_or("a call".into(), |line| format!("the call on line {line}"));
        let is_cold = matches!(history.latest.op(value), Op::Machine(MachineOp::CallRuntime(it)) if it.is_cold());
        (!is_cold).then_some((row, name))
    };
    (0..).zip(history.compiled.finishing.lines()).filter_map(call).collect()
}

/// For each row, how many registers of a bank hold a value.
fn crowd(history: &History<'_>, bank: Bank) -> Vec<usize> {
    let mut counts = vec![0; history.compiled.finishing.lines().count()];
    let lives = history.compiled.lives.iter().filter(|life| life.bank == bank);
    lives.flat_map(|life| life.rows.clone()).for_each(|row| counts[row as usize] += 1);
    counts
}

pub fn summary(history: &History<'_>) -> (String, String) {
    let lives = &history.compiled.lives;
    let distinct = |wanted: &dyn Fn(&&Life) -> bool| {
        lives.iter().filter(wanted).map(|it| (it.value, it.part)).collect::<BTreeSet<_>>().len()
    };
    let (values, spilled) = (distinct(&|_| true), distinct(&|it| it.bank == Bank::Stack));
    let registers: BTreeSet<_> =
        lives.iter().filter(|it| it.bank != Bank::Stack).map(|it| &it.home).collect();
    let (badge, rest) = match spilled {
        0 => (String::new(), "None is spilled.".into()),
        1 => ("!1".into(), "One is spilled to the stack.".into()),
        _ => (format!("!{spilled}"), format!("{spilled} are spilled to the stack.")),
    };
    let (values, registers) = (counted(values, "value"), counted(registers.len(), "register"));
    (badge, format!("Your function has {values} in {registers}. {rest}"))
}
