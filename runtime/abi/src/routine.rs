//! What the compiler knows of each routine in [the table](crate::routines).

/// What a routine promises, beyond its signature.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Contract {
    /// Nothing: it may read, write, allocate, wait and panic.
    Open,
    /// It computes a number from its operands, and does nothing else.
    Pure,
    /// It only reads what it is given.
    Reads,
    /// It preserves every register, and so passes everything through the mailbox.
    Cold,
}

/// The kind of register that carries one word of a parameter or a result, by C's convention.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Carrier {
    /// Every integer and boolean is extended to 64 bits.
    Integer,
    F32,
    F64,
}

macro_rules! classes {
    ($($(#[$doc:meta])* $class:ident = $words:expr;)*) => {
        /// The types that the table's rows are written in.
        pub mod class {
            use super::Carrier::{self, Integer};
            $(
                $(#[$doc])*
                pub enum $class {}

                impl $class {
                    pub const WORDS: &[Carrier] = &$words;
                }
            )*
        }
    };
}

classes! {
    Int = [Integer];
    /// A parameter of which only the low bits are read.
    Narrow = [Integer];
    Ptr = [Integer];
    F32 = [Carrier::F32];
    F64 = [Carrier::F64];
    /// A pointer and a length, such as a string.
    List = [Integer; 2];
    /// A value of the empty interface.
    Any = [Integer; 2];
    /// Two results.
    Pair = [Integer; 2];
    Void = [];
    /// The routine does not return.
    Never = [];
}

/// The first of its arguments. A row's optional parts get their defaults from this.
#[macro_export]
macro_rules! first {
    ($first:path $(, $rest:path)?) => {
        $first
    };
}

macro_rules! declare {
    ($(
        $(#[doc = $doc:literal])*
        $variant:ident: $symbol:ident = $($function:ident)::+($($name:ident: $class:ident),*)
            $(-> $result:ident)? $(, $contract:ident)?;
    )*) => {
        /// An entry point of the runtime.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
        pub enum Routine {
            $($(#[doc = $doc])* $variant,)*
        }

        const ROWS: &[Row] = &[$(Row {
            symbol: stringify!($symbol),
            wide_symbol: concat!(stringify!($symbol), "_wide"),
            description: concat!($($doc),*),
            parameters: &[$(class::$class::WORDS),*],
            result: first!($(class::$result::WORDS,)? class::Void::WORDS),
            contract: first!($(Contract::$contract,)? Contract::Open),
        }),*];

        impl Routine {
            pub const ALL: &[Routine] = &[$(Routine::$variant),*];

            pub fn from_name(symbol: &str) -> Option<Routine> {
                match symbol {
                    $(stringify!($symbol) => Some(Routine::$variant),)*
                    _ => None,
                }
            }
        }
    };
}

crate::routines!(declare);

struct Row {
    symbol: &'static str,
    wide_symbol: &'static str,
    description: &'static str,
    parameters: &'static [&'static [Carrier]],
    result: &'static [Carrier],
    contract: Contract,
}

impl Routine {
    fn row(self) -> &'static Row {
        &ROWS[self as usize]
    }

    /// Its symbol.
    pub fn name(self) -> &'static str {
        self.row().symbol
    }

    pub fn description(self) -> &'static str {
        self.row().description.trim_start()
    }

    pub fn contract(self) -> Contract {
        self.row().contract
    }

    pub fn is_cold(self) -> bool {
        self.contract() == Contract::Cold
    }

    /// The symbol of a cold routine's twin, which preserves 256-bit registers too.
    pub fn wide_twin(self) -> Option<&'static str> {
        self.is_cold().then_some(self.row().wide_symbol)
    }

    /// Whether a call may pass these words and take those. It need not take the whole result.
    pub fn accepts(self, arguments: &[Carrier], results: &[Carrier]) -> bool {
        let parameters = self.row().parameters.iter().copied().flatten();
        parameters.eq(arguments) && self.row().result.starts_with(results)
    }
}
