//! The calling conventions: Cranelift's `tail` for Go functions, and C's for the runtime.
//!
//! Values are passed as their scalars, in the places that [`Target`] describes. Results that do not
//! fit in registers go, a word each, to an area in the caller's frame.

use cranelift_codegen::ir::{self as cl, InstBuilder, types};
use cranelift_codegen::isa::CallConv;
use ir::{FuncId, Function, Linkage, Passing, Target, Ty, Value};
use smallvec::SmallVec;

use super::arithmetic::is_signed;
use super::memory::ACCESS;
use super::{Scalars, Translator, machine_type};
use crate::symbol::Symbol;

/// The type of a scalar result, and its offset in the result area if it has no register.
type Results = SmallVec<[(cl::Type, Option<i32>); 8]>;

impl Translator<'_> {
    /// Gives the function its signature, with the cursor in the entry block.
    pub(super) fn enter(&mut self) {
        let (entry, results) =
            (self.clif_block(Function::ENTRY), self.results(&self.func.signature.results));
        if area_size(&results) > 0 {
            // In a slot, because no register survives the recovery from a panic.
            let (area, slot) =
                (self.cursor.func.dfg.append_block_param(entry, types::I64), self.stack_slot(8));
            self.cursor.ins().stack_store(types::I64, area, slot, 0);
            self.result_area = Some(slot);
        }
        let params = self.cursor.func.dfg.block_params(entry);
        self.cursor.func.signature = self.signature(CallConv::Tail, params, &results);
    }

    pub(super) fn leave(&mut self, inst: Value) {
        let area = self
            .result_area
            .map(|slot| self.cursor.ins().stack_load(types::I64, types::I64, slot, 0));
        let mut in_registers = Scalars::new();
        for ((scalar, _), (_, offset)) in
            self.arguments(inst).into_iter().zip(self.results(&self.func.signature.results))
        {
            match area.zip(offset) {
                Some((area, offset)) => _ = self.cursor.ins().store(ACCESS, scalar, area, offset),
                None => in_registers.push(scalar),
            }
        }
        self.cursor.ins().return_(&in_registers);
    }

    pub(super) fn call(&mut self, inst: Value, callee: FuncId) {
        match self.program.funcs[callee].linkage {
            Linkage::Runtime(_) => self.call_runtime(inst, Symbol::Func(callee), false),
            Linkage::Go | Linkage::Assembly(_) | Linkage::Missing(_) => {
                self.call_go(inst, Some(callee))
            }
        }
    }

    /// With no `callee`, the first operand is the address of the code.
    pub(super) fn call_go(&mut self, inst: Value, callee: Option<FuncId>) {
        let mut args: Scalars =
            self.arguments(inst).into_iter().map(|(scalar, _)| scalar).collect();
        // The callee loads a whole word, which would stall if less had just been stored.
        let integers = args.iter_mut().skip(usize::from(callee.is_none()));
        let mut seen = 0;
        for arg in integers {
            seen += usize::from(self.type_of(*arg).is_int());
            if seen > Target::ARGUMENT_REGISTERS.len() && self.type_of(*arg).is_int() {
                *arg = self.resize_scalar(*arg, false, types::I64);
            }
        }
        let results = self.results(&[self.func.ty(inst)]);
        let area =
            Some(area_size(&results)).filter(|&size| size > 0).map(|size| self.stack_slot(size));
        args.extend(area.map(|area| self.cursor.ins().stack_addr(types::I64, area, 0)));
        let call = match callee {
            Some(callee) => self.call_symbol(Symbol::Func(callee), CallConv::Tail, &args, &results),
            None => {
                let signature = self.signature(CallConv::Tail, &args[1..], &results);
                let signature = self.cursor.func.import_signature(signature);
                self.latest_address = None;
                self.cursor.ins().call_indirect(signature, args[0], &args[1..])
            }
        };
        let mut returned = Scalars::from_slice(self.cursor.func.dfg.inst_results(call));
        for (index, &(ty, offset)) in results.iter().enumerate() {
            if let Some((area, offset)) = area.zip(offset) {
                returned.insert(index, self.cursor.ins().stack_load(types::I64, ty, area, offset));
            }
        }
        self.define(inst, &returned);
    }

    /// The runtime takes and gives every integer as a whole word.
    pub(super) fn call_runtime(&mut self, inst: Value, symbol: Symbol, is_cold: bool) {
        let args = self.arguments(inst).into_iter().map(|(scalar, ty)| {
            if ty.is_float() {
                scalar
            } else {
                self.resize_scalar(scalar, is_signed(ty), types::I64)
            }
        });
        let args: Scalars = args.collect();
        let results = self.results(&[self.func.ty(inst)]);
        let mut words: Results = results
            .iter()
            .map(|&(ty, _)| (if ty.is_float() { ty } else { types::I64 }, None))
            .collect();
        if words[..] == [(types::I64, None)] && matches!(symbol, Symbol::Runtime(_)) {
            // For `second_result`. The call clobbers that register in any case.
            words.push((types::I64, None));
        }
        let convention = if is_cold { CallConv::PreserveAll } else { CallConv::SystemV };
        let call = self.call_symbol(symbol, convention, &args, &words);
        let mut returned = Scalars::from_slice(self.cursor.func.dfg.inst_results(call));
        for (word, &(ty, _)) in returned.iter_mut().zip(&results) {
            *word = self.resize_scalar(*word, false, ty);
        }
        self.define(inst, &returned);
    }

    fn call_symbol(
        &mut self,
        symbol: Symbol,
        convention: CallConv,
        args: &[cl::Value],
        results: &Results,
    ) -> cl::Inst {
        let callee = self.callees.get(&symbol).copied().unwrap_or_else(|| {
            let (name, signature) =
                (self.external_name(symbol), self.signature(convention, args, results));
            let signature = self.cursor.func.import_signature(signature);
            self.cursor.func.import_function(cl::ExtFuncData {
                name,
                signature,
                colocated: true,
                patchable: false,
            })
        });
        self.callees.insert(symbol, callee);
        self.latest_address = self.latest_address.filter(|_| convention == CallConv::PreserveAll);
        self.cursor.ins().call(callee, args)
    }

    fn arguments(&mut self, inst: Value) -> SmallVec<[(cl::Value, Ty); 8]> {
        let mut all = SmallVec::new();
        self.func.args(inst).for_each(|arg| self.flatten(arg, &mut all));
        all
    }

    fn results(&self, results: &[Ty]) -> Results {
        let scalars = results.iter().flat_map(|&ty| self.program.types.scalars(ty));
        let scalars: SmallVec<[Ty; 8]> = scalars.map(|(_, ty)| ty).collect();
        let place = |(&ty, passing)| match passing {
            Passing::Memory(word) => (machine_type(ty), Some(8 * word as i32)),
            Passing::Integer(_) | Passing::Float(_) => (machine_type(ty), None),
        };
        scalars.iter().zip(Target::place_results(scalars.iter().copied())).map(place).collect()
    }

    fn signature(
        &self,
        call_conv: CallConv,
        args: &[cl::Value],
        results: &Results,
    ) -> cl::Signature {
        let in_registers = results.iter().filter(|(_, offset)| offset.is_none());
        cl::Signature {
            params: args.iter().map(|&arg| cl::AbiParam::new(self.type_of(arg))).collect(),
            returns: in_registers.map(|&(ty, _)| cl::AbiParam::new(ty)).collect(),
            call_conv,
        }
    }
}

fn area_size(results: &Results) -> u64 {
    8 * results.iter().filter(|(_, offset)| offset.is_some()).count() as u64
}
