//! Statements that might make a bounds check go, guessed from the syntax around it.

use explorer::SyntaxLine;
use ir::{SourceMap, Span};

#[derive(Clone, PartialEq)]
pub struct Guess {
    /// The offset of the statement that it goes before.
    pub before: u32,
    pub statement: String,
    /// How it changes what the program does.
    pub caveat: String,
}

/// The syntax of one function. A node is an index in `nodes`.
pub struct Tree<'a> {
    pub sources: &'a SourceMap,
    pub nodes: &'a [SyntaxLine],
}

/// What a loop's header says of its counter.
struct Bounds {
    /// Its first value, if that might be negative.
    start: Option<String>,
    limit: String,
    is_inclusive: bool,
}

impl Tree<'_> {
    /// `is_string` says what the expression at `check` indexes.
    pub fn guesses(&self, check: Span, is_string: bool) -> Vec<Guess> {
        let indexing =
            self.around(check).find(|&it| self.is(it, "index") && self.span(it) == check);
        let Some((base, _)) = indexing.and_then(|it| self.operands(it)) else { return Vec::new() };
        if !is_plain(self.text(base)) {
            return Vec::new();
        }
        let mut guesses = Vec::from_iter(self.highest_index_first(base, check));
        for node in self.loops_around(check).collect::<Vec<_>>().into_iter().rev() {
            // `continue outer` needs its label right before the loop.
            let labels = (0..node).rev().take_while(|&it| self.is_label_of(it));
            let before = self.span(labels.last().unwrap_or(node)).lo;
            for bounds in self.bounds(node).iter().filter(|it| is_plain(&it.limit)) {
                guesses.extend(self.guard(before, base, check, bounds));
                guesses.extend(self.reslice(before, base, bounds, is_string));
            }
        }
        guesses
    }

    pub fn loops_around(&self, span: Span) -> impl Iterator<Item = usize> {
        self.around(span).filter(|&node| self.is(node, "for") || self.is(node, "range"))
    }

    fn bounds(&self, node: usize) -> Vec<Bounds> {
        let header: Vec<usize> = self.children(node).filter(|&it| !self.is(it, "block")).collect();
        if let Some(&subject) = header.last().filter(|_| self.is(node, "range")) {
            // Only one of the two will compile: the subject is a number, or has a length.
            let limits = [format!("len({})", self.text(subject)), self.text(subject).to_owned()];
            return limits.map(|limit| Bounds { start: None, limit, is_inclusive: false }).into();
        }
        let is_first = |&it: &usize| self.is(it, "define") || self.is(it, "assign");
        let init = header.first().copied().filter(|it| header.len() > 1 && is_first(it));
        let bound = |test: usize| {
            let sign = Some(&*self.nodes[test].text).filter(|sign| matches!(*sign, "<" | "<="))?;
            let (counter, limit) = self.operands(test)?;
            // Without a statement that sets it, the counter starts as it is.
            let start = match init {
                Some(init) if self.children(init).count() == 2 => self.children(init).last(),
                Some(_) => None,
                None => Some(counter).filter(|&it| self.is(it, "name")),
            };
            let start = start.filter(|&it| !self.is(it, "literal") && is_plain(self.text(it)));
            Some(Bounds {
                start: start.map(|it| self.text(it).to_owned()),
                limit: self.text(limit).to_owned(),
                is_inclusive: sign == "<=",
            })
        };
        header.iter().flat_map(|&part| self.conjuncts(part)).filter_map(bound).collect()
    }

    fn conjuncts(&self, node: usize) -> Vec<usize> {
        match self.operands(node).filter(|_| self.nodes[node].text == "&&") {
            Some((left, right)) => [self.conjuncts(left), self.conjuncts(right)].concat(),
            None => vec![node],
        }
    }

    /// One test before the loop, of both ends of its range.
    fn guard(&self, before: u32, base: usize, check: Span, bounds: &Bounds) -> Option<Guess> {
        let (length, sign) =
            (format!("len({})", self.text(base)), if bounds.is_inclusive { "<=" } else { "<" });
        let low = bounds.start.iter().map(|start| format!("{start} < 0"));
        let high = (length != bounds.limit).then(|| format!("{length} {sign} {}", bounds.limit));
        let test =
            Some(low.chain(high).collect::<Vec<_>>().join(" || ")).filter(|it| !it.is_empty())?;
        Some(Guess {
            before,
            statement: format!("if {test} {{ panic(\"out of range\") }}"),
            caveat: format!(
                "This panics before the loop starts. Input that is valid today will panic too, if the loop would have ended, or skipped `{}`, before going out of range.",
                self.sources.text(check)
            ),
        })
    }

    fn reslice(&self, before: u32, base: usize, bounds: &Bounds, is_string: bool) -> Option<Guess> {
        let (name, limit) = (self.text(base), &bounds.limit);
        let is_apt = self.is(base, "name") && bounds.start.is_none() && !bounds.is_inclusive;
        let change = match is_string {
            true => {
                format!("If `{name}` is shorter than `{limit}`, this panics before the loop starts")
            }
            false => format!(
                "This tests the capacity, not the length, so it can turn a panic into a result. If the capacity is less than `{limit}`, it panics before the loop starts"
            ),
        };
        (is_apt && *limit != format!("len({name})")).then(|| Guess {
            before,
            statement: format!("{name} = {name}[:{limit}]"),
            caveat: format!("{change}, even on input that is valid today because the loop ends early. It also changes `len({name})`, and panics on a negative limit."),
        })
    }

    /// Constant indices that rise, as in `b[0] | b[1]<<8`, need only the last of their checks.
    fn highest_index_first(&self, base: usize, check: Span) -> Option<Guess> {
        let name = self.text(base);
        let block =
            self.around(check).filter(|&it| self.is(it, "block") || self.is(it, "case")).last()?;
        let constant = |node: usize| {
            let (other, index) = self.operands(node).filter(|_| self.is(node, "index"))?;
            let index: u64 = self.text(index).parse().ok()?;
            (self.text(other) == name).then_some((node, index))
        };
        let constants: Vec<_> = self.inside(block).filter_map(constant).collect();
        let &(first, lowest) = constants.first()?;
        let &(last, highest) =
            constants.iter().rev().max_by_key(|it| it.1).filter(|it| it.1 > lowest)?;
        let statement =
            self.children(block).find(|&it| self.span(it).contains(self.span(first)))?;
        let may_skip = |node: usize| {
            let SyntaxLine { kind, text, .. } = &self.nodes[node];
            matches!(*kind, "if" | "for" | "range" | "switch" | "type switch" | "select" | "goto")
                || matches!(&**text, "&&" | "||")
        };
        let change = match (statement..last).any(may_skip) {
            true => format!(
                "Short input that is valid today, because it never gets as far as `{name}[{highest}]`, will now panic."
            ),
            false => format!(
                "If `{name}` is too short, it panics before any of the other indices is tried."
            ),
        };
        Some(Guess {
            before: self.span(statement).lo,
            statement: format!("_ = {name}[{highest}]"),
            caveat: format!("This has one check of its own. {change}"),
        })
    }

    /// Whether the next node is the statement that this one labels.
    fn is_label_of(&self, node: usize) -> bool {
        self.is(node, "label") && self.children(node).next().is_some()
    }

    fn around(&self, span: Span) -> impl Iterator<Item = usize> {
        (0..self.nodes.len()).filter(move |&node| self.span(node).contains(span))
    }

    fn inside(&self, parent: usize) -> impl Iterator<Item = usize> {
        let depth = self.nodes[parent].depth;
        (parent + 1..self.nodes.len()).take_while(move |&node| self.nodes[node].depth > depth)
    }

    fn children(&self, parent: usize) -> impl Iterator<Item = usize> {
        self.inside(parent).filter(move |&it| self.nodes[it].depth == self.nodes[parent].depth + 1)
    }

    fn operands(&self, node: usize) -> Option<(usize, usize)> {
        Some((self.children(node).next()?, self.children(node).nth(1)?))
    }

    fn is(&self, node: usize, kind: &str) -> bool {
        self.nodes[node].kind == kind
    }

    fn span(&self, node: usize) -> Span {
        self.nodes[node].span
    }

    fn text(&self, node: usize) -> &str {
        self.sources.text(self.span(node))
    }
}

/// A statement that repeats an expression must not repeat a call or a receive.
fn is_plain(text: &str) -> bool {
    !text.replace("len(", "").contains(['(', '\n', '`']) && !text.contains("<-")
}
