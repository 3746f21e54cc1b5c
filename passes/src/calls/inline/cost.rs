//! The cost model: a body costs about one for each machine instruction, and a call has a budget
//! that grows with what inlining it is likely to win.

use ir::{FuncId, Function, Op, Reason, Remark, Scope, Value};
use rustc_hash::FxHashMap;

use super::{Site, call_sites};
use crate::Context;
use crate::analysis::weight::Weight;
use crate::analysis::{known, quick_way};

#[derive(Clone, Copy)]
pub struct Budget {
    pub most: u32,
    pub kind: &'static str,
}

const RARE: Budget = Budget { most: 8, kind: "a call that seldom runs" };
const PLAIN: Budget = Budget { most: 40, kind: "a call outside any loop" };
const RECURSIVE: Budget =
    Budget { most: 30, kind: "a function's call of itself, which is copied once" };
const IN_LOOP: Budget = Budget { most: 100, kind: "a call in a loop" };
const CLOSURE: Budget =
    Budget { most: 300, kind: "a call that is of, or is passed, a known function value" };
const HOT: Budget = Budget { most: 400, kind: "a call that the profile found hot" };

const QUICK: Budget = Budget { most: quick_way::BUDGET, kind: "the quick ways through a function" };

/// A function may take in this much, and as much again as it had.
const GROWTH: u32 = 1500;
/// The deepest inline stack.
const MAX_NESTING: usize = 24;

#[derive(Clone, Copy)]
pub struct Price {
    pub cost: u32,
    pub budget: Budget,
}

#[derive(Clone, Copy)]
pub enum Refusal {
    UnknownCallee,
    Barred(FuncId, &'static str),
    TooCostly(FuncId, Price),
    Stopped,
}

impl Refusal {
    /// Whether inlining other calls may overturn it, by revealing a function value.
    pub fn may_change(self) -> bool {
        match self {
            Refusal::UnknownCallee => true,
            Refusal::TooCostly(_, price) => price.cost <= CLOSURE.most,
            Refusal::Barred(..) | Refusal::Stopped => false,
        }
    }
}

impl Reason for Refusal {
    fn remark(&self, scope: Scope<'_>) -> Remark {
        let name = |id: FuncId| scope.program.short_name(id);
        match *self {
            Refusal::UnknownCallee => Remark::new("did not inline this call")
                .because("its target is not known")
                .rule("unknown-callee"),
            Refusal::Stopped => {
                Remark::new("did not inline this call").because("rewriting was stopped")
            }
            Refusal::Barred(id, why) => Remark::new(format!("did not inline `{}`", name(id)))
                .because(why)
                .rule("not-inlinable"),
            Refusal::TooCostly(id, Price { cost, budget }) => {
                Remark::new(format!("did not inline `{}`", name(id)))
                    .because(format!("it costs {cost}, over the budget of {}", budget.most))
                    .rule("too-costly")
                    .note(format!("the budget is that of {}", budget.kind), None)
            }
        }
    }
}

/// Whether a direct call would be inlined, so that testing for its target first can pay.
pub fn is_worth_a_guard(weight: Weight, is_in_loop: bool, is_hot: bool) -> bool {
    let budget = match () {
        () if is_hot => HOT,
        () if is_in_loop => IN_LOOP,
        () => RARE,
    };
    !weight.needs_frame && weight.cost <= budget.most
}

pub struct Model<'a> {
    cx: &'a Context<'a>,
    room: u32,
    /// Of callees that have no summary yet.
    weights: FxHashMap<FuncId, Weight>,
    sites: FxHashMap<FuncId, Vec<Site>>,
}

impl<'a> Model<'a> {
    pub fn new(func: &Function, cx: &'a Context<'a>) -> Model<'a> {
        // Measured from the function as it was built, so that running the pass again adds no room.
        let original = cx.program.funcs[cx.id].value_ids();
        let room =
            (GROWTH as usize + 2 * original).saturating_sub(func.value_ids() / 2 + original / 2);
        Model { cx, room: room as u32, weights: FxHashMap::default(), sites: FxHashMap::default() }
    }

    /// Decides, and takes the room if the answer is yes.
    pub fn judge(&mut self, func: &Function, site: Site, id: FuncId) -> Result<Price, Refusal> {
        let (cx, callee) = (self.cx, &self.cx.program.funcs[id]);
        let bar_if = |holds: bool, why| if holds { Err(Refusal::Barred(id, why)) } else { Ok(()) };
        bar_if(!callee.has_body(), "its body is not in Go")?;
        bar_if(callee.attributes.noinline, "it is marked //go:noinline")?;
        bar_if(
            callee.attributes.initializer || Some(cx.id) == cx.program.entry,
            "it runs only once",
        )?;
        let weight = match cx.summary(id) {
            Some(summary) => summary.weight,
            None => *self.weights.entry(id).or_insert_with(|| Weight::of(callee, cx.types)),
        };
        bar_if(weight.needs_frame, "it uses defer or recover, which need a frame of their own")?;

        let stack = || func.positions().stack(func.pos(site.call));
        let has_closure = passes_known_closure(func, site.call);
        // The same code may well appear twice in a chain of closures, with other captures.
        bar_if(!has_closure && stack().any(|frame| frame.callee == Some(id)), "it is recursive")?;
        bar_if(stack().count() > MAX_NESTING, "too many calls around it are inlined already")?;
        let budget = match () {
            () if site.is_cold || func.attributes.initializer && site.depth == 0 => RARE,
            () if id == cx.id => RECURSIVE,
            () if site.is_hot && cx.summary(id).is_some() => HOT,
            () if has_closure && cx.summary(id).is_some() => CLOSURE,
            () if site.depth > 0 => IN_LOOP,
            () => PLAIN,
        };
        let price = Price { cost: weight.cost, budget };
        if price.cost > budget.most {
            return Err(Refusal::TooCostly(id, price));
        }
        bar_if(price.cost > self.room, "the caller has grown too large")?;
        self.room -= price.cost;
        Ok(price)
    }

    /// The same, for a callee that was refused whole.
    pub fn judge_quick_ways(&mut self, site: Site, refusal: Refusal) -> Option<(FuncId, Price)> {
        let Refusal::TooCostly(id, whole) = refusal else { return None };
        let cost = self.cx.summary(id)?.quick_cost?;
        (!site.is_cold && cost <= whole.budget.most).then_some(())?;
        self.room = self.room.checked_sub(cost)?;
        Some((id, Price { cost, budget: QUICK }))
    }

    /// The calls in a callee.
    pub fn sites(&mut self, id: FuncId) -> &[Site] {
        self.sites.entry(id).or_insert_with(|| call_sites(self.cx.program, self.cx.callee(id)))
    }
}

fn passes_known_closure(func: &Function, call: Value) -> bool {
    func.args(call).any(|arg| matches!(func.op(known::source(func, arg)), Op::Closure { .. }))
}
