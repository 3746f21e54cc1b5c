//! Reads the weighted grammar in `hunt/grammar/`.
//!
//! ```text
//! statement:
//!   3 integer | if $condition {
//!             | $body
//!             | }
//! ```
//!
//! This gives the rule `statement` an alternative of weight 3, for use where `T` is an integer.
//! [`crate::expand`] describes the tags and the holes. A line that starts with `//` is a comment.

use std::collections::BTreeMap;
use std::sync::LazyLock;

const FILES: &[&str] = &[
    include_str!("../grammar/declarations.txt"),
    include_str!("../grammar/expressions.txt"),
    include_str!("../grammar/statements.txt"),
    include_str!("../grammar/loops.txt"),
    include_str!("../grammar/memory.txt"),
    include_str!("../grammar/edges.txt"),
    include_str!("../grammar/dispatch.txt"),
    include_str!("../grammar/order.txt"),
];

pub struct Alternative {
    pub weight: u32,
    pub tags: Vec<&'static str>,
    pub lines: Vec<&'static str>,
}

pub static RULES: LazyLock<BTreeMap<&str, Vec<Alternative>>> = LazyLock::new(|| {
    let mut rules: BTreeMap<&str, Vec<Alternative>> = BTreeMap::new();
    let mut name = "";
    let lines = FILES.iter().flat_map(|file| file.lines());
    for line in lines.filter(|line| !line.is_empty() && !line.trim().starts_with("//")) {
        let Some((head, text)) = line.split_once('|') else {
            name = line.strip_suffix(':').expect("a rule's name");
            continue;
        };
        let alternatives = rules.entry(name).or_default();
        let mut words = head.split_whitespace();
        if let Some(weight) = words.next() {
            let weight = weight.parse().expect("a weight");
            alternatives.push(Alternative { weight, tags: words.collect(), lines: Vec::new() });
        }
        alternatives.last_mut().expect("an alternative to continue").lines.push(text.trim());
    }
    rules
});
