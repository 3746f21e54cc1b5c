//! Which of Intel's instructions each of Go's names means.
//!
//! Most names are Intel's, perhaps with a letter for the size. Only the others are listed here.

use iced_x86::Mnemonic;
use smallvec::SmallVec;

use crate::forms;

/// An instruction of Intel's, and what the name says of its operands.
#[derive(Clone, Copy)]
pub struct Meaning {
    pub mnemonic: Mnemonic,
    /// The bytes in the first and in the second general operand, in Intel's order.
    pub sizes: [Option<u32>; 2],
    /// The bytes of a vector in memory, where the registers do not tell.
    pub vector_size: Option<u32>,
}

/// Go says `L` where Intel says `D` for 32 bits, and `O` where Intel says `DQ` for 128.
/// A letter after a slash is the size.
#[rustfmt::skip]
const RENAMED: &[(&str, &str)] = &[
    ("CALL", "CALL/Q"), ("JMP", "JMP/Q"), ("UNDEF", "UD2"), ("ICEBP", "INT1"),
    ("MOVQ", "MOV/Q MOVQ MOVQ2DQ MOVDQ2Q"), ("MOVD", "MOV/Q MOVQ"), ("MOVL", "MOV/L MOVD"),
    ("MOVLQSX", "MOVSXD/Q"), ("MOVLQZX", "MOV/L"), ("MOVQOZX", "MOVQ MOVQ2DQ"),
    ("MOVO", "MOVDQA"), ("MOVOA", "MOVDQA"), ("MOVOU", "MOVDQU"), ("MOVNTO", "MOVNTDQ"),
    ("MOVHPS", "MOVHPS MOVLHPS"), ("MOVLPS", "MOVLPS MOVHLPS"), ("MASKMOVOU", "MASKMOVDQU"),
    ("MOVBEWW", "MOVBE/W"), ("MOVBELL", "MOVBE/L"), ("MOVBEQQ", "MOVBE/Q"),
    ("IMUL3W", "IMUL/W"), ("IMUL3L", "IMUL/L"), ("IMUL3Q", "IMUL/Q"),
    ("SALB", "SHL/B"), ("SALW", "SHL/W"), ("SALL", "SHL/L"), ("SALQ", "SHL/Q"),
    ("SHLW", "SHL/W SHLD/W"), ("SHLL", "SHL/L SHLD/L"), ("SHLQ", "SHL/Q SHLD/Q"),
    ("SHRW", "SHR/W SHRD/W"), ("SHRL", "SHR/L SHRD/L"), ("SHRQ", "SHR/Q SHRD/Q"),
    ("MOVSL", "MOVSD"), ("CMPSL", "CMPSD"), ("LODSL", "LODSD"), ("SCASL", "SCASD"),
    ("STOSL", "STOSD"), ("INSL", "INSD"), ("OUTSL", "OUTSD"), ("IRETL", "IRETD"),
    ("PADDL", "PADDD"), ("PSUBL", "PSUBD"), ("PCMPEQL", "PCMPEQD"), ("PCMPGTL", "PCMPGTD"),
    ("PSLLL", "PSLLD"), ("PSRLL", "PSRLD"), ("PSRAL", "PSRAD"), ("PSLLO", "PSLLDQ"),
    ("PSRLO", "PSRLDQ"), ("PSHUFL", "PSHUFD"), ("PACKSSLW", "PACKSSDW"), ("PMADDWL", "PMADDWD"),
    ("PMULULQ", "PMULUDQ"), ("PUNPCKHLQ", "PUNPCKHDQ"), ("PUNPCKHWL", "PUNPCKHWD"),
    ("PUNPCKLLQ", "PUNPCKLDQ"), ("PUNPCKLWL", "PUNPCKLWD"),
    ("CVTPD2PL", "CVTPD2DQ"), ("CVTPS2PL", "CVTPS2DQ"), ("CVTPL2PD", "CVTDQ2PD"),
    ("CVTPL2PS", "CVTDQ2PS"), ("CVTTPD2PL", "CVTTPD2DQ"), ("CVTTPS2PL", "CVTTPS2DQ"),
    ("CVTSL2SD", "CVTSI2SD/L"), ("CVTSQ2SD", "CVTSI2SD/Q"), ("CVTSL2SS", "CVTSI2SS/L"),
    ("CVTSQ2SS", "CVTSI2SS/Q"), ("CVTSD2SL", "CVTSD2SI/L"), ("CVTSD2SQ", "CVTSD2SI/Q"),
    ("CVTSS2SL", "CVTSS2SI/L"), ("CVTSS2SQ", "CVTSS2SI/Q"), ("CVTTSD2SL", "CVTTSD2SI/L"),
    ("CVTTSD2SQ", "CVTTSD2SI/Q"), ("CVTTSS2SL", "CVTTSS2SI/L"), ("CVTTSS2SQ", "CVTTSS2SI/Q"),
];

/// In the order of their codes: Go's name for each condition, Intel's, and others that a jump takes.
#[rustfmt::skip]
const CONDITIONS: [&[&str]; 16] = [
    &["OS", "O"], &["OC", "NO"], &["CS", "B", "C", "NAE", "LO"], &["CC", "AE", "NB", "NC", "HS"],
    &["EQ", "E", "Z"], &["NE", "NE", "NZ"], &["LS", "BE", "NA"], &["HI", "A", "NBE"],
    &["MI", "S"], &["PL", "NS"], &["PS", "P", "PE"], &["PC", "NP", "PO"],
    &["LT", "L", "NGE"], &["GE", "GE", "NL"], &["LE", "LE", "NG"], &["GT", "G", "NLE"],
];

/// The code of a conditional jump's condition.
pub fn jump_condition(name: &str) -> Option<u8> {
    let condition = name.strip_prefix('J')?;
    CONDITIONS.iter().position(|names| names.contains(&condition)).map(|code| code as u8)
}

/// The byte of a prefix, which Go writes as an instruction of its own.
pub fn prefix(name: &str) -> Option<u8> {
    match name {
        "LOCK" => Some(0xf0),
        "REPN" | "XACQUIRE" => Some(0xf2),
        "REP" | "XRELEASE" => Some(0xf3),
        _ => None,
    }
}

/// Empty for a name that is unknown.
pub fn meanings(name: &str) -> SmallVec<[Meaning; 4]> {
    if let Some((_, list)) = RENAMED.iter().find(|&&(known, _)| known == name) {
        let one = |entry: &str| match entry.split_once('/') {
            Some((intel, letter)) => sized(intel, [size(letter), None]),
            None => sized(entry, [None; 2]),
        };
        return list.split(' ').filter_map(one).collect();
    }
    by_rule(name).into_iter().collect()
}

fn by_rule(name: &str) -> Option<Meaning> {
    let intel = |go: &str| CONDITIONS.iter().find(|names| names[0] == go).map(|names| names[1]);
    let part = |from: usize, to: usize| name.get(from..to.min(name.len())).unwrap_or("");
    let last = name.len().saturating_sub(1);
    let (stem, letter) = (part(0, last), part(last, name.len()));
    if let ("SET", Some(condition)) = (part(0, 3), intel(part(3, 9))) {
        sized(&format!("SET{condition}"), [None; 2])
    } else if let ("CMOV", bytes @ Some(_), Some(condition)) =
        (part(0, 4), size(part(4, 5)), intel(part(5, 9)))
    {
        sized(&format!("CMOV{condition}"), [bytes, None])
    } else if let ("MOV", from @ Some(_), to @ Some(_), kind @ ("ZX" | "SX")) =
        (part(0, 3), size(part(3, 4)), size(part(4, 5)), part(5, 9))
    {
        sized(&format!("MOV{kind}"), [to, from])
    } else if let Some(exact) = sized(name, [None; 2]) {
        // `ADD` is Intel's, but leaves the size open.
        Some(exact).filter(|it| !forms::needs_size(it.mnemonic))
    } else if let Some(index) = ["X", "Y", "Z"].iter().position(|&it| it == letter) {
        Some(Meaning { vector_size: Some(16 << index), ..sized(stem, [None; 2])? })
    } else if stem == "CRC32" {
        sized(stem, [None, Some(size(letter)?)])
    } else {
        sized(stem, [Some(size(letter)?), None])
    }
}

fn sized(intel: &str, sizes: [Option<u32>; 2]) -> Option<Meaning> {
    Some(Meaning { mnemonic: forms::mnemonic(intel)?, sizes, vector_size: None })
}

fn size(letter: &str) -> Option<u32> {
    ["B", "W", "L", "Q"].iter().position(|&known| known == letter).map(|index| 1 << index)
}
