//! The tokens and the tree of each function, cut from those of its file.

use std::collections::{BTreeMap, BTreeSet};

use explorer::SyntaxLine;
use frontend::DumpLine;
use ir::{FuncId, Program};
use rayon::prelude::*;

/// By the index of the file.
pub struct Syntax(BTreeMap<usize, [Vec<DumpLine>; 2]>);

impl Syntax {
    pub fn new(program: &Program, funcs: &[FuncId]) -> Syntax {
        let sources = &program.sources;
        let mut files: BTreeSet<usize> =
            funcs.iter().filter_map(|&id| sources.file_index(program.funcs[id].span.lo)).collect();
        files.retain(|&index| sources.files()[index].name.ends_with(".go"));
        let dump = |index: usize| {
            let file = &sources.files()[index];
            (index, [frontend::dump_tokens(file), frontend::dump_ast(file)])
        };
        Syntax(files.into_par_iter().map(dump).collect())
    }

    pub fn of(&self, program: &Program, id: FuncId) -> (Vec<SyntaxLine>, Vec<SyntaxLine>) {
        let span = program.funcs[id].span;
        let Some(dumps) = program.sources.file_index(span.lo).and_then(|index| self.0.get(&index))
        else {
            return Default::default();
        };
        let cut = |lines: &Vec<DumpLine>| {
            let inside = || lines.iter().filter(|line| span.contains(line.span));
            let top = inside().map(|line| line.depth).min().unwrap_or(0);
            inside()
                .map(|line| SyntaxLine {
                    kind: line.kind,
                    text: line.text.clone(),
                    depth: line.depth - top,
                    span: line.span,
                })
                .collect()
        };
        dumps.each_ref().map(cut).into()
    }
}
