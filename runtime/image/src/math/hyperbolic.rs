//! Hyperbolic functions, built on `exp` and `log`, with a rational approximation near zero,
//! where a difference of exponentials would cancel.

use core::f64::consts::LN_2;

use libm::{log1p, sqrt};

use super::exponential::{exp, log};
use super::{NAN, horner, odd};

/// From here up, `x² ± 1` is `x²`.
const LARGE: f64 = (1 << 28) as f64;

pub fn sinh(x: f64) -> f64 {
    // Hart and Cheney, *Computer Approximations*, table 2029.
    const P: [f64; 4] =
        [-26.30563213397497, -2894.211355989564, -89912.72022039509, -630767.3640497717];
    const Q: [f64; 4] = [1.0, -173.6789535582337, 15215.17378790019, -630767.3640497717];
    if x.abs() <= 0.5 {
        horner(x * x, P) * x / horner(x * x, Q)
    } else {
        odd(x, mean_exponential(x, -1.0))
    }
}

pub fn cosh(x: f64) -> f64 {
    mean_exponential(x, 1.0)
}

/// `(e^|x| + sign × e^-|x|) / 2`.
fn mean_exponential(x: f64, sign: f64) -> f64 {
    let growing = exp(x.abs());
    (growing + sign / growing) / 2.0
}

pub fn tanh(x: f64) -> f64 {
    // From Cephes.
    const P: [f64; 3] = [-0.9643991794250523, -99.28772310019185, -1614.6876844170845];
    const Q: [f64; 4] = [1.0, 112.81167849163293, 2235.4883906010045, 4844.063053251255];
    let square = x * x;
    odd(
        x,
        match x.abs() {
            x @ ..0.625 => x + x * square * horner(square, P) / horner(square, Q),
            x => 1.0 - 2.0 / (exp(2.0 * x) + 1.0),
        },
    )
}

pub fn asinh(x: f64) -> f64 {
    let root = sqrt(x * x + 1.0);
    odd(
        x,
        match x.abs() {
            x @ ..=2.0 => log1p(x + x * x / (1.0 + root)),
            x @ ..=LARGE => log(2.0 * x + 1.0 / (root + x)),
            x => log(x) + LN_2,
        },
    )
}

pub fn acosh(x: f64) -> f64 {
    let excess = x - 1.0;
    match x {
        ..1.0 => NAN,
        ..=2.0 => log1p(excess + sqrt(2.0 * excess + excess * excess)),
        ..LARGE => log(2.0 * x - 1.0 / (x + sqrt(x * x - 1.0))),
        _ => log(x) + LN_2,
    }
}
