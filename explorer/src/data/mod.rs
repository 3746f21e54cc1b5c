//! One function's first IR and its log, as the `RawFunction` of `scripts/types.js`. Every later
//! state is replayed from these in the browser, which is why the pages are small.

pub mod delta;
mod forms;
mod log;
mod places;
mod strings;

use std::collections::{BTreeMap, BTreeSet};

use ir::text::Printer;
use ir::{Block, Change, EntityRef, Function, Op, Pos, Ty, Value, Values};
use rustc_hash::FxHashMap;
use serde::Serialize;

use crate::history::History;
use crate::{Subject, SyntaxLine, Topic, mnemonics, registers};
use forms::{Part, Shape};
use log::{RawEvent, id};
use strings::{ABSENT, Strings};

pub use places::{Places, Unit};

type RawForm = (i32, &'static str, i32, Vec<Part>, Vec<Part>);
/// The pass's role, whether that is to clean up, and its events.
type RawRun = (&'static str, bool, Vec<RawEvent>);
type RawBlock = (Vec<i32>, Vec<i32>, Vec<Vec<i32>>, u8);

#[derive(Serialize)]
pub struct RawFunction<'a> {
    strings: Vec<String>,
    units: Vec<Unit<'a>>,
    bodies: Vec<(usize, i32)>,
    places: Vec<[u32; 4]>,
    forms: Vec<RawForm>,
    values: Vec<Vec<i32>>,
    blocks: Vec<Option<RawBlock>>,
    runs: Vec<(usize, RawRun)>,
    pipeline: &'a [&'static str],
    clif: Vec<(&'a str, i32)>,
    finish: Vec<(&'a str, i32)>,
    code: Vec<(u32, String, &'a str, i32, i32)>,
    opinions: Vec<(i32, Topic, &'static str)>,
    fixes: Vec<RawFix<'a>>,
    checks: BTreeSet<i32>,
    searches: Vec<(i32, usize)>,
    homes: Vec<&'a str>,
    lives: Vec<[u32; 5]>,
    spills: Vec<(i32, u32, i32)>,
    go_code: &'a [(String, u32, String)],
    merges: Vec<(i32, i32, usize)>,
    #[serde(flatten)]
    words: &'a Words,
}

/// What the pages say about the function, which changes with the switches.
#[derive(Serialize)]
pub struct Words {
    /// The badge and the sentence of each page.
    pub pages: BTreeMap<&'static str, (String, String)>,
    pub findings: String,
    pub effects: String,
}

#[derive(Serialize)]
struct RawFix<'a> {
    place: i32,
    line: u32,
    statement: &'a str,
    caveat: &'a str,
}

impl<'a> RawFunction<'a> {
    /// `pipeline` has every stage, also those that are switched off in `history`.
    pub fn new(
        history: &History<'a>,
        printer: &Printer<'_>,
        subject: &'a Subject,
        pipeline: &'a [&'static str],
        mut places: Places<'a>,
        words: &'a Words,
    ) -> RawFunction<'a> {
        let (compiled, mut strings) = (history.compiled, Strings::default());
        let (forms, values) = encode_values(history, printer, &mut strings, &mut places);
        let (mut slots, mut runs) = (pipeline.iter().enumerate(), Vec::new());
        for stage in &compiled.trace.stages {
            let (at, _) = slots
                .find(|&(_, &pass)| pass == stage.pass)
                .expect("a variant only leaves passes out");
            let events =
                stage.events.iter().map(|event| log::encode(event, &mut strings, &mut places));
            let run = (stage.role.name(), stage.role.cleans_up(), events.collect());
            runs.extend(Some((at, run)).filter(|_| !stage.events.is_empty()));
        }
        let code = compiled.code.iter().map(|instruction| {
            let op = instruction.value.map(|value| history.latest.op(value));
            let about = strings.optional(mnemonics::explain(&instruction.text, op).as_deref());
            let bytes = instruction.bytes.iter().flat_map(|byte| [byte >> 4, byte & 15]);
            let bytes = bytes.filter_map(|digit| char::from_digit(digit.into(), 16)).collect();
            (
                instruction.offset,
                bytes,
                &*instruction.text,
                instruction.value.map_or(ABSENT, id),
                about,
            )
        });
        let code = code.collect();

        let homes = registers::homes(&compiled.lives);
        let lives = compiled.lives.iter().map(|life| {
            let home = homes.iter().position(|&home| home == life.home).unwrap_or(0);
            [life.value.index() as u32, life.part, home as u32, life.rows.start, life.rows.end]
        });
        let lives = lives.collect();
        let spills = registers::spills(history).into_iter();
        let spills = spills.map(|it| (id(it.value), it.part, strings.index(&it.cause))).collect();

        let left = history.optimized;
        let insts = left.blocks().flat_map(|block| left.insts(block));
        let checks =
            insts.filter(|&it| matches!(left.op(it), Op::Check(check) if check.is_bounds()));
        let checks = checks.map(|check| places.of(left.pos(check))).collect();
        let points = places.points();
        let at = |wanted: u32| {
            let first = points.partition_point(|&(point, _)| point < wanted);
            points[first..]
                .iter()
                .take_while(move |&&(point, _)| point == wanted)
                .map(|&(_, place)| place)
        };
        let opinions = subject
            .opinions
            .iter()
            .flat_map(|it| at(it.point).map(|place| (place, it.topic, it.text)));
        let fixes = subject.fixes.iter().flat_map(|fix| {
            at(fix.point).map(|place| RawFix {
                place,
                line: fix.line,
                statement: &fix.statement,
                caveat: &fix.caveat,
            })
        });
        let searches = subject
            .searches
            .iter()
            .flat_map(|&(point, tried)| at(point).map(move |it| (it, tried)));
        RawFunction {
            opinions: opinions.collect(),
            fixes: fixes.collect(),
            searches: searches.collect(),
            merges: compiled
                .merges
                .iter()
                .map(|(&old, it)| (id(old), id(it.heir), it.event))
                .collect(),
            strings: strings.all,
            units: places.units,
            bodies: places.bodies,
            places: places.places,
            blocks: encode_blocks(&compiled.trace.initial),
            clif: compiled.clif.lines().map(split_origin).collect(),
            finish: compiled.finishing.lines().map(split_origin).collect(),
            go_code: &subject.go_code,
            checks,
            homes,
            lives,
            spills,
            forms,
            values,
            runs,
            pipeline,
            code,
            words,
        }
    }
}

/// The `SyntaxLine`s of `scripts/types.js`.
pub fn encode_syntax<'a>(
    unit: &Unit<'_>,
    lines: &'a [SyntaxLine],
) -> Vec<(&'static str, &'a str, u32, u32, u32)> {
    let encode = |line: &'a SyntaxLine| {
        (line.kind, &*line.text, line.depth, unit.offset(line.span.lo), unit.offset(line.span.hi))
    };
    lines.iter().map(encode).collect()
}

/// JSON with nothing but ASCII in it.
pub fn json(value: &impl Serialize) -> String {
    let json = serde_json::to_string(value).expect("the data has only strings for keys");
    let mut ascii = String::with_capacity(json.len());
    for unit in json.encode_utf16() {
        match u8::try_from(unit) {
            Ok(byte) if byte.is_ascii() => ascii.push(byte.into()),
            _ => ascii += &format!("\\u{unit:04x}"),
        }
    }
    ascii
}

/// A script that sets one field of `window.phiscope`.
pub fn script(field: &str, value: &impl Serialize) -> String {
    format!("(window.phiscope ??= {{}}).{field} = {};\n", json(value))
}

/// The same for a large value. It stays text, from which variants take their pieces.
pub fn text_script(field: &str, json: &str) -> String {
    let quoted = json.replace('\\', "\\\\").replace('\'', "\\'");
    format!("(window.phiscope ??= {{}}).{field} = '{quoted}';\n")
}

fn encode_values(
    history: &History<'_>,
    printer: &Printer<'_>,
    strings: &mut Strings,
    places: &mut Places<'_>,
) -> (Vec<RawForm>, Vec<Vec<i32>>) {
    let (program, func, initial) =
        (history.program, history.latest, &history.compiled.trace.initial);
    let first =
        (0..initial.value_ids()).map(|index| initial.args(Value::new(index)).collect::<Values>());
    let later =
        history.entries.iter().flat_map(|entry| &entry.event.changes).filter_map(|change| {
            match change {
                Change::Create { args, .. } => Some(args.clone()),
                _ => None,
            }
        });
    let (mut forms, mut shapes, mut values) = (Vec::new(), FxHashMap::default(), Vec::new());
    for (index, args) in first.chain(later).enumerate() {
        let value = Value::new(index);
        let shape = Shape {
            op: func.op(value),
            ty: func.ty(value),
            operand: args.first().map(|&arg| func.ty(arg)),
        };
        let (form, ty) = *shapes.entry(shape).or_insert_with(|| {
            let (name, about) =
                (strings.index(shape.op.name()), strings.index(shape.op.description()));
            forms.push((
                name,
                shape.kind(),
                about,
                shape.readable(program, printer),
                shape.exact(printer),
            ));
            let ty = (shape.ty != Ty::Void).then(|| printer.ty(shape.ty));
            (forms.len() as i32 - 1, strings.optional(ty.as_deref()))
        });
        // What SSA construction made and dropped again was never part of the function.
        let is_real = index >= initial.value_ids() || !initial.is_removed(value);
        let (pos, variable) =
            if is_real { (func.pos(value), func.variable(value)) } else { (Pos::NONE, None) };
        let name = strings.optional(variable.map(|span| program.sources.text(span)));
        let declared =
            variable.and_then(|span| places.beside(pos, span, span.lo)).unwrap_or(ABSENT);
        values.push(
            [form, ty, places.of(pos), name, declared]
                .into_iter()
                .chain(args.into_iter().map(id))
                .collect(),
        );
    }
    (forms, values)
}

fn encode_blocks(func: &Function) -> Vec<Option<RawBlock>> {
    let encode = |block: Block| {
        let edge = |edge| {
            [id(func.target(edge))].into_iter().chain(func.edge_args(edge).map(id)).collect()
        };
        let params = func.params(block).iter().copied().map(id).collect();
        (
            params,
            func.insts(block).map(id).collect(),
            func.edges(block).map(edge).collect(),
            func.is_cold(block).into(),
        )
    };
    let mut blocks = vec![None; func.block_ids()];
    func.blocks().for_each(|block| blocks[block.index()] = Some(encode(block)));
    blocks
}

/// Takes off the `@001f` that starts a line of CLIF: the id of the value that it came from.
pub fn split_origin(line: &str) -> (&str, i32) {
    let origin = line.strip_prefix('@').and_then(|rest| rest.split_once(' '));
    let origin = origin.and_then(|(hex, rest)| Some((rest, i32::from_str_radix(hex, 16).ok()?)));
    let (text, value) = origin.unwrap_or((line, ABSENT));
    (text.trim(), value)
}
