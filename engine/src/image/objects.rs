//! Code objects and stubs, as they lie in the running program.

use std::sync::Arc;

use backend::{Addresses, Site};
use ir::{FuncId, Program, SecondaryMap, Ty};
use rustc_hash::FxHashMap;

use super::conventions;
use super::memory::{Memory, at};
use crate::bytecode::{Cache, CodeObject, Constant, DeadLocals, Signature, Translation};
use crate::layout::{self, Code, LINK_WORDS, STUB_BYTES, STUB_CODE_OFFSET, Tier, Timer, cache_of};
use crate::table::Opcode::*;

const BREAKPOINT: u8 = 0xcc;

/// A function of the running program.
pub struct Loaded {
    pub code: CodeObject,
    pub signature: Signature,
    /// The addresses of its stub, its `Code` and its first instruction.
    pub stub: u32,
    pub address: u32,
    pub start: u32,
    pub timer: Option<u32>,
    /// Offsets in the bytecode, each with the line that tracebacks show from there on.
    pub lines: Vec<(u32, Site)>,
    pub dead: Vec<DeadLocals>,
}

impl Loaded {
    pub fn new(program: &Program, translation: Translation) -> Loaded {
        let (dead, code) = (translation.dead_locals(), translation.code);
        let site = |point: u32| Site::at(program, code.func, point);
        let mut lines = vec![(0, site(program.funcs[code.func].span.lo))];
        let (mut points, mut point) = (code.points.iter().peekable(), 0);
        for it in code.instructions() {
            while let Some(next) = points.next_if(|next| next.0 <= it.offset) {
                point = next.1;
            }
            let is_quiet =
                matches!(it.opcode, LOAD_FAST | STORE_FAST | LOAD_CONST | LOAD_SMALL_INT);
            if !is_quiet && lines.last().is_some_and(|last| last.1 != site(point)) {
                lines.push((it.start, site(point)));
            }
        }
        Loaded {
            signature: Signature::of(program, code.func),
            code,
            stub: 0,
            address: 0,
            start: 0,
            timer: None,
            lines,
            dead,
        }
    }

    /// The stack that a call takes below its arguments, with the word that its caller's top held.
    pub fn needed_bytes(&self) -> u64 {
        self.code.frame_words.saturating_add(u64::from(self.code.stack_size) + 2).saturating_mul(8)
    }

    pub fn tier(&self) -> u32 {
        at!(self.address, Code, tier)
    }

    /// The address of the record in the cache of the instruction at an offset.
    pub fn cache(&self, offset: u32) -> u32 {
        cache_of(self.start + offset)
    }
}

pub struct Writer<'a> {
    pub program: &'a Program,
    pub addresses: &'a Addresses,
    pub objects: SecondaryMap<FuncId, u32>,
    pub conventions: FxHashMap<Arc<Signature>, u32>,
    pub arena: &'a mut Memory,
    pub stubs: Memory,
    /// The machine's entry for native callers.
    pub enter: u32,
    pub threshold: u32,
}

impl Writer<'_> {
    fn convention(&mut self, signature: &Signature) -> u32 {
        self.conventions.get(signature).copied().unwrap_or_else(|| {
            let address = conventions::write(self.arena, signature);
            self.conventions.insert(Arc::new(signature.clone()), address);
            address
        })
    }

    fn word(&mut self, constant: &Constant) -> u64 {
        let (program, addresses) = (self.program, self.addresses);
        let address = |symbol| addresses.get(program, symbol).expect("every constant was linked");
        match *constant {
            Constant::Number(number) => number,
            Constant::Address(symbol) => address(symbol),
            Constant::Code(func) => self.objects[func].into(),
            Constant::Routine(symbol, takes, gives) => {
                address(symbol) | u64::from(takes) << 32 | u64::from(gives) << 40
            }
            Constant::Native(symbol, ref signature) => {
                address(symbol) | u64::from(self.convention(signature)) << 32
            }
            Constant::Convention(ref signature) => self.convention(signature).into(),
        }
    }

    pub fn write(&mut self, loaded: &Loaded) {
        let Loaded { code, signature, address, start, .. } = loaded;
        let (address, interpreter) = (*address, self.stub(loaded));
        loaded.timer.inspect(|&timer| self.gate(timer, interpreter));
        let convention = self.convention(signature);
        let loop_convention =
            self.convention(&Signature { arguments: vec![Ty::Ptr], ..signature.clone() });
        let own_words = code.frame_words as u32 - code.parameters - LINK_WORDS;
        for (field, value) in [
            (at!(address, Code, native), interpreter),
            (at!(address, Code, tier.countdown), self.threshold - 1),
            (at!(address, Code, interpreter), interpreter),
            (at!(address, Code, start), *start),
            (at!(address, Code, parameter_bytes), 8 * code.parameters),
            (at!(address, Code, frame_bytes), 8 * own_words),
            (at!(address, Code, needed_bytes), loaded.needed_bytes() as u32),
            (at!(address, Code, convention), convention),
            (at!(address, Code, loop_convention), loop_convention),
            (at!(address, Code, timer), loaded.timer.unwrap_or(0)),
        ] {
            self.arena.put_32(field, value);
        }
        for (index, constant) in (0..).zip(&code.constants) {
            let word = self.word(constant);
            self.arena.put_64(address + size_of::<Code>() as u32 + 8 * index, word);
        }
        self.arena.put(*start, &code.bytes);
        for (offset, cache) in &code.caches {
            let record = loaded.cache(*offset);
            match cache {
                Cache::Site(_, detail) => {
                    let detail = detail.as_ref().map_or(0, |detail| self.word(detail));
                    // A site must have specialized by the time that its function is compiled.
                    let warm_up =
                        (layout::Site::WARM_UP as u32).min(self.threshold.saturating_sub(2));
                    self.arena.put_32(at!(record, layout::Site, countdown), warm_up);
                    self.arena.put_32(at!(record, layout::Site, detail), detail as u32);
                    (0..4).for_each(|way| {
                        self.arena.put_64(
                            at!(record, layout::Site, entries) + 8 * way,
                            layout::Site::EMPTY,
                        )
                    });
                }
                Cache::Loop(_) => {
                    self.arena.put_32(at!(record, Tier, countdown), self.threshold - 1)
                }
                Cache::Path(_) => {}
            }
        }
    }

    fn gate(&mut self, timer: u32, interpreter: u32) {
        let stubs = &mut self.stubs;
        // dec dword [timer.countdown]; js interpreter; jmp [timer.target]
        let gate = stubs.add(&[0xff, 0x0c, 0x25]);
        stubs.add(&at!(timer, Timer, countdown).to_le_bytes());
        let distance = interpreter.wrapping_sub(stubs.add(&[0x0f, 0x88]) + 6);
        stubs.add(&distance.to_le_bytes());
        stubs.add(&[0xff, 0x24, 0x25]);
        stubs.add(&at!(timer, Timer, target).to_le_bytes());
        stubs.add(&vec![BREAKPOINT; (gate + STUB_BYTES - stubs.end()) as usize]);
        self.arena.put_32(at!(timer, Timer, gate), gate);
    }

    /// Returns the address of the part that enters the interpreter.
    fn stub(&mut self, loaded: &Loaded) -> u32 {
        let stubs = &mut self.stubs;
        // jmp [code.native]
        stubs.add(&[0xff, 0x24, 0x25]);
        stubs.add(&at!(loaded.address, Code, native).to_le_bytes());
        assert_eq!(stubs.add(&loaded.address.to_le_bytes()), loaded.stub + STUB_CODE_OFFSET);
        // It covers what the machine saves too, and so is stricter than the check that came before.
        let (needed, popped) =
            (loaded.needed_bytes() + 1024, conventions::popped_bytes(&loaded.signature));
        let (check, interpreter) = backend::stack_check(stubs.end().into(), needed, popped);
        stubs.add(&check);
        // mov r11d, code; jmp enter
        stubs.add(&[0x41, 0xbb]);
        stubs.add(&loaded.address.to_le_bytes());
        let distance = self.enter.wrapping_sub(stubs.add(&[0xe9]) + 5);
        stubs.add(&distance.to_le_bytes());
        stubs.add(&vec![BREAKPOINT; (loaded.stub + STUB_BYTES - stubs.end()) as usize]);
        interpreter as u32
    }
}
