//! Go's run-time checks, and the operations that its runtime helps with.

use super::Cmp;

named_enum! {
    /// Operands are `(p)`, `(n)` or `(a, b)`. `a` and `b` are each `i64` or `u64`, and `b` is
    /// never negative, so that one unsigned comparison tests both ends of the range.
    Check {
        /// Panics if the pointer is nil.
        Nil = "check.nil",
        /// Panics if the divisor is zero.
        Divisor = "check.divisor",
        /// Panics if the count of a shift is negative.
        Shift = "check.shift",
        /// Panics unless 0 <= a < b, for an index a and a length b.
        Bounds = "check.bounds",
        /// Panics unless 0 <= a <= b, for s[:a] of a string or array of length b.
        HighLen = "check.high_len",
        /// Panics unless 0 <= a <= b, for s[:a] of a slice of capacity b.
        HighCap = "check.high_cap",
        /// Panics unless 0 <= a <= b, for s[a:b].
        LowHigh = "check.low_high",
        /// Panics unless 0 <= a <= b, for s[::a] of an array of length b.
        MaxLen = "check.max_len",
        /// Panics unless 0 <= a <= b, for s[::a] of a slice of capacity b.
        MaxCap = "check.max_cap",
        /// Panics unless 0 <= a <= b, for s[:a:b].
        HighMax = "check.high_max",
        /// Panics unless 0 <= a <= b, for s[a:b:max].
        LowHigh3 = "check.low_high3",
        /// Panics unless a <= b, when a slice of length b becomes an array of length a.
        ToArray = "check.to_array",
        /// Panics unless 0 <= a <= b, for the length a given to make.
        MakeLen = "check.make_len",
        /// Panics unless 0 <= a <= b, for the capacity given to make.
        MakeCap = "check.make_cap",
    }
}

/// What must hold of a check's operands for it to pass.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Condition {
    /// The operand is not zero, or not nil.
    NotZero,
    NotNegative,
    /// `a < b` or `a <= b`, compared without a sign, so that a negative `a` fails.
    Within(Cmp),
}

impl Check {
    /// The one definition of what each check means.
    pub fn condition(self) -> Condition {
        match self {
            Check::Nil | Check::Divisor => Condition::NotZero,
            Check::Shift => Condition::NotNegative,
            Check::Bounds => Condition::Within(Cmp::Lt),
            Check::HighLen
            | Check::HighCap
            | Check::LowHigh
            | Check::MaxLen
            | Check::MaxCap
            | Check::HighMax
            | Check::LowHigh3
            | Check::ToArray
            | Check::MakeLen
            | Check::MakeCap => Condition::Within(Cmp::Le),
        }
    }

    /// Whether it compares two integers.
    pub fn is_range(self) -> bool {
        matches!(self.condition(), Condition::Within(_))
    }

    /// Whether it guards an index or slice expression, or a slice's conversion to an array.
    pub fn is_bounds(self) -> bool {
        self.is_range() && !matches!(self, Check::MakeLen | Check::MakeCap)
    }
}

named_enum! {
    /// `T` is the type that `Op::Builtin` carries. Operations on strings ignore it.
    Builtin {
        /// (slice, n) -> slice: makes room for n more elements of type T, which append then
        /// stores. It moves the elements if the capacity is too small.
        Append = "append",
        /// (to, from, n): copies n elements of type T, which may overlap.
        CopyElems = "copy_elems",
        /// (address, n): zeroes n elements of type T.
        ClearElems = "clear_elems",
        /// (address, address) -> bool: compares two variables of type T.
        Equal = "equal",
        /// (iface, iface) -> bool: compares two values of the interface type T.
        IfaceEqual = "iface_equal",
        /// (iface) -> u64: the tag of the dynamic type of a value of the interface type T, which
        /// is a hash of its name. That of nil is 0.
        TypeTag = "type_tag",
        /// (iface, descriptor): panics, as a value of the interface type T was asserted to have
        /// the described type and does not.
        FailAssertion = "fail_assertion",

        // T is `string` for the next six, or `uint8` if the result does not outlive this run of
        // the instruction's loop or function, so that a short one can be made in the stack frame.

        /// (strings...) -> string: joins two or more strings.
        Concat = "concat",
        /// (slice) -> string: copies bytes into a new string.
        StringFromBytes = "string_from_bytes",
        /// (slice) -> string: encodes runes as a new string.
        StringFromRunes = "string_from_runes",
        /// (i64) -> string: encodes one rune.
        StringFromRune = "string_from_rune",
        /// (string) -> slice: copies a string into new bytes.
        BytesFromString = "bytes_from_string",
        /// (string) -> slice: decodes a string into new runes.
        RunesFromString = "runes_from_string",
        /// (string, offset) -> (rune, next offset): decodes the rune at an offset within the string.
        DecodeRune = "decode_rune",

        /// (size hint) -> map: makes a map of type T.
        MakeMap = "make_map",
        /// (map) -> int: counts the entries of a map, which may be nil.
        MapLen = "map_len",
        /// (map, key) -> ptr: the address of the key's value, or nil. The map may be nil.
        MapFind = "map_find",
        /// (map, key) -> ptr: the address of the key's value, which is added as zero if missing.
        /// It holds until the map next changes.
        MapInsert = "map_insert",
        /// (map, key): removes a key.
        MapDelete = "map_delete",
        /// (map): removes every key.
        MapClear = "map_clear",
        /// (map) -> ptr: starts a range over a map. The iterator lives in the frame, like a slot.
        MapRange = "map_range",
        /// (iterator) -> (ptr, ptr): the addresses of the next key and value. The first is nil at
        /// the end.
        MapNext = "map_next",
    }
}

impl Builtin {
    /// Whether it makes a string or a slice whose type operand says where that may live.
    pub fn makes_text(self) -> bool {
        use Builtin::*;
        matches!(
            self,
            Concat
                | StringFromBytes
                | StringFromRunes
                | StringFromRune
                | BytesFromString
                | RunesFromString
        )
    }
}

/// The type operand of a [`Builtin::makes_text`] whose result does not escape.
pub const IN_FRAME: crate::TypeId = crate::Basic::Uint8.id();
