//! Go's numeric types, and the constants and counting loops that lie near their limits.

use fastrand::Rng;

pub const INTEGERS: &[&str] =
    &["int8", "int16", "int32", "int64", "int", "uint8", "uint16", "uint32", "uint64", "uint"];
pub const FLOATS: &[&str] = &["float32", "float64"];
/// The type parameter of a generic function. It stands for any integer type.
pub const GENERIC: &str = "G";

/// The constants that an integer type can hold.
#[derive(Clone, Copy)]
pub struct Limits {
    pub min: i128,
    pub max: i128,
    pub bits: u32,
}

impl From<ir::IntTy> for Limits {
    fn from(ty: ir::IntTy) -> Limits {
        Limits { min: ty.lowest(), max: ty.highest(), bits: ty.bits() }
    }
}

impl Limits {
    pub fn of(ty: &str) -> Limits {
        if ty == GENERIC {
            return Limits { min: 0, max: 127, bits: 7 };
        }
        let bits = ty.trim_start_matches(char::is_alphabetic).parse().unwrap_or(64);
        let min = if ty.starts_with('u') { 0 } else { -(1 << (bits - 1)) };
        Limits { min, max: min + (1 << bits) - 1, bits }
    }

    fn wrap(self, value: i128) -> i128 {
        (value - self.min).rem_euclid(1 << self.bits) + self.min
    }

    /// A value that is small, or beside a limit or a power of two, and now and then any value.
    pub fn edge(self, rng: &mut Rng) -> i128 {
        let power = 1 << rng.u32(0..self.bits);
        self.wrap(match rng.u32(0..12) {
            0..=2 => rng.i128(-2..=3),
            3..=4 => rng.i128(0..=17),
            5 => self.min + rng.i128(0..=2),
            6 => self.max - rng.i128(0..=2),
            7..=8 => power,
            9 => power + rng.i128(-1..=1),
            10 => -power + rng.i128(-1..=1),
            _ => rng.i128(self.min..=self.max),
        })
    }
}

pub fn mostly_narrow(rng: &mut Rng) -> &'static str {
    let from = if rng.bool() { &["int8", "int16", "int16", "int32"] } else { INTEGERS };
    from[rng.usize(..from.len())]
}

pub fn constant(ty: &str, nonzero: bool, rng: &mut Rng) -> String {
    const REALS: &[&str] = &["0", "1", "-1", "2", "0.5", "3", "0.1", "-7.25", "1e30", "1e-30"];
    if FLOATS.contains(&ty) {
        return format!("{ty}({})", REALS[rng.usize(usize::from(nonzero)..REALS.len())]);
    }
    let value = Limits::of(ty).edge(rng);
    format!("{ty}({})", if nonzero && value == 0 { 1 } else { value })
}

/// The three clauses of a loop over `name` that may wrap around, but is known to end soon.
pub fn counting(ty: &str, name: &str, rng: &mut Rng) -> String {
    const MOST_TRIPS: usize = 70;
    type Comparison = (&'static str, fn(&i128, &i128) -> bool);
    const COMPARISONS: [Comparison; 5] =
        [("<", i128::lt), ("<=", i128::le), (">", i128::gt), (">=", i128::ge), ("!=", i128::ne)];
    let limits = Limits::of(ty);
    loop {
        let step = if rng.bool() { rng.i128(1..=3) } else { limits.edge(rng) };
        let (operator, delta) = if rng.bool() { ("+=", step) } else { ("-=", -step) };
        let limit = limits.edge(rng);
        let near = limit - delta * rng.i128(0..20) + rng.i128(-1..=1);
        let start = if rng.u32(0..4) == 0 { limits.edge(rng) } else { limits.wrap(near) };
        let (comparison, holds) = COMPARISONS[rng.usize(..COMPARISONS.len())];
        let values = std::iter::successors(Some(start), |value| Some(limits.wrap(value + delta)));
        let trips = values.take(MOST_TRIPS).take_while(|value| holds(value, &limit)).count();
        if trips == MOST_TRIPS || (trips == 0 && rng.u32(0..16) > 0) {
            continue;
        }
        let mut spell = |value: i128, one_in: u32| match rng.u32(0..one_in) {
            0 => format!("opaque({ty}({value}))"),
            _ => format!("{ty}({value})"),
        };
        let (start, limit, step) = (spell(start, 2), spell(limit, 3), spell(step, 8));
        return format!("{name} := {start}; {name} {comparison} {limit}; {name} {operator} {step}");
    }
}
