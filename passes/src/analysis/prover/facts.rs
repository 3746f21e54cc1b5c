//! Facts, and finding those about an atom that hold at a point.

use cranelift_entity::entity_impl;
use ir::{Block, PrimaryMap, SecondaryMap, Value};
use smallvec::SmallVec;

use super::atoms::{Atom, Linear};
use super::points::{Extent, Point};

/// How many of the leads on an atom a search looks at, nearest first.
const MOST_LEADS: usize = 32;

#[derive(Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct FactId(u32);
entity_impl!(FactId, "fact");

/// `form >= 0`, wherever each of `provided` is at least zero.
pub struct Fact {
    pub form: Linear,
    pub provided: Vec<Linear>,
    pub extent: Extent,
    pub source: Source,
}

#[derive(Clone, Debug)]
pub enum Source {
    /// A branch or switch was taken, or a check passed.
    Test(Value),
    /// A loop's counter and its limit are both multiples of the step.
    Stride(Value),
    /// What an operation means.
    Definition(Atom),
    /// A guess at an invariant of this loop header, to be proved before it is used.
    Conjecture(Block),
    /// It was proved for every edge into the block, from these facts.
    Invariant(Block, Vec<FactId>),
}

/// Something to try when an atom stands in the way.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Lead {
    Fact(FactId),
    /// Some fact bounds this atom, which is made of the one in the way, from below or above.
    Through {
        atom: Atom,
        from_below: bool,
    },
    /// Every edge into this block says something about the atom.
    Cases(Block),
}

#[derive(Clone, Copy)]
struct Entry {
    lead: Lead,
    extent: Extent,
    /// The nearest earlier entry whose extent includes this one's.
    enclosing: Option<u32>,
}

#[derive(Clone, Default)]
pub struct About {
    /// In the order of their starting points.
    entries: Vec<Entry>,
    /// Made when they are first needed.
    pub definitions: Option<SmallVec<[FactId; 4]>>,
    /// Those proved so far, and the hypotheses of the inductions under way.
    pub invariants: Vec<FactId>,
}

#[derive(Default)]
pub struct Facts {
    pub all: PrimaryMap<FactId, Fact>,
    pub about: SecondaryMap<Atom, About>,
}

impl Facts {
    pub fn add(
        &mut self,
        form: Linear,
        provided: &[Linear],
        extent: Extent,
        source: Source,
    ) -> FactId {
        self.all.push(Fact { form: form.reduced(), provided: provided.to_vec(), extent, source })
    }

    /// Leads must be filed in the order of their starting points.
    pub fn file(&mut self, atom: Atom, lead: Lead, extent: Extent) {
        // A run of checks like those of `s[0]` to `s[7]` would crowd out the fact that implies them.
        if self.leads(atom, extent.start).any(|known| self.implies(known, lead)) {
            return;
        }
        let entries = &mut self.about[atom].entries;
        let last = entries.len().checked_sub(1).map(|index| index as u32);
        let enclosing = chain(entries, last)
            .find(|&index| entries[index as usize].extent.contains(extent.start));
        entries.push(Entry { lead, extent, enclosing });
    }

    fn implies(&self, known: Lead, new: Lead) -> bool {
        let (Lead::Fact(known), Lead::Fact(new)) = (known, new) else { return false };
        let (known, new) = (&self.all[known], &self.all[new]);
        matches!(known.source, Source::Test(_))
            && known.provided.is_empty()
            && known.form.terms() == new.form.terms()
            && known.form.constant <= new.form.constant
    }

    pub fn mentions(&self, atom: Atom) -> bool {
        !self.about[atom].entries.is_empty()
    }

    /// The leads on an atom that hold at a point, nearest first.
    ///
    /// Extents nest, so each of them encloses the last entry that starts by that point.
    pub fn leads(&self, atom: Atom, at: Point) -> impl Iterator<Item = Lead> {
        let entries = &self.about[atom].entries;
        let last = entries.partition_point(|entry| entry.extent.start <= at).checked_sub(1);
        let around =
            chain(entries, last.map(|index| index as u32)).map(|index| entries[index as usize]);
        let holding = around.take(4 * MOST_LEADS).filter(move |entry| entry.extent.contains(at));
        holding.take(MOST_LEADS).map(|entry| entry.lead)
    }
}

fn chain(entries: &[Entry], from: Option<u32>) -> impl Iterator<Item = u32> {
    std::iter::successors(from, |&index| entries[index as usize].enclosing)
}
