//! One text as pieces of another. Most variants differ from the first compilation in a few places,
//! and the pages of a packed site repeat each other.

use rustc_hash::FxHashMap;
use serde::Serialize;

/// A shorter match takes more room to name than to spell.
const SHORTEST_MATCH: usize = 16;
/// Deflate does better with a shorter repeat.
const SHORTEST_REPEAT: usize = 48;
/// A whole site is too large to index at every byte.
const REPEAT_STRIDE: usize = 16;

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
    shortest: usize,
    /// Where each short stretch first stands.
    offsets: FxHashMap<&'a [u8], usize>,
}

impl<'a> Base<'a> {
    pub fn new(text: &'a str) -> Base<'a> {
        Base::sampled(text, SHORTEST_MATCH, 1)
    }

    fn sampled(text: &'a str, shortest: usize, stride: usize) -> Base<'a> {
        let stretches = text.as_bytes().windows(shortest).enumerate().step_by(stride).rev();
        let mut offsets = FxHashMap::default();
        for (at, stretch) in stretches {
            offsets.insert(stretch, at);
        }
        Base { text, shortest, offsets }
    }

    pub fn pieces<'b>(&self, other: &'b str) -> Vec<Piece<'b>> {
        self.pieces_within(other, |_| self.text.len())
    }

    /// A piece that starts at `at` may copy from before `limit(at)`.
    fn pieces_within<'b>(&self, other: &'b str, limit: impl Fn(usize) -> usize) -> Vec<Piece<'b>> {
        let (mut pieces, mut spelled_from, mut at) = (Vec::new(), 0, 0);
        while let Some(stretch) = other.as_bytes().get(at..at + self.shortest) {
            let Some(&found) = self.offsets.get(stretch).filter(|&&it| it < limit(at)) else {
                at += 1;
                continue;
            };
            // The match may have begun between two samples.
            let before = self.text[..found].bytes().rev();
            let back = agreeing(before, other[spelled_from..at].bytes().rev());
            let (from, start) = (found - back, at - back);
            let len = agreeing(self.text[from..limit(start)].bytes(), other[start..].bytes());
            if len < self.shortest {
                at += 1;
                continue;
            }
            pieces.extend((spelled_from < start).then(|| Piece::Text(&other[spelled_from..start])));
            pieces.push(Piece::Copy(from, len));
            at = start + len;
            spelled_from = at;
        }
        pieces.push(Piece::Text(&other[spelled_from..]));
        pieces
    }
}

/// A text as pieces of its own earlier parts. Deflate finds only the repeats that are near.
pub fn without_repeats(text: &str) -> Vec<Piece<'_>> {
    Base::sampled(text, SHORTEST_REPEAT, REPEAT_STRIDE).pieces_within(text, |at| at)
}

fn agreeing(a: impl Iterator<Item = u8>, b: impl Iterator<Item = u8>) -> usize {
    a.zip(b).take_while(|(a, b)| a == b).count()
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

    #[test]
    fn a_repeat_copies_only_what_is_already_there() {
        let line: String = (0..40).map(|number| format!("{number},")).collect();
        let text = format!("a{line}bc{line}{}", "x".repeat(500));
        let (pieces, mut rebuilt) = (without_repeats(&text), String::new());
        assert!(pieces.contains(&Piece::Copy(1, line.len())));
        for piece in pieces {
            match piece {
                Piece::Copy(from, len) => rebuilt.extend_from_within(from..from + len),
                Piece::Text(text) => rebuilt += text,
            }
        }
        assert_eq!(rebuilt, text);
    }
}
