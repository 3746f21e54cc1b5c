//! Classes of pointers, with one level of flow (Das, "Unification-based Pointer Analysis with
//! Directional Assignments", 2000).
//!
//! Each class has one class for the pointers stored in its objects, its *content*. An assignment is
//! a flow, which has a direction: `p = q` holds `q` for as long as `p`, and not the reverse. But
//! `p` and `q` may now point to one object, so their contents are merged, as Steensgaard does.

use ir::{LoopId, Loops, Value};

pub type Class = usize;

/// How long something that holds a pointer lives.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Lifetime {
    /// Nothing holds it but SSA values.
    #[default]
    Unheld,
    /// One iteration of this loop.
    Iteration(LoopId),
    Call,
    /// Longer than the call: the caller holds it.
    Caller,
    /// Anything may hold it. This instruction let it go.
    Escaped(Value),
}

impl Lifetime {
    pub fn within(around: Option<LoopId>) -> Lifetime {
        around.map_or(Lifetime::Call, Lifetime::Iteration)
    }

    /// The shortest lifetime that covers both.
    pub fn join(self, other: Lifetime, loops: &Loops) -> Lifetime {
        use Lifetime::{Call, Caller, Escaped, Iteration, Unheld};
        match (self, other) {
            (Unheld, it) | (it, Unheld) => it,
            (Escaped(by), _) | (_, Escaped(by)) => Escaped(by),
            (Caller, _) | (_, Caller) => Caller,
            (Call, _) | (_, Call) => Call,
            (Iteration(a), Iteration(b)) => {
                let mut around_a = std::iter::successors(Some(a), |&inner| loops[inner].parent);
                Lifetime::within(around_a.find(|&id| loops.contains(id, loops[b].header)))
            }
        }
    }
}

#[derive(Clone, Copy)]
struct Node {
    parent: Class,
    content: Option<Class>,
    lifetime: Lifetime,
}

pub struct Classes<'a> {
    nodes: Vec<Node>,
    /// Each as `(to, from)`. Once all are known, they name representatives and are sorted.
    flows: Vec<(Class, Class)>,
    loops: &'a Loops,
}

impl<'a> Classes<'a> {
    /// The classes `0..count`, all apart.
    pub fn new(count: usize, loops: &'a Loops) -> Classes<'a> {
        let nodes =
            (0..count).map(|parent| Node { parent, content: None, lifetime: Lifetime::Unheld });
        Classes { nodes: nodes.collect(), flows: Vec::new(), loops }
    }

    pub fn fresh(&mut self) -> Class {
        self.nodes.push(Node {
            parent: self.nodes.len(),
            content: None,
            lifetime: Lifetime::Unheld,
        });
        self.nodes.len() - 1
    }

    pub fn find(&mut self, mut class: Class) -> Class {
        while self.nodes[class].parent != class {
            self.nodes[class].parent = self.nodes[self.nodes[class].parent].parent;
            class = self.nodes[class].parent;
        }
        class
    }

    pub fn content(&mut self, class: Class) -> Class {
        self.known_content(class).unwrap_or_else(|| {
            let (class, content) = (self.find(class), self.fresh());
            *self.nodes[class].content.insert(content)
        })
    }

    pub fn known_content(&mut self, class: Class) -> Option<Class> {
        let class = self.find(class);
        self.nodes[class].content.map(|content| self.find(content))
    }

    /// Notes that a pointer of one class is copied into another.
    pub fn flow(&mut self, from: Class, to: Class) {
        self.flows.push((to, from));
        let content = self.content(from);
        match self.known_content(to) {
            Some(other) => self.unify(content, other),
            None => {
                let to = self.find(to);
                self.nodes[to].content = Some(content);
            }
        }
    }

    /// Merges two classes, and so their contents.
    fn unify(&mut self, a: Class, b: Class) {
        let mut next = Some((a, b));
        while let Some((a, b)) =
            next.take().map(|(a, b)| (self.find(a), self.find(b))).filter(|(a, b)| a != b)
        {
            let (kept, merged) = (a.min(b), self.nodes[a.max(b)]);
            self.nodes[a.max(b)].parent = kept;
            self.hold(kept, merged.lifetime);
            next = self.nodes[kept].content.zip(merged.content);
            self.nodes[kept].content = self.nodes[kept].content.or(merged.content);
        }
    }

    /// Notes that a pointer of this class is held for that long. Returns whether that is news.
    pub fn hold(&mut self, class: Class, lifetime: Lifetime) -> bool {
        let class = self.find(class);
        let longer = self.nodes[class].lifetime.join(lifetime, self.loops);
        std::mem::replace(&mut self.nodes[class].lifetime, longer) != longer
    }

    /// A pointer is held as long as any copy of it is, and as any object that it is stored in.
    /// Call this after the last flow.
    pub fn propagate(&mut self) {
        let mut flows = std::mem::take(&mut self.flows);
        flows.iter_mut().for_each(|(to, from)| (*to, *from) = (self.find(*to), self.find(*from)));
        flows.sort_unstable();
        self.flows = flows;
        let is_held = |&class: &Class| {
            self.nodes[class].parent == class && self.nodes[class].lifetime != Lifetime::Unheld
        };
        let mut pending: Vec<Class> = (0..self.nodes.len()).filter(is_held).collect();
        let mut held = Vec::new();
        while let Some(holder) = pending.pop() {
            held.extend(self.known_content(holder));
            held.extend(self.sources(holder));
            let lifetime = self.nodes[holder].lifetime;
            pending.extend(held.drain(..).filter(|&class| self.hold(class, lifetime)));
        }
    }

    /// The classes that flow straight into a representative, after [`Classes::propagate`].
    pub fn sources(&self, class: Class) -> impl Iterator<Item = Class> {
        let first = self.flows.partition_point(|&(to, _)| to < class);
        self.flows[first..].iter().take_while(move |flow| flow.0 == class).map(|flow| flow.1)
    }

    pub fn lifetime(&mut self, class: Class) -> Lifetime {
        let class = self.find(class);
        self.nodes[class].lifetime
    }
}
