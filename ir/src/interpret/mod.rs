//! Runs Go-level IR: for the `run:` lines of file tests, and for calls made at compile time.
//!
//! It leaves maps, deferred calls and the runtime alone, and stops where it meets them.

mod memory;
mod step;

use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use crate::{Check, EdgeId, EntityRef, FuncId, Function, Op, Program, Ty};
pub use memory::Memory;

const MAX_CALL_DEPTH: u32 = 200;

/// A value: the bits of each of its scalars or lanes, in order.
pub type Words = SmallVec<[u64; 3]>;

/// Why a call did not return.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Stop {
    Check(Check, Words),
    Panic,
    /// The function did what its checks should have prevented, so a pass was wrong.
    Undefined(&'static str),
    Unsupported(Op),
    OutOfFuel,
}

pub struct Interpreter<'a> {
    program: &'a Program,
    bodies: &'a dyn Fn(FuncId) -> Option<&'a Function>,
    pub memory: Memory,
    /// How many more instructions may run.
    pub fuel: u64,
    /// Whether package-level variables have their first values, and hidden values may be seen.
    /// At compile time neither holds.
    pub at_run_time: bool,
    /// The address that each constant was given.
    addresses: FxHashMap<Op, u64>,
    constants: FxHashMap<u64, Op>,
    depth: u32,
}

impl<'a> Interpreter<'a> {
    /// `bodies` gives the code to run for each function that may be called.
    pub fn new(
        program: &'a Program,
        bodies: &'a dyn Fn(FuncId) -> Option<&'a Function>,
        fuel: u64,
    ) -> Interpreter<'a> {
        Interpreter {
            program,
            bodies,
            memory: Memory::default(),
            fuel,
            at_run_time: false,
            addresses: FxHashMap::default(),
            constants: FxHashMap::default(),
            depth: 0,
        }
    }

    /// Returns the scalars of all the results.
    pub fn call(&mut self, id: FuncId, args: Vec<Words>) -> Result<Words, Stop> {
        let func = (self.bodies)(id).filter(|func| func.has_body());
        let func = func.ok_or(Stop::Unsupported(Op::Call(id)))?;
        if self.depth == MAX_CALL_DEPTH {
            return Err(Stop::OutOfFuel);
        }
        self.depth += 1;
        let results = self.run(func, args);
        self.depth -= 1;
        results
    }

    fn run(&mut self, func: &Function, mut passed: Vec<Words>) -> Result<Words, Stop> {
        let mut values = vec![Words::new(); func.value_ids()];
        let (mut block, mut slots) = (Function::ENTRY, FxHashMap::default());
        self.spend(func.value_ids() as u64 / 16)?;
        loop {
            for (param, arg) in func.params(block).iter().zip(passed.drain(..)) {
                values[param.index()] = arg;
            }
            let mut index = 0;
            for inst in func.insts(block) {
                self.spend(1)?;
                let args: SmallVec<[&Words; 3]> =
                    func.args(inst).map(|arg| &values[arg.index()]).collect();
                match func.op(inst) {
                    Op::Jump => {}
                    Op::Branch => index = u32::from(args[0][0] == 0),
                    Op::Switch => index = args[0][0].min(func.edges(block).len() as u64 - 1) as u32,
                    Op::Return => {
                        slots.into_values().for_each(|slot| self.memory.release(slot));
                        return Ok(args.into_iter().flatten().copied().collect());
                    }
                    Op::Panic => return Err(Stop::Panic),
                    Op::Unreachable => return Err(Stop::Undefined("unreachable code")),
                    _ => {
                        let result = self.step(func, inst, &args)?;
                        drop(args);
                        // A slot lasts until it is made again, or the function returns.
                        if let Op::Slot { .. } | Op::Closure { on_stack: true, .. } = func.op(inst)
                            && let Some(last) = slots.insert(inst, result[0])
                        {
                            self.memory.release(last);
                        }
                        values[inst.index()] = result;
                    }
                }
            }
            let edge = EdgeId { from: block, index };
            passed.extend(func.edge_args(edge).map(|arg| values[arg.index()].clone()));
            block = func.target(edge);
        }
    }

    fn spend(&mut self, fuel: u64) -> Result<(), Stop> {
        self.fuel = self.fuel.checked_sub(fuel).ok_or(Stop::OutOfFuel)?;
        Ok(())
    }

    pub fn load(&mut self, address: u64, ty: Ty) -> Result<Words, Stop> {
        let types = &self.program.types;
        let load = |(at, ty)| self.memory.load(address.wrapping_add(at), ty, types.value_size(ty));
        words_of(self.program, ty).into_iter().map(load).collect()
    }

    pub fn store(&mut self, address: u64, ty: Ty, value: &[u64]) -> Result<(), Stop> {
        let types = &self.program.types;
        let mut words = words_of(self.program, ty).into_iter().zip(value);
        words.try_for_each(|((at, ty), &bits)| {
            self.memory.store(address.wrapping_add(at), bits, types.value_size(ty))
        })
    }
}

/// The offset and type of each of a value's [`Words`].
fn words_of(program: &Program, ty: Ty) -> SmallVec<[(u64, Ty); 4]> {
    match ty {
        Ty::Vector(lane, lanes) => {
            (0..lanes.into()).map(|index: u32| ((index * lane.size()).into(), lane.ty())).collect()
        }
        _ => program.types.scalars(ty),
    }
}
