//! The SSA form that phiscope's stages share.
//!
//! A [`Program`] holds [`Function`]s, which are graphs of [`Block`]s of [`Value`]s. What a value
//! computes is its [`Op`]. Passes change a function only through an [`Editor`], which writes each
//! change and its reason to a [`Trace`].
//!
//! Invariants:
//! - An id is never reused, and always means the same computation.
//! - Every reachable block ends in one terminator, and the entry block has no predecessor.
//! - A value's definition dominates its uses.
//! - Unreachable blocks are garbage that `dce` collects: no analysis looks into them, and they
//!   may mention values that are gone.

#[macro_use]
mod named;

mod analysis;
pub mod assembly;
mod blame;
mod builder;
mod change;
pub mod clock;
mod editor;
pub mod eval;
pub mod foreign;
mod function;
mod int;
pub mod interpret;
mod op;
mod position;
mod program;
mod reachable;
mod remark;
mod routine;
mod source;
mod target;
pub mod text;
mod trace;
mod ty;
mod types;
mod variables;
pub mod vector;
mod verify;

pub use analysis::{Cfg, Dominators, Loop, LoopId, Loops, Use, Uses};
pub use blame::blame;
pub use builder::Builder;
pub use change::{Change, Place};
pub use cranelift_entity::{EntityRef, EntitySet, PrimaryMap, SecondaryMap};
pub use editor::{Editor, Reason, Scope, because, without_backquotes};
pub use function::{Attributes, Block, Edge, EdgeId, Function, Linkage, Signature, Value, Values};
pub use int::{Int, IntTy};
pub use op::{
    Atomic, BinOp, Builtin, Check, Cmp, Condition, Effects, IN_FRAME, Immediate, MachineOp, Op,
    Routine, RuntimeData, UnOp,
};
pub use position::{Frame, InlineSite, Pos, Position, Positions};
pub use program::{Address, Data, FuncId, Global, GlobalId, Program, StrId, without_folders};
pub use reachable::Item;
pub use remark::{Claim, Kind, Note, Remark};
pub use source::{LineDirective, Location, SourceFile, SourceMap, Span};
pub use target::{Passing, Piece, Record, Role, Target};
pub use trace::{Event, FunctionTrace, Outcome, PassRole, Stage, Trace};
pub use ty::{FloatTy, Lane, Ty, part};
pub use types::{
    Basic, ChanDir, Field, InterfaceMethod, Layout, Method, Name, TypeId, TypeKind, TypeName, Types,
};
pub use variables::{Variable, Variables};
pub use vector::VectorOp;
pub use verify::{Fault, verify};
