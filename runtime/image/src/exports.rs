//! Gives each row of [`abi::routines`] its symbol, if the function has the row's signature.

use core::arch::global_asm;

use abi::class::*;

/// The Rust types that a class stands for.
#[diagnostic::on_unimplemented(message = "the table of routines has `{Class}` here, not `{Self}`")]
trait Is<Class> {}

macro_rules! members {
    ($($class:ident: $($(for<$($generic:ident),*>)? ($ty:ty)),*;)*) => {
        $($(impl<$($($generic),*)?> Is<$class> for $ty {})*)*
    };
}

/// Stable Rust can name the type `!` only as a function's result.
trait Returns {
    type Output;
}

impl<T> Returns for fn() -> T {
    type Output = T;
}

members! {
    Int: (usize), (isize), (u64), (i64);
    Narrow: (u8), (i16), (u32), (i32), (abi::Check);
    Ptr: for<T> (*const T), for<T> (*mut T), for<T> (&T), for<T> (&mut T);
    Ptr: for<T> (Option<&T>), for<T> (Option<&mut T>), for<T> (Option<core::ptr::NonNull<T>>);
    Ptr: (unsafe extern "C" fn()), (crate::scheduler::foreign::CFunction);
    F32: (f32);
    F64: (f64);
    List: for<T> (abi::List<T>);
    Any: (abi::Any);
    Pair: for<A, B> (crate::call::Pair<A, B>);
    Void: (());
    Never: (<fn() -> ! as Returns>::Output);
}

macro_rules! export {
    ($(
        $(#[$doc:meta])*
        $variant:ident: $symbol:ident = $($function:ident)::+($($name:ident: $class:ident),*)
            $(-> $result:ident)? $(, $contract:ident)?;
    )*) => {$(
        const _: () = {
            // The parameters lend their names to their types.
            #[allow(non_camel_case_types)]
            const fn conforms<$($name: Is<$class>,)* Result: Is<abi::first!($($result,)? Void)>>(
                _: unsafe extern "C" fn($($name),*) -> Result,
            ) {
            }
            conforms(crate::$($function)::+)
        };
        global_asm!(
            concat!(".globl ", stringify!($symbol), "; .set ", stringify!($symbol), ", {}"),
            sym crate::$($function)::+
        );
        $(wide_twin!($contract, $symbol);)?
    )*};
}

/// A function with 256-bit registers calls this in place of a cold routine.
macro_rules! wide_twin {
    (Cold, $symbol:ident) => {
        global_asm!(
            concat!(".text; .globl ", stringify!($symbol), "_wide; ", stringify!($symbol), "_wide:"),
            "push rbp; mov rbp, rsp; sub rsp, 512; and rsp, -32",
            ".irp n, 0,1,2,3,4,5,6,7,8,9,10,11,12,13,14,15; vmovaps [rsp + 32 * \\n], ymm\\n; .endr",
            concat!("vzeroupper; call ", stringify!($symbol)),
            ".irp n, 0,1,2,3,4,5,6,7,8,9,10,11,12,13,14,15; vmovaps ymm\\n, [rsp + 32 * \\n]; .endr",
            "leave; ret",
        );
    };
    ($other:ident, $symbol:ident) => {};
}

abi::routines!(export);
