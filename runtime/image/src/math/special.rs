//! The gamma function, after Cephes, and the inverse error function, after Wichura's
//! "The percentage points of the normal distribution" (algorithm AS 241, 1988).

use core::f64::consts::{LN_2, PI};

use libm::{floor, sqrt};

use super::exponential::{exp, log, pow};
use super::trigonometric::sin;
use super::{NAN, horner, odd};

pub fn gamma(x: f64) -> f64 {
    match x {
        0.0 => 1.0 / x,
        ..0.0 if x == floor(x) => NAN,
        ..-33.0 => reflected_gamma(-x),
        ..=33.0 => gamma_by_recurrence(x),
        _ => stirling(x).iter().product(),
    }
}

/// Steps into [2, 3) with `Γ(x + 1) = x Γ(x)`, and approximates there.
fn gamma_by_recurrence(mut x: f64) -> f64 {
    const EULER: f64 = 0.5772156649015329;
    const P: [f64; 7] = [
        0.00016011952247675185,
        0.0011913514700658638,
        0.010421379756176158,
        0.04763678004571372,
        0.20744822764843598,
        0.4942148268014971,
        1.0,
    ];
    const Q: [f64; 8] = [
        -2.3158187332412014e-5,
        0.0005396055804933034,
        -0.004456419138517973,
        0.011813978522206043,
        0.035823639860549865,
        -0.23459179571824335,
        0.0714304917030273,
        1.0,
    ];
    let mut factor = 1.0;
    while x >= 3.0 {
        x -= 1.0;
        factor *= x;
    }
    while x < 2.0 {
        if x.abs() < 1e-9 {
            return factor / ((1.0 + EULER * x) * x);
        }
        factor /= x;
        x += 1.0;
    }
    factor * horner(x - 2.0, P) / horner(x - 2.0, Q)
}

/// `Γ(-x)`, by Euler's reflection formula.
fn reflected_gamma(x: f64) -> f64 {
    let fraction = x - floor(x);
    let wave = (x * sin(PI * fraction.min(1.0 - fraction))).abs();
    let [first, second] = stirling(x);
    let size = match wave * first * second {
        f64::INFINITY => PI / wave / first / second,
        divisor => PI / divisor,
    };
    if floor(x) as i64 % 2 == 0 { -size } else { size }
}

/// Stirling's series, as two factors, each of which is finite for longer than their product.
fn stirling(x: f64) -> [f64; 2] {
    const SQRT_TWO_PI: f64 = 2.5066282746310007;
    const SERIES: [f64; 6] = [
        0.0007873113957930937,
        -0.00022954996161337813,
        -0.0026813261780578124,
        0.0034722222160545866,
        0.08333333333334822,
        1.0,
    ];
    let series = SQRT_TWO_PI * horner(1.0 / x, SERIES);
    match x {
        ..=143.01608 => [pow(x, x - 0.5) / exp(x), series],
        ..=200.0 => {
            let root = pow(x, 0.5 * x - 0.25);
            [root, series * (root / exp(x))]
        }
        _ => [x, f64::INFINITY],
    }
}

/// The numerator and denominator of a rational function.
type Ratio = [[f64; 8]; 2];

const CENTER: Ratio = [
    [
        887.0940696254552,
        11819.493347062295,
        23782.041382114385,
        16235.862515167575,
        4854.886889384388,
        697.062665343896,
        47.07268811238398,
        1.1975323115670913,
    ],
    [
        5226.495278852854,
        28729.085735721943,
        39307.89580009271,
        21213.794301586597,
        5394.196021424751,
        687.1870074920579,
        42.31333070160091,
        1.0,
    ],
];
const NEAR_TAIL: Ratio = [
    [
        0.0007745450142783414,
        0.022723844989269184,
        0.2417807251774506,
        1.2704582524523684,
        3.6478483247632045,
        5.769497221460691,
        4.630337846156546,
        1.4234371107496835,
    ],
    [
        1.4859850019840355e-9,
        0.0007744145906515771,
        0.021494160384252878,
        0.2094506521051275,
        0.9754783200178743,
        2.3707661626024534,
        2.9036514445419948,
        core::f64::consts::SQRT_2,
    ],
];
const FAR_TAIL: Ratio = [
    [
        2.0103343992922881e-7,
        2.7115555687434876e-5,
        0.0012426609473880784,
        0.026532189526576124,
        0.29656057182850487,
        1.7848265399172913,
        5.463784911164114,
        6.657904643501103,
    ],
    [
        2.8910246058729655e-15,
        2.010321207683943e-7,
        2.6110884050805935e-5,
        0.0011128009970788597,
        0.02103693768272069,
        0.19364809469506591,
        0.8482908416595164,
        core::f64::consts::SQRT_2,
    ],
];

pub fn erfinv(x: f64) -> f64 {
    let ratio =
        |scale: f64, at: f64, [above, below]: Ratio| scale * horner(at, above) / horner(at, below);
    if x.abs() <= 0.85 {
        return ratio(x, 0.180625 - 0.25 * x * x, CENTER);
    }
    odd(
        x,
        match sqrt(LN_2 - log(1.0 - x.abs())) {
            f64::INFINITY => f64::INFINITY,
            depth @ ..=5.0 => ratio(1.0, depth - 1.6, NEAR_TAIL),
            depth => ratio(1.0, depth - 5.0, FAR_TAIL),
        },
    )
}
