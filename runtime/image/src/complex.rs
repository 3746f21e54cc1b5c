//! Complex division: Smith's algorithm (1962), with the infinities and zeros of C99's annex G.

pub extern "C" fn rt_complex_divide(a: f64, b: f64, c: f64, d: f64, quotient: &mut [f64; 2]) {
    *quotient = if c.abs() >= d.abs() {
        let ratio = d / c;
        [a + b * ratio, b - a * ratio].map(|part| part / (c + ratio * d))
    } else {
        let ratio = c / d;
        [a * ratio + b, b * ratio - a].map(|part| part / (d + ratio * c))
    };
    if quotient.iter().all(|part| part.is_nan()) {
        *quotient = limit([a, b], [c, d]).unwrap_or(*quotient);
    }
}

/// The quotient where it is infinite or zero, although the formula gives NaN.
fn limit(top: [f64; 2], bottom: [f64; 2]) -> Option<[f64; 2]> {
    let infinite = |z: [f64; 2]| z.iter().any(|part| part.is_infinite());
    let finite = |z: [f64; 2]| z.iter().all(|part| part.is_finite());
    let direction = |z: [f64; 2]| z.map(|part| f64::from(part.is_infinite()).copysign(part));
    let scaled = |scale: f64, [a, b]: [f64; 2], [c, d]: [f64; 2]| {
        [scale * (a * c + b * d), scale * (b * c - a * d)]
    };
    if bottom == [0.0; 2] && top.iter().any(|part| !part.is_nan()) {
        Some(top.map(|part| f64::INFINITY.copysign(bottom[0]) * part))
    } else if infinite(top) && finite(bottom) {
        Some(scaled(f64::INFINITY, direction(top), bottom))
    } else if infinite(bottom) && finite(top) {
        Some(scaled(0.0, top, direction(bottom)))
    } else {
        None
    }
}
