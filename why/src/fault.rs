//! The ways in which a benchmark measures the wrong thing.

use ir::Span;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum FaultKind {
    Lost,
    NoLoop,
    Timer,
    Size,
    State,
}

impl FaultKind {
    pub const ALL: [FaultKind; 5] =
        [FaultKind::Lost, FaultKind::NoLoop, FaultKind::Timer, FaultKind::Size, FaultKind::State];

    pub fn name(self) -> &'static str {
        match self {
            FaultKind::Lost => "lost",
            FaultKind::NoLoop => "noloop",
            FaultKind::Timer => "timer",
            FaultKind::Size => "size",
            FaultKind::State => "state",
        }
    }

    pub fn meaning(self) -> &'static str {
        match self {
            FaultKind::Lost => {
                "The compiler drops, folds or hoists work that the loop is there to time"
            }
            FaultKind::NoLoop => "The work does not depend on this benchmark's own b.N or b.Loop",
            FaultKind::Timer => {
                "The timer is off for the work, is reset in the loop, or runs during set-up that grows with b.N"
            }
            FaultKind::Size => "The work of one iteration grows with b.N",
            FaultKind::State => "Later iterations do much less, or ever more, than the first",
        }
    }
}

#[derive(Clone, Debug, PartialEq)]
pub struct Fault {
    pub kind: FaultKind,
    /// The variable or call at fault.
    pub span: Span,
    /// In lower case, with no full stop. Code stands between backquotes.
    pub message: String,
    pub remedy: Option<Remedy>,
}

/// A repair that is plain from the fault. A loop is given by the span of its condition.
#[derive(Clone, Debug, PartialEq)]
pub enum Remedy {
    /// Put the work in a loop.
    AddLoop,
    /// Count with the sub-benchmark's own `b`.
    UseOwnCount,
    /// Call this method of `b` just before the loop.
    CallBefore(Span, &'static str),
    /// Take out the statement at fault.
    Remove,
    /// Start each iteration with copies of these variables.
    Shadow(Span, Vec<String>),
    /// Start each iteration by rewinding this reader.
    Rewind(Span, String),
    /// Sort a fresh copy in each iteration.
    SortCopy(Span),
}

impl Fault {
    pub fn new(kind: FaultKind, span: Span, message: String) -> Fault {
        Fault { kind, span, message, remedy: None }
    }

    pub fn remedy(self, remedy: impl Into<Option<Remedy>>) -> Fault {
        Fault { remedy: remedy.into(), ..self }
    }
}
