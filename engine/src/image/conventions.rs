//! Says, in a form that the machine reads, where native code has each word of a call.

use ir::{Passing, Target, Ty};

use super::memory::{Memory, at};
use crate::bytecode::{Signature, bits, is_signed};
use crate::layout::{Convention, Place};

const FLOATS: u32 = 8;
const IN_MEMORY: u32 = 16;
/// No argument goes in this register.
const NOWHERE: u32 = 7;

fn index(passing: Passing) -> u32 {
    match passing {
        Passing::Integer(register) => register,
        Passing::Float(register) => FLOATS + register,
        Passing::Memory(word) => IN_MEMORY + word,
    }
}

/// The places of the arguments, of the result area's address, and of the results.
fn places(signature: &Signature) -> (Vec<u32>, Option<u32>, Vec<u32>) {
    let mut results = Vec::from_iter(
        Target::place_results(signature.results.iter().copied()).into_iter().map(index),
    );
    if signature.is_c {
        // C's second result is in the register of Go's third.
        results.iter_mut().filter(|place| **place == 1).for_each(|place| *place = 2);
    }
    let area = results.iter().any(|&place| place >= IN_MEMORY).then_some(Ty::Ptr);
    let passed = Target::place_arguments(signature.arguments.iter().copied().chain(area));
    let mut arguments = Vec::from_iter(passed.into_iter().map(index));
    let area = area.and_then(|_| arguments.pop());
    (arguments, area, results)
}

fn bytes_in_memory(places: impl Iterator<Item = u32>) -> u32 {
    (8 * places.filter(|&place| place >= IN_MEMORY).count() as u32).next_multiple_of(16)
}

/// The bytes of arguments on the stack, which a Go function pops.
pub fn popped_bytes(signature: &Signature) -> u32 {
    let (arguments, area, _) = places(signature);
    bytes_in_memory(arguments.into_iter().chain(area))
}

pub fn write(memory: &mut Memory, signature: &Signature) -> u32 {
    let (arguments, area, results) = places(signature);
    let (registers, popped) = (8 * IN_MEMORY, popped_bytes(signature));
    // The results are copied from their block to the operand stack, which must not reach it.
    let result_bytes =
        registers + bytes_in_memory(results.iter().copied()) + 8 * results.len() as u32;
    let record = memory.reserve(size_of::<Convention>());
    memory.put_32(at!(record, Convention, arguments), arguments.len() as u32);
    memory.put_32(at!(record, Convention, results), results.len() as u32);
    memory.put_32(at!(record, Convention, result_bytes), result_bytes);
    memory.put_32(at!(record, Convention, all_bytes), result_bytes + registers + popped);
    memory.put_32(at!(record, Convention, area), area.unwrap_or(NOWHERE));
    memory.put_32(at!(record, Convention, popped_bytes), popped);
    for (index, &ty) in arguments
        .into_iter()
        .chain(results)
        .zip(signature.arguments.iter().chain(&signature.results))
    {
        let place = memory.reserve(size_of::<Place>());
        memory.put_32(at!(place, Place, index), index);
        memory.put(at!(place, Place, unused_bits), &[64 - bits(ty) as u8]);
        memory.put(at!(place, Place, is_signed), &[is_signed(ty).into()]);
    }
    record
}
