//! The two ways between an interpreter's frame and compiled code.
//!
//! Out: a block stores what the frame would hold, calls the machine to run the rest of the function,
//! and returns its results. If the function was copied into a caller, the block then does the same
//! for the caller, from just after the call. So the frames are rebuilt one by one, innermost first.
//!
//! In: a running loop's code takes the address of the locals, and loads the values that are live.

use ir::{
    Basic, BinOp, Block, Cfg, Dominators, Function, InlineSite, IntTy, Op, Place, Position, Ty,
    Value, Values,
};
use passes::analysis::address;
use rustc_hash::FxHashMap;

use super::speculate::Speculator;
use super::{Bet, Guard};
use crate::bytecode::{Constant, Home, Point, Source};
use crate::image::memory::at;
use crate::layout::Resumption;

/// A larger frame takes more code to rebuild than a bet can save.
const MOST_WORDS: usize = 200;

impl Speculator<'_, '_> {
    /// Each frame from the top down, with the point at which it would go on.
    fn points(&self, point: Point) -> Vec<(usize, Point)> {
        let after_calls =
            self.frames.iter().rev().filter_map(|frame| Some(Point::AfterCall(frame.call?.0)));
        (0..self.frames.len()).rev().zip(std::iter::once(point).chain(after_calls)).collect()
    }

    /// What goes into a rebuilt frame escapes. So unless `at_any_cost`, there is no exit that would
    /// force a variable of this function out of registers, or onto the heap.
    pub fn can_exit(&self, point: Point, at_any_cost: bool) -> bool {
        self.points(point).into_iter().all(|(frame, point)| {
            let frame = &self.frames[frame];
            let is_own = |source: &Source| {
                matches!(*source, Source::Value(value, _) if frame.func.ty(value) == Ty::Ptr && matches!(
                    frame.func.op(address::base(frame.func, value)),
                    Op::Slot { .. } | Op::New(_) | Op::Closure { .. } | Op::Box(_)
                ))
            };
            frame.translation.state(point).is_some_and(|state| {
                state.words.len() <= MOST_WORDS && (at_any_cost || !state.words.iter().any(|it| is_own(&it.1)))
            })
        })
    }

    fn number(&mut self, number: u64) -> Value {
        self.out.emit(Op::Const(number), Ty::UINT, &[])
    }

    fn past(&mut self, base: Value, bytes: i64) -> Value {
        let bytes = self.out.int(Ty::INT, bytes.into());
        self.out.emit(Op::Offset, Ty::Ptr, &[base, bytes])
    }

    fn number_of(&self, constant: &Constant) -> u64 {
        match *constant {
            Constant::Number(number) => number,
            // A constant that the bytecode never loads was not linked, and nothing reads it.
            Constant::Address(symbol) => {
                self.host.image.addresses.get(self.program, symbol).unwrap_or(0)
            }
            _ => unreachable!("{constant:?} is never on the stack"),
        }
    }

    /// One word of a value, with all its 64 bits, plus an offset.
    fn word_of(&mut self, mut value: Value, mut index: usize, offset: u32) -> Value {
        let types = &self.program.types;
        while self.out.ty(value).is_composite() {
            for (part, (_, ty)) in (0..).zip(types.parts(self.out.ty(value))) {
                let Some(rest) = index.checked_sub(types.scalars(ty).len()) else {
                    value = self.out.extract(types, value, part);
                    break;
                };
                index = rest;
            }
        }
        if self.out.ty(value) == Ty::F32 {
            value = self.out.emit(Op::Bitcast, Ty::Int(IntTy::U32), &[value]);
        }
        match self.out.ty(value) {
            Ty::Ptr => self.past(value, offset.into()),
            Ty::F64 if offset == 0 => value,
            ty => {
                let word = self.out.emit(
                    if ty == Ty::F64 { Op::Bitcast } else { Op::Convert },
                    Ty::UINT,
                    &[value],
                );
                let offset = self.number(offset.into());
                self.out.binary(BinOp::Add, word, offset)
            }
        }
    }

    /// A value of type `ty` from the scalars that `scalar` makes, in their order.
    fn assemble(&mut self, ty: Ty, scalar: &mut impl FnMut(&mut Self, Ty) -> Value) -> Value {
        if !ty.is_composite() {
            return scalar(self, ty);
        }
        let parts = Values::from_iter(
            self.program.types.parts(ty).into_iter().map(|(_, ty)| self.assemble(ty, scalar)),
        );
        self.out.emit(Op::Pack, ty, &parts)
    }

    /// Ends the cursor's block. `subject` gives the position, and `seen` is the word that was tested.
    pub fn exit(&mut self, point: Point, subject: Value, bet: Bet, seen: Option<Value>) -> bool {
        let (image, top) = (&self.host.image, self.top());
        self.out.mark_cold(self.out.current_block());
        let buffer = self.buffer();
        let callers = Vec::from_iter(self.frames[..top].iter().rev().map(|frame| frame.id));
        let (func, source_point) =
            (self.frames[top].id, self.frames[top].func.position(subject).point);
        let discards = bet != Bet::LoopEnd;
        let (tests, exits, unit) = (Vec::new(), Vec::new(), self.unit);
        self.guards.push(Guard { func, point, source_point, bet, callers, unit, tests, exits });
        let (number, mut results) =
            ((self.host.jit.guards.len() + self.guards.len()) as u64, Values::new());
        for (frame, point) in self.points(point) {
            let (func, loaded) =
                (self.frames[frame].func, image.loaded(self.frames[frame].id).expect("it has run"));
            self.locate(frame, if let Point::AfterCall(call) = point { call } else { subject });
            if let Point::AfterCall(call) = point
                && let Some(result) = self.join_results(func.ty(call), &results)
            {
                self.write(frame, call, result);
            }
            let state =
                self.frames[frame].translation.state(point).expect("`can_exit` has said so");
            let tier = if discards && frame == top { self.unit.tier } else { 0 };
            let mut words = Vec::new();
            for (field, number) in [
                (at!(0, Resumption, code), loaded.address.into()),
                (at!(0, Resumption, instruction), (loaded.start + state.offset).into()),
                (at!(0, Resumption, stack_depth), state.stack_depth.into()),
                (at!(0, Resumption, pairs), state.words.len() as u64),
                (at!(0, Resumption, guard), number),
                (at!(0, Resumption, tier), tier.into()),
                (at!(0, Resumption, serial), self.unit.serial.into()),
                (
                    at!(0, Resumption, owner),
                    image.loaded(self.unit.func).expect("it has run").address.into(),
                ),
            ] {
                words.push((field, self.number(number)));
            }
            words.push((at!(0, Resumption, seen), seen.unwrap_or_else(|| self.number(0))));
            for (place, (slot, source, offset)) in
                (size_of::<Resumption>() as u32..).step_by(16).zip(&state.words)
            {
                let word = match source {
                    Source::Constant(constant) => {
                        self.number(self.number_of(constant).wrapping_add((*offset).into()))
                    }
                    &Source::Value(value, index) => {
                        let value = self.read(frame, value);
                        self.word_of(value, index as usize, *offset)
                    }
                };
                words.extend([(place, self.number(*slot)), (place + 8, word)]);
            }
            let size = words.len().max(loaded.signature.results.len()) as u32;
            self.buffer = self.buffer.map(|(buffer, most)| (buffer, most.max(size)));
            self.more_stack = self.more_stack.max(loaded.needed_bytes());
            for (place, word) in words {
                let address = self.past(buffer, place.into());
                self.out.effect(Op::Store, &[address, word]);
            }
            // By this position, tracebacks know that the interpreter has taken this frame's place.
            let inlined = Some(InlineSite { callee: image.resume, call: self.out.pos });
            let position = Position { inlined, ..self.out.positions().get(self.out.pos) };
            self.out.pos = self.out.add_position(position);
            let call = self.out.effect(Op::Call(image.resume), &[buffer]);
            self.guards.last_mut().expect("it was just added").exits.push(call);
            let mut places = (0..).step_by(8);
            let mut load = |this: &mut Self, ty| {
                let address = this.past(buffer, places.next().expect("it has no end"));
                this.out.emit(Op::Load, ty, &[address])
            };
            results =
                func.signature.results.iter().map(|&ty| self.assemble(ty, &mut load)).collect();
        }
        self.out.effect(Op::Return, &results);
        true
    }

    /// All exits share one, whose size is known only in the end.
    fn buffer(&mut self) -> Value {
        let out = &mut self.out;
        let stand_in = || {
            let place = std::mem::replace(&mut out.place, Place::End(Function::ENTRY));
            out.place = out.top_of(Function::ENTRY);
            let value = out.emit(Op::Opaque, Ty::Ptr, &[]);
            out.place = place;
            (value, 0)
        };
        self.buffer.get_or_insert_with(stand_in).0
    }

    pub fn finish_buffer(&mut self) {
        if let Some((stand_in, count)) = self.buffer {
            self.out.go_to(stand_in);
            let slot = self.out.emit(
                Op::Slot { ty: Basic::Uintptr.id(), count, zeroed: false },
                Ty::Ptr,
                &[],
            );
            self.out.replace(stand_in, slot);
        }
    }

    /// Defines what the blocks before a loop have, and returns the arguments of its header.
    pub fn enter_loop(&mut self, header: Block, locals: Value) -> Values {
        let (func, translation) = (self.frames[0].func, self.frames[0].translation.clone());
        let homes = translation.homes(header).expect("a loop's header has code");
        let cfg = Cfg::new(func);
        let (dominators, uses) = (Dominators::new(func, &cfg), ir::Uses::new(func, &cfg));
        let mut before = Vec::from_iter(std::iter::successors(dominators.parent(header), |&it| {
            dominators.parent(it)
        }));
        before.reverse();
        self.locate(0, func.terminator(header));
        let mut made = FxHashMap::default();
        for (block, value) in
            before.iter().flat_map(|&block| func.values(block).map(move |value| (block, value)))
        {
            // An exit may need a word through a value that is itself not used again.
            let is_live = homes(value).iter().any(|word| matches!(word.0, Home::Local(_)));
            let is_used = uses.of(value).iter().any(|used| used.block(func) != block);
            if !func.op(value).is_constant() && (is_live || is_used) {
                let copy = self.recover(value, locals, &homes, &mut made);
                self.write(0, value, copy);
            }
        }
        let args = func
            .params(header)
            .iter()
            .map(|&it| self.recover(it, locals, &homes, &mut made))
            .collect();
        // The interpreter's frame stays beneath this one, and must keep nothing alive.
        for slots in translation.spent_slots() {
            let lowest = self.past(locals, -8 * i64::from(slots.end - 1));
            let bytes = self.out.int(Ty::INT, 8 * slots.len() as i128);
            self.out.effect(Op::Call(self.host.image.clear), &[lowest, bytes]);
        }
        args
    }

    /// A value, from the interpreter's frame. What only regroups others is done again, so that the
    /// passes still know that a length is constant, or is that of some slice.
    fn recover(
        &mut self,
        value: Value,
        locals: Value,
        homes: &impl Fn(Value) -> Vec<(Home, u32)>,
        made: &mut FxHashMap<Value, Value>,
    ) -> Value {
        let func = self.frames[0].func;
        let (op, ty) = (func.op(value), func.ty(value));
        if let Some(&copy) = made.get(&value) {
            return copy;
        }
        let is_static = matches!(op, Op::Closure { .. }) && func.args(value).len() == 0;
        let words = homes(value);
        // Lowering may have dropped a part that nothing reads, and with it its words.
        let regroups = matches!(op, Op::Pack | Op::Extract(_) | Op::FieldAddr { .. });
        let copy = if op.is_constant() || is_static || regroups {
            let args = Values::from_iter(
                func.args(value).map(|arg| self.recover(arg, locals, homes, made)),
            );
            self.out.emit(op, ty, &args)
        } else {
            let is_live = words.iter().any(|word| !matches!(word.0, Home::Dead));
            let mut words = words.into_iter();
            let copy = self.assemble(ty, &mut |this, ty| {
                this.load_word(ty, locals, words.next().unwrap_or((Home::Dead, 0)))
            });
            match (ty, func.op(address::base(func, value))) {
                // Alias analysis counts on seeing which variable an address is in.
                (Ty::Ptr, variable @ Op::Global(_)) if is_live => {
                    let base = self.out.emit(variable, Ty::Ptr, &[]);
                    let [start, here] =
                        [base, copy].map(|it| self.out.emit(Op::Convert, Ty::UINT, &[it]));
                    let bytes = self.out.binary(BinOp::Sub, here, start);
                    self.out.emit(Op::Offset, Ty::Ptr, &[base, bytes])
                }
                // The prover knows that the length of a whole slice is not negative.
                (Ty::Slice | Ty::Str, _) if is_live => self.out.emit(Op::Opaque, ty, &[copy]),
                _ => copy,
            }
        };
        made.insert(value, copy);
        copy
    }

    /// A dead word is loaded too, from anywhere, since the passes would reason from a zero.
    fn load_word(&mut self, ty: Ty, locals: Value, (home, offset): (Home, u32)) -> Value {
        let word = match home {
            Home::Constant(Constant::Number(bits)) if ty != Ty::Ptr => {
                let bits = bits.wrapping_add(offset.into());
                return self.out.emit(
                    Op::Const(ty.as_int().map_or(bits, |it| ir::Int::from_bits(it, bits).bits())),
                    ty,
                    &[],
                );
            }
            Home::Constant(constant) => {
                let number = self.number(self.number_of(&constant).wrapping_add(offset.into()));
                let hidden = self.out.emit(Op::Opaque, Ty::UINT, &[number]);
                return self.out.emit(Op::Convert, ty, &[hidden]);
            }
            Home::Dead => return self.out.emit(Op::Load, ty, &[locals]),
            Home::Local(slot) => {
                let address = self.past(locals, -8 * i64::from(slot));
                self.out.emit(Op::Load, ty, &[address])
            }
        };
        match (ty, offset) {
            (_, 0) => word,
            (Ty::Ptr, _) => self.past(word, offset.into()),
            _ => {
                let offset = self.out.int(ty, offset.into());
                self.out.binary(BinOp::Add, word, offset)
            }
        }
    }
}
