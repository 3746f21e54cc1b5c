//! The one table of instructions. The machine's dispatch, `dis` and the verifier all come from it.
//!
//! A row is `NAME(argument, takes, gives) "meaning" code`. Every word on the stack has 64 bits, and
//! a narrower integer is extended by its own sign.
//!
//! In the code, `rcx` is the argument, `rbx` the address of local 0, `r14` the code object, and
//! `rax`, `rdx` and `xmm0` up are free. See `generate.rs` for what stands in braces.

use crate::layout::{Site, Tier, cache_units};

/// What an instruction's argument means.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Argument {
    None,
    Number,
    Local,
    Constant,
    /// A set of [`order`]s.
    Orders,
    /// An `abi::Check`.
    Check,
    /// A distance in code units, from the next instruction.
    Forward,
    Backward,
}

pub mod order {
    pub const LESS: u64 = 1;
    pub const EQUAL: u64 = 2;
    pub const GREATER: u64 = 4;
    /// One of two floats is NaN.
    pub const NONE: u64 = 8;
}

/// The stack effect of an instruction that depends on what it calls or returns.
pub const VARIES: u8 = u8::MAX;

#[derive(Clone, Copy, Debug)]
pub enum Body {
    /// It works on registers `{a}`, `{b}` and `{c}`, leaves its result in `{a}`, and goes on.
    /// After a `|` comes what it does at `{fail}`.
    Inline(&'static str),
    /// It dispatches by itself, so it can only end a superinstruction. It finds `r13` at the next
    /// instruction and the top of the stack in `r12`.
    Last(&'static str),
    /// The same, after it has taken `{a}`.
    Branch(&'static str),
}

#[derive(Clone, Copy, Debug)]
pub struct Row {
    pub name: &'static str,
    pub argument: Argument,
    pub takes: u8,
    pub gives: u8,
    /// The code units of its inline cache.
    pub cache: u32,
    pub meaning: &'static str,
    pub body: Body,
}

const SITE: u32 = cache_units::<Site>();
const TIER: u32 = cache_units::<Tier>();

macro_rules! instructions {
    ($($name:ident($argument:ident, $takes:expr, $gives:expr $(, $cache:expr)?) $meaning:literal $form:ident $body:literal;)*) => {
        #[allow(non_camel_case_types, clippy::upper_case_acronyms)]
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
        pub enum Opcode { $(#[doc = $meaning] $name,)* }

        impl Opcode {
            pub const ALL: &[Opcode] = &[$(Opcode::$name),*];

            pub fn row(self) -> &'static Row {
                const ROWS: &[Row] = &[$(Row {
                    name: stringify!($name),
                    argument: Argument::$argument,
                    takes: $takes,
                    gives: $gives,
                    cache: 0 $(+ $cache)?,
                    meaning: $meaning,
                    body: Body::$form($body),
                }),*];
                &ROWS[self as usize]
            }
        }
    };
}

impl Opcode {
    /// For a member of a family, the adaptive instruction that heads it. Its monomorphic,
    /// polymorphic and megamorphic forms follow that in the table.
    pub fn family(self) -> Option<Opcode> {
        let place = (self as usize).checked_sub(Opcode::CALL_METHOD as usize)?;
        (self.row().cache == SITE).then(|| Opcode::ALL[self as usize - place % 4])
    }
}

#[rustfmt::skip]
instructions! {
    EXTENDED_ARG(Number, 0, 0) "Gives the next instruction the higher bytes of its argument."
        Last "shl rcx, 8; mov cl, [r13 + 1]; movzx eax, byte ptr [r13]; jmp [DISPATCH + 8 * rax]";

    LOAD_FAST(Local, 0, 1) "Pushes a local." Inline "neg rcx; mov {a}, [rbx + 8 * rcx]";
    STORE_FAST(Local, 1, 0) "Pops into a local." Inline "neg rcx; mov [rbx + 8 * rcx], {a}";
    LOAD_SMALL_INT(Number, 0, 1) "Pushes the argument itself." Inline "mov {a}, rcx";
    LOAD_CONST(Constant, 0, 1) "Pushes a constant of the code object." Inline "mov {a}, [r14 + CONSTANTS + 8 * rcx]";
    LOAD_ADDRESS(Number, 0, 1) "Pushes the address of a variable that lives in the frame." Inline "neg rcx; lea {a}, [rbx + 8 * rcx]";
    POP_TOP(None, 1, 0) "Drops a word." Inline "";
    SELECT(None, 3, 1) "Picks the second word if the first is true, and else the third." Inline "test {a}, {a}; cmovz {b}, {c}; mov {a}, {b}";

    ADD(None, 2, 1) "Adds two integers." Inline "add {a}, {b}";
    SUBTRACT(None, 2, 1) "Subtracts the top integer from the one below." Inline "sub {a}, {b}";
    MULTIPLY(None, 2, 1) "Multiplies two integers." Inline "imul {a}, {b}";
    MULTIPLY_HIGH(Number, 2, 1) "The high half of a product, with a sign if the argument is 1."
        Inline "mov rax, {a}; jrcxz 1f; imul {b}; jmp 2f; 1: mul {b}; 2: mov {a}, rdx";
    DIVIDE(None, 2, 1) "Divides two integers with a sign." Inline "divide {a}, {b}; mov {a}, rax";
    REMAINDER(None, 2, 1) "The remainder of two integers with a sign." Inline "divide {a}, {b}; mov {a}, rdx";
    DIVIDE_UINT(None, 2, 1) "Divides two integers with no sign." Inline "mov rax, {a}; xor edx, edx; div {b}; mov {a}, rax";
    REMAINDER_UINT(None, 2, 1) "The remainder of two integers with no sign." Inline "mov rax, {a}; xor edx, edx; div {b}; mov {a}, rdx";
    AND(None, 2, 1) "The bits that are set in both." Inline "and {a}, {b}";
    OR(None, 2, 1) "The bits that are set in either." Inline "or {a}, {b}";
    XOR(None, 2, 1) "The bits that are set in just one." Inline "xor {a}, {b}";
    NEGATE(None, 1, 1) "Negates an integer." Inline "neg {a}";
    SHIFT_LEFT(None, 2, 1) "Shifts left." Inline "mov rcx, {b}; shl {a}, cl; cmp rcx, 64; sbb rax, rax; and {a}, rax";
    SHIFT_RIGHT(None, 2, 1) "Shifts right, copying the sign." Inline "mov ecx, 63; cmp {b}, rcx; cmovb rcx, {b}; sar {a}, cl";
    SHIFT_RIGHT_UINT(None, 2, 1) "Shifts right, filling with zeros." Inline "mov rcx, {b}; shr {a}, cl; cmp rcx, 64; sbb rax, rax; and {a}, rax";
    ROTATE(None, 2, 1) "Rotates 64 bits left." Inline "mov rcx, {b}; rol {a}, cl";
    ROTATE_32(None, 2, 1) "Rotates 32 bits left." Inline "mov rcx, {b}; rol {a32}, cl; mov {a32}, {a32}";
    LEADING_ZEROS(None, 1, 1) "Counts the zeros above the highest one bit." Inline "mov eax, 127; bsr {a}, {a}; cmovz {a}, rax; xor {a}, 63";
    TRAILING_ZEROS(None, 1, 1) "Counts the zeros below the lowest one bit." Inline "mov eax, 64; bsf {a}, {a}; cmovz {a}, rax";
    COUNT_ONES(None, 1, 1) "Counts the one bits." Inline "popcnt {a}, {a}";
    REVERSE_BYTES(None, 1, 1) "Reverses the bytes of a word." Inline "bswap {a}";
    WRAP(Number, 1, 1) "Keeps so many low bits, and extends their sign." Inline "neg ecx; shl {a}, cl; sar {a}, cl";
    WRAP_UINT(Number, 1, 1) "Keeps so many low bits, with zeros above." Inline "neg ecx; shl {a}, cl; shr {a}, cl";

    ADD_FLOAT(None, 2, 1) "Adds two float64s." Inline "floats addsd, {a}, {b}";
    SUBTRACT_FLOAT(None, 2, 1) "Subtracts two float64s." Inline "floats subsd, {a}, {b}";
    MULTIPLY_FLOAT(None, 2, 1) "Multiplies two float64s." Inline "floats mulsd, {a}, {b}";
    DIVIDE_FLOAT(None, 2, 1) "Divides two float64s." Inline "floats divsd, {a}, {b}";
    ADD_FLOAT32(None, 2, 1) "Adds two float32s." Inline "floats addss, {a}, {b}";
    SUBTRACT_FLOAT32(None, 2, 1) "Subtracts two float32s." Inline "floats subss, {a}, {b}";
    MULTIPLY_FLOAT32(None, 2, 1) "Multiplies two float32s." Inline "floats mulss, {a}, {b}";
    MIN_FLOAT(None, 2, 1) "The smaller of two float64s, or NaN." Inline "extreme minsd, orpd, {a}, {b}";
    MAX_FLOAT(None, 2, 1) "The larger of two float64s, or NaN." Inline "extreme maxsd, andpd, {a}, {b}";
    SQUARE_ROOT(None, 1, 1) "The square root of a float64." Inline "movq xmm0, {a}; sqrtsd xmm0, xmm0; movq {a}, xmm0";
    WIDEN_FLOAT(None, 1, 1) "Makes a float32 a float64." Inline "movq xmm0, {a}; cvtss2sd xmm0, xmm0; movq {a}, xmm0";
    NARROW_FLOAT(None, 1, 1) "Rounds a float64 to a float32." Inline "movq xmm0, {a}; cvtsd2ss xmm0, xmm0; movd {a32}, xmm0";
    INT_TO_FLOAT(Number, 1, 1) "Rounds an integer to a float. Bit 0 of the argument says that it has no sign, and bit 1 asks for a float32."
        Inline "xorps xmm0, xmm0; test ecx, ecx; jnz 1f; cvtsi2sd xmm0, {a}; jmp 2f; 1: mov rax, {a}; call round_integer; 2: movq {a}, xmm0";
    FLOAT_TO_INT(Number, 1, 1) "Drops the fraction of a float64. It goes through an int64, an int32 or a uint64, as the argument is 0, 1 or 2."
        Inline "movq xmm0, {a}; cvttsd2si {a}, xmm0; jrcxz 1f; call truncate_float; mov {a}, rax; 1:";

    COMPARE(Orders, 2, 1) "Compares two integers, pointers or booleans." Inline "compare {a}, {b}, l, g; holds {a32}";
    COMPARE_UINT(Orders, 2, 1) "Compares two integers with no sign." Inline "compare {a}, {b}, b, a; holds {a32}";
    COMPARE_FLOAT(Orders, 2, 1) "Compares two float64s." Inline "compare_floats {a}, {b}; holds {a32}";

    OFFSET(Number, 1, 1) "Moves an address on to a field." Inline "add {a}, rcx";
    ELEMENT(Number, 2, 1) "The address of an element of this size, from the first and an index." Inline "imul rcx, {b}; add {a}, rcx";
    INDEX(Number, 3, 1) "The address of an element of this size, from the first, the length and an index. It panics if that is out of range."
        Inline "cmp {c}, {b}; jae {fail}; imul rcx, {c}; add {a}, rcx | mov ecx, OFFSET CHECK_INDEX; mov rax, {c}; mov rdx, {b}";
    RESLICE(Number, 3, 1) "Like ELEMENT, but it stays put if no capacity remains." Inline "imul rcx, {b}; test {c}, {c}; cmovz rcx, {c}; add {a}, rcx";
    LOAD_64(Number, 1, 1) "Reads the word so many bytes past an address. Nil panics." Inline "test {a}, {a}; jz {nil}; mov {a}, [{a} + rcx]";
    LOAD_INT32(Number, 1, 1) "Reads four bytes with a sign." Inline "test {a}, {a}; jz {nil}; movsxd {a}, dword ptr [{a} + rcx]";
    LOAD_32(Number, 1, 1) "Reads four bytes." Inline "test {a}, {a}; jz {nil}; mov {a32}, [{a} + rcx]";
    LOAD_16(Number, 1, 1) "Reads two bytes." Inline "test {a}, {a}; jz {nil}; movzx {a32}, word ptr [{a} + rcx]";
    LOAD_8(Number, 1, 1) "Reads a byte." Inline "test {a}, {a}; jz {nil}; movzx {a32}, byte ptr [{a} + rcx]";
    STORE_64(Number, 2, 0) "Writes a word so many bytes past the address on top. Nil panics." Inline "test {b}, {b}; jz {nil}; mov [{b} + rcx], {a}";
    STORE_32(Number, 2, 0) "Writes four bytes." Inline "test {b}, {b}; jz {nil}; mov [{b} + rcx], {a32}";
    STORE_16(Number, 2, 0) "Writes two bytes." Inline "test {b}, {b}; jz {nil}; mov [{b} + rcx], {a16}";
    STORE_8(Number, 2, 0) "Writes a byte." Inline "test {b}, {b}; jz {nil}; mov [{b} + rcx], {a8}";
    ATOMIC(Number, 3, 1) "Swaps, compares and swaps, adds, ands or ors at an address, in one step, and gives what was there. The argument is twice the operation's number, and one more for 32 bits."
        Last "jmp atomic";

    CHECK_NIL(None, 1, 0) "Panics if a pointer is nil." Inline "test {a}, {a}; jz {nil}";
    CHECK_DIVISOR(None, 1, 0) "Panics if a divisor is zero." Inline "test {a}, {a}; jz {fail} | mov ecx, OFFSET CHECK_DIVIDE";
    CHECK_SHIFT(None, 1, 0) "Panics if the count of a shift is negative." Inline "test {a}, {a}; js {fail} | mov ecx, OFFSET CHECK_SHIFT";
    CHECK_BELOW(Check, 2, 0) "Panics unless 0 <= a < b." Inline "cmp {a}, {b}; jae {fail} | mov rax, {a}; mov rdx, {b}";
    CHECK_WITHIN(Check, 2, 0) "Panics unless 0 <= a <= b." Inline "cmp {a}, {b}; ja {fail} | mov rax, {a}; mov rdx, {b}";

    APPEND(Constant, 4, 3) "Makes room in a slice for so many more elements. It calls the runtime only if the capacity runs out."
        Last "mov rax, [rsp + 8]; add rax, r12; cmp rax, [rsp]; ja grow; mov [rsp + 8], rax; pop r12; next";
    DECODE_RUNE(None, 3, 2) "Gives the rune at an offset in a string, and the next offset."
        Last "mov rax, [rsp + 8]; movsx eax, byte ptr [rax + r12]; test eax, eax; js decode; pop rdx; mov [rsp], rax; inc r12; next";

    JUMP_FORWARD(Forward, 0, 0) "Skips some instructions." Last "lea r13, [r13 + 2 * rcx]; next";
    JUMP_BACKWARD(Backward, 0, 0) "Goes round a loop." Last "sub r13, rcx; sub r13, rcx; next";
    POP_JUMP_IF_FALSE(Forward, 1, 0) "Jumps if a boolean is false." Branch "test {a32}, {a32}; jz 1f; next; 1: lea r13, [r13 + 2 * rcx]; next";
    POP_JUMP_IF_TRUE(Forward, 1, 0) "Jumps if a boolean is true." Branch "test {a32}, {a32}; jnz 1f; next; 1: lea r13, [r13 + 2 * rcx]; next";
    RETURN_NONE(None, 0, 0) "Returns nothing." Last "lea rax, [rbx + 8]; unlink; mov rsp, rax; pop r12; next";
    RETURN_VALUE(None, 1, 0) "Returns one word." Last "lea rax, [rbx + 8]; unlink; mov rsp, rax; next";
    RETURN_WORDS(Number, VARIES, 0) "Returns so many words." Last "return_words";
    UNREACHABLE(None, 0, 0) "Never runs: what comes before it does not return." Last "mov ecx, OFFSET CHECK_UNREACHABLE; jmp fail";

    CALL(Constant, VARIES, VARIES) "Calls a known function. The arguments on the stack become its first locals."
        Last "mov rdx, [r14 + CONSTANTS + 8 * rcx]; push r12; enter_frame";
    CALL_RUNTIME(Constant, VARIES, VARIES) "Calls a routine of the runtime, which takes and gives only integers and pointers."
        Last "call_runtime";
    CALL_NATIVE(Constant, VARIES, VARIES) "Calls assembly, or any other routine."
        Last "mov eax, [r14 + CONSTANTS + 8 * rcx]; mov edx, [r14 + CONSTANTS + 8 * rcx + 4]; push r12; jmp call_native";
    ENTER_DEFERS(None, 1, 1) "Starts the list of deferred calls, and gives false. After a recovered panic the function goes on from here, with true."
        Last "jmp enter_defers";

    CALL_METHOD(Number, VARIES, VARIES, SITE) "Calls a method through the table on top, and counts down to specializing." Last "generic method";
    CALL_METHOD_MONO(Number, VARIES, VARIES, SITE) "Calls a method of the one type that it has seen." Last "cached method, 1";
    CALL_METHOD_POLY(Number, VARIES, VARIES, SITE) "Calls a method of one of up to four types." Last "cached method, 4";
    CALL_METHOD_MEGA(Number, VARIES, VARIES, SITE) "Has seen too many types, and reads the method's table until it tries again." Last "generic method";
    CALL_VALUE(Number, VARIES, VARIES, SITE) "Calls the function value that is the first of so many words, and counts down to specializing." Last "generic value";
    CALL_VALUE_MONO(Number, VARIES, VARIES, SITE) "Calls the one function that it has seen." Last "cached value, 1";
    CALL_VALUE_POLY(Number, VARIES, VARIES, SITE) "Calls one of up to four functions." Last "cached value, 4";
    CALL_VALUE_MEGA(Number, VARIES, VARIES, SITE) "Has seen too many functions, and looks each up until it tries again." Last "generic value";
    FIND_METHODS(Number, 1, 1, SITE) "Finds a dynamic type's methods for another interface, or nil, and counts down to specializing. The argument is 1 if the old interface has methods." Last "generic methods";
    FIND_METHODS_MONO(Number, 1, 1, SITE) "Knows the answer for the one type that it has seen." Last "cached methods, 1";
    FIND_METHODS_POLY(Number, 1, 1, SITE) "Knows the answers for up to four types." Last "cached methods, 4";
    FIND_METHODS_MEGA(Number, 1, 1, SITE) "Has seen too many types, and asks the runtime's shared table until it tries again." Last "generic methods";
    EQUAL_INTERFACES(Number, 4, 1, SITE) "Compares two interface values, and counts down to specializing. The argument is 1 if the interface has methods." Last "generic equal";
    EQUAL_INTERFACES_MONO(Number, 4, 1, SITE) "Knows how to compare values of the one type that it has seen." Last "cached equal, 1";
    EQUAL_INTERFACES_POLY(Number, 4, 1, SITE) "Knows how to compare values of up to four types." Last "cached equal, 4";
    EQUAL_INTERFACES_MEGA(Number, 4, 1, SITE) "Has seen too many types, and reads each descriptor until it tries again." Last "generic equal";

    COUNT_CALL(None, 0, 0) "Counts a call for the JIT, or runs the compiled function." Last "count_call";
    COUNT_LOOP(None, 0, 0, TIER) "Counts an iteration for the JIT, or goes on in the compiled loop." Last "count_loop";
    COUNT_PATH(None, 0, 0, 1) "Counts, for the JIT, how often this path is taken."
        Last "cmp word ptr [r13 - 2], 1024; jae 1f; inc word ptr [r13 - 2]; 1: next";
    PROBE(Number, 0, 0) "Is there only for the pages of a run. It starts the record of steps (0), or the timing of a call (1), or ends that (2)." Last "jmp probe";

    RETURN_TO_NATIVE(None, 0, 0) "Hands the results to the native code that made the call." Last "jmp return_to_native";
    RETURN_TO_GUARD(None, 0, 0) "Hands the results to the compiled code whose guard failed." Last "jmp return_to_guard";
    RETURN_COMPILED(None, 0, 0) "Returns what compiled code gave."
        Last "cmp dword ptr [r14 + CODE_TIMER], 0; jne timed_return; return_compiled";
}
