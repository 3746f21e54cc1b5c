//! The start of each page as plain text, for readers with no JavaScript, and for `grep`.

use ir::text::Printer;
use ir::{Change, Function, Value};

use crate::data::{Unit, split_origin};
use crate::history::{History, sentence};
use crate::{Subject, SyntaxLine};

const MOST_ROWS: usize = 200;
const DEEPEST_INDENT: usize = 40;

pub fn text(history: &History<'_>, printer: &Printer<'_>, subject: &Subject, page: &str) -> String {
    let compiled = history.compiled;
    match page {
        "index" => {
            let unit = Unit::new(history.program, &crate::Heat::new(), compiled.trace.id, None);
            first_rows(unit.numbered_lines().map(|(number, line)| format!("{number:4}  {line}")))
        }
        "tokens" => syntax(&subject.tokens),
        "ast" => syntax(&subject.tree),
        "ssa" => listing(printer, &compiled.trace.initial),
        "final" => listing(printer, history.optimized),
        "clif" => first_rows(compiled.clif.lines().map(|line| split_origin(line).0.to_owned())),
        "regalloc" => first_rows(compiled.lives.iter().map(|life| {
            format!("{} is in {} for instructions {:?}", life.value, life.home, life.rows)
        })),
        "finish" => {
            first_rows(compiled.finishing.lines().map(|line| split_origin(line).0.to_owned()))
        }
        "isel" => first_rows(compiled.code.iter().filter_map(|it| {
            Some(format!("{:40}{}", it.text, printer.inst(history.latest, it.value?)))
        })),
        "asm" => {
            first_rows(compiled.code.iter().map(|it| format!("{:04x}  {}", it.offset, it.text)))
        }
        pass => changes(history, printer, pass),
    }
}

fn first_rows(mut rows: impl Iterator<Item = String>) -> String {
    let mut first: Vec<String> = rows.by_ref().take(MOST_ROWS).collect();
    first.extend(rows.next().map(|_| "… the rest needs JavaScript".to_owned()));
    first.join("\n")
}

fn syntax(lines: &[SyntaxLine]) -> String {
    let indent = |line: &SyntaxLine| (line.depth as usize).min(DEEPEST_INDENT);
    first_rows(
        lines.iter().map(|line| format!("{}{} {}", " ".repeat(indent(line)), line.kind, line.text)),
    )
}

fn listing(printer: &Printer<'_>, func: &Function) -> String {
    first_rows(func.blocks().flat_map(|block| {
        let insts = func.insts(block).map(|inst| format!("  {}", printer.inst(func, inst)));
        std::iter::once(printer.block_header(func, block)).chain(insts)
    }))
}

/// Each event's sentence, then what it removed and made.
fn changes(history: &History<'_>, printer: &Printer<'_>, pass: &str) -> String {
    let trace = &history.compiled.trace;
    let stages = trace.stages.iter().enumerate().filter(|(_, stage)| stage.pass == pass);
    let events = stages.flat_map(|(at, stage)| {
        stage.events.iter().map(move |event| (trace.before(at), &stage.after, event))
    });
    first_rows(events.flat_map(|(before, after, event)| {
        let row = move |sign: char, value: Value| {
            let was_there = ir::EntityRef::index(value) < before.value_ids();
            format!("  {sign} {}", printer.inst(if was_there { before } else { after }, value))
        };
        let rows = event.changes.iter().filter_map(move |change| match *change {
            Change::Create { value, .. } => Some(row('+', value)),
            Change::Remove(old) | Change::Replace { old, .. } => Some(row('-', old)),
            Change::Move { value, .. } | Change::SetArg { user: value, .. } => {
                Some(row('~', value))
            }
            _ => None,
        });
        let line = history.line(event.pos).map_or(String::new(), |line| format!("Line {line}: "));
        std::iter::once(sentence(&(line + &event.remark.text))).chain(rows)
    }))
}
