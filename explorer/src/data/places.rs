//! Positions as the scripts see them. A unit is the text of a function, a body is that text or
//! one inlined copy of it, and a place is an expression of one body. So lines of different files,
//! and two copies of one callee, never collide.

use ir::{FuncId, Function, Pos, Program, Span};
use rustc_hash::FxHashMap;
use serde::Serialize;

use super::strings::ABSENT;
use crate::Heat;

#[derive(Serialize)]
pub struct Unit<'a> {
    name: &'a str,
    file: &'a str,
    line: u32,
    text: &'a str,
    /// The lines that have a share of the profile, with that share.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    heat: Vec<(u32, f64)>,
    /// The function's own index page, if it has one.
    page: Option<String>,
    #[serde(skip)]
    span: Span,
    /// The byte offset after each character that is not ASCII, and how many more bytes than UTF-16
    /// units there are up to it.
    #[serde(skip)]
    surplus: Vec<(u32, u32)>,
}

impl<'a> Unit<'a> {
    pub fn new(program: &'a Program, heat: &Heat, id: FuncId, page: Option<String>) -> Unit<'a> {
        let (name, span) = (program.short_name(id), program.funcs[id].span);
        let Some(file) = program.sources.file(span.lo) else {
            return Unit {
                name,
                file: "",
                line: 1,
                text: "",
                heat: Vec::new(),
                page,
                span: Span::NONE,
                surplus: Vec::new(),
            };
        };
        let line = file.line_of(span.lo);
        let span = file.line_span(line).to(file.line_span(file.line_of(span.hi)));
        let text = file.slice(span);
        let wide = text.char_indices().filter(|(_, letter)| !letter.is_ascii());
        let surplus = wide.scan(0, |sum, (at, letter)| {
            *sum += (letter.len_utf8() - letter.len_utf16()) as u32;
            Some(((at + letter.len_utf8()) as u32, *sum))
        });
        Unit {
            name,
            file: file.name.rsplit('/').next().unwrap_or(""),
            line,
            text,
            heat: heat
                .range(span.lo..span.hi)
                .map(|(&at, &share)| (file.line_of(at), share))
                .collect(),
            page,
            span,
            surplus: surplus.collect(),
        }
    }

    pub fn holds(&self, span: Span) -> bool {
        span != Span::NONE && self.span.contains(span)
    }

    /// An offset of the source map, as an index into a JavaScript string of this text.
    pub fn offset(&self, offset: u32) -> u32 {
        let bytes = offset.clamp(self.span.lo, self.span.hi) - self.span.lo;
        let before = self.surplus.partition_point(|&(end, _)| end <= bytes);
        bytes - before.checked_sub(1).map_or(0, |last| self.surplus[last].1)
    }

    pub fn numbered_lines(&self) -> impl Iterator<Item = (u32, &'a str)> {
        (self.line..).zip(self.text.lines())
    }
}

pub struct Places<'a> {
    heat: &'a Heat,
    program: &'a Program,
    func: &'a Function,
    page_of: &'a dyn Fn(FuncId) -> Option<String>,
    pub units: Vec<Unit<'a>>,
    /// The unit, and the place of the call.
    pub bodies: Vec<(usize, i32)>,
    /// The body, then the offsets of the start, the end and the operator.
    pub places: Vec<[u32; 4]>,
    unit_ids: FxHashMap<FuncId, usize>,
    body_ids: FxHashMap<(FuncId, i32), usize>,
    place_ids: FxHashMap<(usize, Span, u32), i32>,
    known: FxHashMap<Pos, i32>,
}

impl<'a> Places<'a> {
    pub fn new(
        program: &'a Program,
        heat: &'a Heat,
        id: FuncId,
        func: &'a Function,
        page_of: &'a dyn Fn(FuncId) -> Option<String>,
    ) -> Places<'a> {
        Places {
            program,
            heat,
            func,
            page_of,
            units: vec![Unit::new(program, heat, id, None)],
            bodies: vec![(0, ABSENT)],
            places: Vec::new(),
            unit_ids: FxHashMap::from_iter([(id, 0)]),
            body_ids: FxHashMap::default(),
            place_ids: FxHashMap::default(),
            known: FxHashMap::default(),
        }
    }

    /// Inlined code that nobody wrote, such as a wrapper's, takes the place of its call.
    pub fn of(&mut self, pos: Pos) -> i32 {
        if let Some(&known) = self.known.get(&pos) {
            return known;
        }
        let position = self.func.positions().get(pos);
        let place = self.beside(pos, position.span, position.point);
        let place = place.or_else(|| Some(self.of(position.inlined?.call))).unwrap_or(ABSENT);
        self.known.insert(pos, place);
        place
    }

    /// The place of `span` in the body that `pos` is in, if it is there.
    pub fn beside(&mut self, pos: Pos, span: Span, point: u32) -> Option<i32> {
        let body = self.body_holding(pos, span)?;
        let unit = &self.units[self.bodies[body].0];
        Some(*self.place_ids.entry((body, span, point)).or_insert_with(|| {
            self.places.push([
                body as u32,
                unit.offset(span.lo),
                unit.offset(span.hi),
                unit.offset(point),
            ]);
            self.places.len() as i32 - 1
        }))
    }

    /// Every place of the function's own body, with the offset of its operator in the source map.
    pub fn points(&self) -> Vec<(u32, i32)> {
        let mut points: Vec<_> = self
            .place_ids
            .iter()
            .filter(|(key, _)| key.0 == 0)
            .map(|(&(_, _, point), &place)| (point, place))
            .collect();
        points.sort_unstable();
        points
    }

    fn body_holding(&mut self, pos: Pos, span: Span) -> Option<usize> {
        let Some(site) = self.func.positions().get(pos).inlined else {
            return self.units[0].holds(span).then_some(0);
        };
        let call = Some(self.of(site.call)).filter(|&call| call != ABSENT)?;
        let unit = *self.unit_ids.entry(site.callee).or_insert_with(|| {
            self.units.push(Unit::new(
                self.program,
                self.heat,
                site.callee,
                (self.page_of)(site.callee),
            ));
            self.units.len() - 1
        });
        self.units[unit].holds(span).then(|| {
            *self.body_ids.entry((site.callee, call)).or_insert_with(|| {
                self.bodies.push((unit, call));
                self.bodies.len() - 1
            })
        })
    }
}
