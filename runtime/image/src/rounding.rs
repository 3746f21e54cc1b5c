//! Float operations that are single instructions only on newer processors.

macro_rules! export {
    ($($symbol:ident = $function:ident($($argument:ident),*);)*) => {$(
        pub extern "C" fn $symbol($($argument: f64),*) -> f64 {
            libm::$function($($argument),*)
        }
    )*};
}

export! {
    ceil = ceil(x);
    floor = floor(x);
    fma = fma(x, y, z);
    round_even = roundeven(x);
    trunc = trunc(x);
}
