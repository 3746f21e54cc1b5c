//! The build cache: what the last build of a target made of each function.
//!
//! An entry holds a function's summary and, if it was emitted, its machine code. It is used when
//! the function still has the same [`fingerprint`], so the executable is the one that a build
//! without the cache gives. The cache only saves time: whatever goes wrong with it is a miss.

mod digest;
mod fingerprint;
mod folder;
mod labels;

use backend::{Code, Compiled};
use ir::{FuncId, Function, Item, Program};
use passes::{Optimization, Plan, Recalled};
use rayon::prelude::*;
use rustc_hash::FxHashMap;
use serde::{Deserialize, Serialize};

use fingerprint::{Fingerprint, Fingerprints};
pub use folder::{FOR_C, File, folder};
use labels::{Labels, Renumbering};

/// A program that imports fewer values than this is compiled in about the time that caching takes.
const WORTH_CACHING: usize = 4000;

/// What a cache file holds. Its ids are those of the program that it was written for.
#[derive(Serialize, Deserialize)]
struct Contents<L, E> {
    labels: L,
    /// Each an encoded [`Entry`], so that they can be read in parallel.
    entries: Vec<E>,
}

#[derive(Serialize, Deserialize)]
struct Entry<R, C> {
    id: FuncId,
    fingerprint: Fingerprint,
    recalled: R,
    code: Option<C>,
}

pub struct Cache {
    file: File,
    labels: Labels,
    fingerprints: Fingerprints,
    recalled: FxHashMap<FuncId, Recalled>,
    code: FxHashMap<FuncId, Compiled>,
    /// Whether it has learnt something that its file lacks.
    is_changed: bool,
}

impl Cache {
    /// Whether a program imports enough to gain from the cache.
    pub fn is_worthwhile(program: &Program, plan: &Plan) -> bool {
        let funcs = plan.waves.iter().flatten().map(|&id| &program.funcs[id]);
        let imported = funcs.filter(|func| !func.attributes.target);
        imported.map(Function::value_ids).sum::<usize>() >= WORTH_CACHING
    }

    /// Reads what `file` knows of the program.
    pub fn open(file: File, program: &Program, plan: &Plan) -> Cache {
        let labels = Labels::new(program);
        let (fingerprints, entries) = rayon::join(
            || fingerprint::of_functions(program, plan, &labels),
            || read(&file, &labels).unwrap_or_default(),
        );
        let (mut recalled, mut code) = (FxHashMap::default(), FxHashMap::default());
        for entry in entries {
            if fingerprints[entry.id] == entry.fingerprint {
                recalled.insert(entry.id, entry.recalled);
                code.extend(entry.code.map(|code| (entry.id, code)));
            }
        }
        Cache { file, labels, fingerprints, recalled, code, is_changed: false }
    }

    pub fn recalled(&self) -> &FxHashMap<FuncId, Recalled> {
        &self.recalled
    }

    /// What a function's code mentions, if the cache has that code.
    pub fn mentions(&self, id: FuncId) -> Option<&[Item]> {
        self.recalled.get(&id)?.mentions.as_deref()
    }

    /// Learns the new summaries, and the mentions of the functions that are about to be lowered.
    pub fn learn(&mut self, program: &Program, plan: &Plan, done: &Optimization, fresh: &[FuncId]) {
        for &id in plan.waves.iter().flatten() {
            let Some(summary) = done.summary(id) else { continue };
            let is_emitted = fresh.binary_search(&id).is_ok();
            if is_emitted || !self.recalled.contains_key(&id) {
                let mentions = is_emitted.then(|| program.funcs[id].mentions());
                self.recalled.insert(id, Recalled { summary: summary.clone(), mentions });
                self.is_changed = true;
            }
        }
    }

    /// Saves what is new in `code`, and adds to it the rest of `funcs`.
    pub fn complete(mut self, code: &mut Code, funcs: &[FuncId]) {
        if self.is_changed {
            self.write(code);
        }
        code.extend(funcs.iter().filter_map(|id| self.code.remove(id)));
    }

    fn write(&self, fresh: &Code) -> Option<()> {
        let encode = |(&id, recalled)| {
            let code = fresh.function(id).or_else(|| self.code.get(&id));
            let entry = Entry { id, fingerprint: self.fingerprints[id], recalled, code };
            postcard::to_stdvec(&entry).ok().map(serde_bytes::ByteBuf::from)
        };
        let entries = self.recalled.par_iter().map(encode).collect::<Option<_>>()?;
        self.file.write(&postcard::to_stdvec(&Contents { labels: &self.labels, entries }).ok()?)
    }
}

/// The entries that can be put in the ids of the program that has these labels.
fn read(file: &File, labels: &Labels) -> Option<Vec<Entry<Recalled, Compiled>>> {
    let bytes = file.read()?;
    let contents: Contents<Labels, &[u8]> = postcard::from_bytes(&bytes).ok()?;
    let renumbering = Renumbering::new(&contents.labels, labels);
    let decode = |bytes| renumbered(postcard::from_bytes(bytes).ok()?, &renumbering);
    Some(contents.entries.into_par_iter().filter_map(decode).collect())
}

fn renumbered(
    mut entry: Entry<Recalled, Compiled>,
    renumbering: &Renumbering<'_>,
) -> Option<Entry<Recalled, Compiled>> {
    entry.id = renumbering.func(entry.id)?;
    let mut mentions = entry.recalled.mentions.iter_mut().flatten();
    mentions.try_for_each(|item| renumbering.apply(item.as_immediate()))?;
    if let Some(code) = &mut entry.code {
        code.id = entry.id;
        code.references().try_for_each(|id| renumbering.apply(id))?;
        code.sites.sites.iter_mut().try_for_each(|site| renumbering.move_site(site))?;
    }
    Some(entry)
}
