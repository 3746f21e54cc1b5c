//! Which line of which function each stretch of machine code came from, through inlined calls.

use ir::{FuncId, Function, Pos, Program, SecondaryMap};
use rustc_hash::FxHashMap;
use serde::{Deserialize, Serialize};

use crate::finish::Origin;

#[derive(Clone, Copy, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Site {
    /// The function whose source this is.
    pub function: FuncId,
    /// An index into the program's files. Code that nobody wrote has none.
    pub file: Option<u32>,
    pub line: u32,
    /// The index of the site of the call that was inlined.
    pub caller: Option<u32>,
}

impl Site {
    pub fn at(program: &Program, function: FuncId, point: u32) -> Site {
        let file = program.sources.file_index(point);
        let line = file.map_or(1, |index| program.sources.files()[index].line_of(point));
        Site { function, file: file.map(|index| index as u32), line, caller: None }
    }
}

#[derive(Default, Serialize, Deserialize)]
pub struct Sites {
    pub sites: Vec<Site>,
    /// Offsets in the code, ascending from zero, each with the index of the site from there on.
    pub lines: Vec<(u32, u32)>,
}

impl Sites {
    pub fn new(program: &Program, id: FuncId, origins: &[Origin]) -> Sites {
        let func = &program.funcs[id];
        let (by_pos, by_site) = (SecondaryMap::new(), FxHashMap::default());
        let mut table = Table { program, id, func, by_pos, by_site, sites: Vec::new() };
        let mut lines = vec![(0, table.site(Pos::NONE))];
        for origin in origins.iter().filter(|origin| origin.pos != Pos::NONE) {
            let site = table.site(origin.pos);
            if lines.last().is_some_and(|&(_, last)| last != site) {
                lines.push((origin.offset, site));
            }
        }
        Sites { sites: table.sites, lines }
    }

    /// `points` are those of an `Assembled`. A wrapper has none, and goes by its declaration.
    pub fn of_assembled(program: &Program, id: FuncId, points: &[(u32, u32)]) -> Sites {
        let (declaration, mut all) = ([(0, program.funcs[id].span.lo)], Sites::default());
        for &(offset, point) in if points.is_empty() { &declaration } else { points } {
            all.lines.push((offset, all.sites.len() as u32));
            all.sites.push(Site::at(program, id, point));
        }
        all
    }
}

struct Table<'a> {
    program: &'a Program,
    id: FuncId,
    func: &'a Function,
    by_pos: SecondaryMap<Pos, Option<u32>>,
    by_site: FxHashMap<Site, u32>,
    sites: Vec<Site>,
}

impl Table<'_> {
    fn site(&mut self, pos: Pos) -> u32 {
        if let Some(index) = self.by_pos[pos] {
            return index;
        }
        let position = self.func.positions().get(pos);
        let function = position.inlined.map_or(self.id, |site| site.callee);
        let point =
            if position.point == 0 { self.program.funcs[function].span.lo } else { position.point };
        let caller = position.inlined.map(|site| self.site(site.call));
        let site = Site { caller, ..Site::at(self.program, function, point) };
        let index = *self.by_site.entry(site).or_insert_with(|| {
            self.sites.push(site);
            self.sites.len() as u32 - 1
        });
        self.by_pos[pos] = Some(index);
        index
    }
}
