//! Where a value came from: a span of source, and the calls that it was inlined through.

use cranelift_entity::{PrimaryMap, entity_impl};

use crate::{FuncId, Span};

/// An index into one function's [`Positions`].
#[derive(Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Pos(u32);
entity_impl!(Pos, "p");

impl Pos {
    /// The position of code that nobody wrote.
    pub const NONE: Pos = Pos(0);
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Position {
    /// The whole expression or statement.
    pub span: Span,
    /// The offset that messages and tracebacks point at: an operator, `[` or `(`.
    pub point: u32,
    pub inlined: Option<InlineSite>,
}

/// The body of `callee`, copied in place of the call at `call`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct InlineSite {
    pub callee: FuncId,
    pub call: Pos,
}

/// One level of an inline stack.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Frame {
    /// The inlined function that this level is in, or `None` for the function itself.
    pub callee: Option<FuncId>,
    pub span: Span,
    pub point: u32,
}

/// A function's positions. The table only grows, and a call precedes what was inlined at it.
#[derive(Clone, Debug, PartialEq)]
pub struct Positions(PrimaryMap<Pos, Position>);

impl Default for Positions {
    fn default() -> Positions {
        Positions(PrimaryMap::from_iter([Position::default()]))
    }
}

impl Positions {
    pub(crate) fn add(&mut self, position: Position) -> Pos {
        match self.0.last() {
            Some((last, same)) if *same == position => last,
            _ => self.0.push(position),
        }
    }

    pub(crate) fn len(&self) -> usize {
        self.0.len()
    }

    pub fn iter(&self) -> impl ExactSizeIterator<Item = Position> {
        self.0.values().copied()
    }

    pub fn get(&self, pos: Pos) -> Position {
        self.0[pos]
    }

    /// The inline stack of `pos`, innermost first.
    pub fn stack(&self, pos: Pos) -> impl Iterator<Item = Frame> {
        let caller = |inner: &Position| inner.inlined.map(|site| self.get(site.call));
        std::iter::successors(Some(self.get(pos)), caller).map(|at| Frame {
            callee: at.inlined.map(|site| site.callee),
            span: at.span,
            point: at.point,
        })
    }

    /// Where `pos` is in the function's own text: itself, or the call that brought it in.
    pub fn outermost(&self, pos: Pos) -> Frame {
        self.stack(pos).last().expect("a stack has at least one frame")
    }
}
