//! One text as pieces of another. Most variants differ from the first compilation in a few places.

use rustc_hash::FxHashMap;
use serde::Serialize;

/// A shorter match takes more room to name than to spell.
const SHORTEST_MATCH: usize = 16;

#[derive(Debug, PartialEq, Serialize)]
#[serde(untagged)]
pub enum Piece<'a> {
    /// An offset in the base, and a length.
    Copy(usize, usize),
    Text(&'a str),
}

/// Both texts are ASCII, so that offsets mean the same to the scripts.
pub struct Base<'a> {
    text: &'a str,
    /// Where each short stretch first stands.
    offsets: FxHashMap<&'a [u8], usize>,
}

impl<'a> Base<'a> {
    pub fn new(text: &'a str) -> Base<'a> {
        let stretches = text.as_bytes().windows(SHORTEST_MATCH).enumerate().rev();
        Base { text, offsets: stretches.map(|(at, stretch)| (stretch, at)).collect() }
    }

    pub fn pieces<'b>(&self, other: &'b str) -> Vec<Piece<'b>> {
        let (mut pieces, mut spelled_from, mut at) = (Vec::new(), 0, 0);
        while let Some(stretch) = other.as_bytes().get(at..at + SHORTEST_MATCH) {
            let Some(&from) = self.offsets.get(stretch) else {
                at += 1;
                continue;
            };
            let pairs = self.text[from..].bytes().zip(other[at..].bytes());
            let len = pairs.take_while(|(a, b)| a == b).count();
            pieces.extend((spelled_from < at).then(|| Piece::Text(&other[spelled_from..at])));
            pieces.push(Piece::Copy(from, len));
            at += len;
            spelled_from = at;
        }
        pieces.push(Piece::Text(&other[spelled_from..]));
        pieces
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_what_differs_is_spelled() {
        let base = Base::new("the quick brown fox jumps over the lazy dog again");
        assert_eq!(
            base.pieces("the quick brown cat jumps over the lazy dog!"),
            [Piece::Copy(0, 16), Piece::Text("cat"), Piece::Copy(19, 24), Piece::Text("!")]
        );
        assert_eq!(base.pieces("short"), [Piece::Text("short")]);
    }
}
