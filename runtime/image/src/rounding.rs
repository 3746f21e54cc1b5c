//! Float operations that are single instructions only on newer processors.

macro_rules! export {
    ($($symbol:ident = $function:ident($($argument:ident),*);)*) => {$(
        #[unsafe(no_mangle)]
        extern "C" fn $symbol($($argument: f64),*) -> f64 {
            libm::$function($($argument),*)
        }
    )*};
}

export! {
    rt_ceil = ceil(x);
    rt_floor = floor(x);
    rt_fma = fma(x, y, z);
    rt_round_even = roundeven(x);
    rt_trunc = trunc(x);
}
