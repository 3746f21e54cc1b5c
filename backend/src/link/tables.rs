//! The `abi::Module` that tells the runtime about the program, and the tables that it points at.

use ir::assembly::Depth;
use ir::{FuncId, SecondaryMap};
use runtime::abi;
use rustc_hash::FxHashMap;

use super::Linker;
use super::section::{Location, Section, Target, field};
use crate::symbol::Symbol;

impl Linker<'_> {
    pub(super) fn module(&mut self, entry: FuncId) -> Location {
        let at = self.sections.reserve(Section::ReadOnly, size_of::<abi::Module>() as u64, 8);
        self.point(field!(at, Module, main), Symbol::Func(entry));
        self.sections.put_word(field!(at, Module, cpu_level), self.code.cpu_level.into());
        self.put_range(field!(at, Module, text), Section::Text);
        self.put_records::<abi::Range, _>(
            field!(at, Module, roots),
            [Section::Data, Section::Zeroed].into_iter(),
            Self::put_range,
        );
        let descriptors = std::mem::take(&mut self.descriptors).into_iter();
        self.put_records::<usize, _>(
            field!(at, Module, types),
            descriptors,
            |this, at, descriptor| {
                this.sections.point(at, Target::Here(descriptor), 0);
            },
        );
        let itabs = std::mem::take(&mut self.itabs).into_iter();
        self.put_records::<abi::StaticItab, _>(
            field!(at, Module, itabs),
            itabs,
            |this, at, [interface, itab]| {
                this.point(field!(at, StaticItab, interface), interface);
                this.point(field!(at, StaticItab, itab), itab);
            },
        );
        self.sections.put_word(field!(at, Module, checks_stack), self.checks_stack.into());
        self.put_critical(field!(at, Module, critical));
        self.put_frames(at);
        self.put_depths(at);
        self.put_traps(field!(at, Module, traps));
        self.put_lines(field!(at, Module, lines));
        self.put_sites(at);
        at
    }

    /// The code comes first in the program, so its addresses are known early.
    pub(super) fn pc(&self, id: FuncId) -> u32 {
        (abi::PROGRAM_BASE + self.start_of(id).offset) as u32
    }

    fn put_range(&mut self, at: Location, section: Section) {
        let (start, size) =
            (Target::Here(Location { section, offset: 0 }), self.sections.size(section));
        self.sections.point(field!(at, Range, start), start, 0);
        self.sections.point(field!(at, Range, end), start, size as i64);
    }

    fn put_critical(&mut self, list: Location) {
        let mut spans = Vec::new();
        for function in &self.code.functions {
            let start = self.pc(function.id);
            spans.extend(
                function.assembly.critical.iter().map(|it| [start + it.start, start + it.end]),
            );
        }
        self.put_records::<abi::CodeSpan, _>(list, spans.into_iter(), |this, at, [start, end]| {
            this.sections.put_u32(field!(at, CodeSpan, start), start);
            this.sections.put_u32(field!(at, CodeSpan, end), end);
        });
    }

    /// What is dead in each frame at each call.
    fn put_frames(&mut self, module: Location) {
        let (mut sites, mut regions) = (Vec::new(), Vec::<abi::Region>::new());
        for function in self.code.functions.iter().filter(|it| !it.assembly.call_sites.is_empty()) {
            let (start, first) = (self.pc(function.id), regions.len() as u32);
            sites.extend(function.assembly.call_sites.iter().map(|site| (start, first, site)));
            regions.extend(&function.assembly.regions);
        }
        let list = field!(module, Module, call_sites);
        self.put_records::<abi::CallSite, _>(
            list,
            sites.into_iter(),
            |this, at, (start, first, site)| {
                this.sections.put_u32(field!(at, CallSite, pc), start + site.pc);
                this.sections
                    .put_u32(field!(at, CallSite, first_region), first + site.first_region);
                this.sections.put_word(field!(at, CallSite, dead), site.dead);
            },
        );
        let list = field!(module, Module, regions);
        self.put_records::<abi::Region, _>(list, regions.into_iter(), |this, at, region| {
            this.sections.put_u32(field!(at, Region, depth), region.depth);
            this.sections.put_u32(field!(at, Region, size), region.size);
            this.sections.put_u32(field!(at, Region, is_padding), region.is_padding);
        });
    }

    /// Where the assembled code is, and how to find its callers.
    fn put_depths(&mut self, module: Location) {
        let (program, end) = (self.program, abi::PROGRAM_BASE + self.sections.size(Section::Text));
        let (mut start, mut depths) = (end, Vec::new());
        for function in &self.functions {
            if let Some(code) = program.funcs[function.id].assembled() {
                let entry = self.pc(function.id);
                start = start.min(entry.into());
                depths.extend(code.depths.iter().map(|&(offset, depth)| (entry + offset, depth)));
            }
        }
        self.sections.put_word(field!(module, Module, assembly.start), start);
        self.sections.put_word(field!(module, Module, assembly.end), end);
        let list = field!(module, Module, depths);
        self.put_records::<abi::Depth, _>(list, depths.into_iter(), |this, at, (pc, depth)| {
            let bytes = match depth {
                Depth::Bytes(bytes) => bytes,
                Depth::FramePointer => abi::Depth::FRAME_POINTER,
                Depth::Unknown => abi::Depth::UNKNOWN,
            };
            this.sections.put_u32(field!(at, Depth, pc), pc);
            this.sections.put_u32(field!(at, Depth, bytes), bytes);
        });
    }

    fn put_traps(&mut self, list: Location) {
        let mut traps = Vec::new();
        for function in &self.functions {
            let start = self.pc(function.id);
            traps.extend(function.assembly.traps.iter().map(|trap| (start, trap)));
        }
        self.put_records::<abi::Trap, _>(list, traps.into_iter(), |this, at, (start, trap)| {
            this.sections.put_u32(field!(at, Trap, pc), start + trap.pc);
            this.sections.put_u32(field!(at, Trap, check), trap.check as u32);
            for (index, operand) in trap.operands.iter().enumerate() {
                let at =
                    field!(at, Trap, operands).plus((index * size_of::<abi::Operand>()) as u64);
                this.sections.put_u32(field!(at, Operand, place), operand.place as u32);
                this.sections.put_u32(field!(at, Operand, value), operand.value as u32);
            }
        });
    }

    fn put_lines(&mut self, list: Location) {
        let (mut lines, mut first_site) = (Vec::new(), 0);
        for function in &self.functions {
            let start = self.pc(function.id);
            // The first line covers the check of the stack too.
            let first = self.bodies[function.id]
                .map_or(0, |[first, _]| (abi::PROGRAM_BASE + first.offset) as u32);
            lines.extend(function.sites.lines.iter().map(|&(offset, site)| {
                (if offset == 0 { first } else { start + offset }, first_site + site)
            }));
            first_site += function.sites.sites.len() as u32;
        }
        self.put_records::<abi::Line, _>(list, lines.into_iter(), |this, at, (pc, site)| {
            this.sections.put_u32(field!(at, Line, pc), pc);
            this.sections.put_u32(field!(at, Line, site), site);
        });
    }

    /// The sites, and the functions and files that they mention.
    fn put_sites(&mut self, module: Location) {
        let (program, mut sites) = (self.program, Vec::new());
        for function in &self.functions {
            let first = sites.len() as u32;
            sites.extend(function.sites.sites.iter().map(|site| (first, site)));
        }
        let (mut functions, mut function_numbers) = (Vec::new(), SecondaryMap::new());
        let (mut files, mut file_numbers) = (vec!["<autogenerated>"], FxHashMap::default());
        self.put_records::<abi::Site, _>(
            field!(module, Module, sites),
            sites.into_iter(),
            |this, at, (first, site)| {
                let function =
                    number(&mut function_numbers[site.function], &mut functions, site.function);
                let (file, line) = site.file.map_or((0, site.line), |index| {
                    let (path, line) =
                        program.sources.files()[index as usize].claimed_line(site.line);
                    // Hashing each path would cost more than all the rest.
                    (number(file_numbers.entry(path.as_ptr()).or_default(), &mut files, path), line)
                });
                this.sections.put_u32(field!(at, Site, function), function);
                this.sections.put_u32(field!(at, Site, file), file);
                this.sections.put_u32(field!(at, Site, line), line);
                this.sections.put_u32(
                    field!(at, Site, caller),
                    site.caller.map_or(abi::Site::NO_CALLER, |caller| first + caller),
                );
            },
        );
        self.put_records::<abi::Function, _>(
            field!(module, Module, functions),
            functions.into_iter(),
            |this, at, id| {
                let func = &program.funcs[id];
                this.put_text(field!(at, Function, name), name_at_run_time(&func.name).as_bytes());
                if let Some(entry) = this.placed.get(&Symbol::Func(id)) {
                    let entry = (abi::PROGRAM_BASE + entry.offset) as u32;
                    this.sections.put_u32(field!(at, Function, entry), entry);
                }
                if func.attributes.wrapper {
                    this.sections.put_u32(field!(at, Function, flags), abi::Function::WRAPPER);
                }
            },
        );
        self.put_records::<abi::Str, _>(
            field!(module, Module, files),
            files.into_iter(),
            |this, at, name| {
                this.put_text(at, name.as_bytes());
            },
        );
    }
}

/// A function's name in tracebacks and for `runtime.FuncForPC`, which hide type arguments.
pub fn name_at_run_time(symbol: &str) -> std::borrow::Cow<'_, str> {
    // To a program, the wrapper that makes a function a value is that function.
    let name = symbol.trim_end_matches("·f").trim_end_matches(".abi0");
    match (name.find('['), name.rfind(']')) {
        (Some(open), Some(close)) => format!("{}[...{}", &name[..open], &name[close..]).into(),
        _ => name.into(),
    }
}

/// The index of `item` in `list`, which it joins the first time.
fn number<T>(known: &mut Option<u32>, list: &mut Vec<T>, item: T) -> u32 {
    *known.get_or_insert_with(|| {
        list.push(item);
        list.len() as u32 - 1
    })
}
