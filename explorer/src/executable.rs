//! The page about the executable file.

use serde::Serialize;

use crate::{Executable, Region};

const MOST_SYMBOLS: usize = 300;

#[derive(Serialize)]
pub struct Page<'a> {
    size: String,
    segments: Vec<Row<'a>>,
    sections: Vec<Row<'a>>,
    symbols: Vec<Row<'a>>,
    symbol_count: usize,
}

#[derive(Serialize)]
struct Row<'a> {
    name: &'a str,
    kind: &'static str,
    address: String,
    size: String,
    /// Of the largest in its table.
    percent: u64,
    page: Option<String>,
}

impl<'a> Page<'a> {
    pub fn new(executable: &'a Executable, page_of: impl Fn(&str) -> Option<String>) -> Page<'a> {
        let rows = |regions: &'a [Region]| {
            let largest = regions.iter().map(|region| region.size).max().unwrap_or(0).max(1);
            let row = |region: &'a Region| Row {
                name: &region.name,
                kind: region.kind,
                address: if region.address == 0 {
                    "not loaded".into()
                } else {
                    format!("{:#x}", region.address)
                },
                size: size(region.size),
                percent: (region.size * 100).div_ceil(largest),
                page: page_of(&region.name),
            };
            regions.iter().filter(|region| region.size > 0).take(MOST_SYMBOLS).map(row).collect()
        };
        Page {
            size: size(executable.size),
            segments: rows(&executable.segments),
            sections: rows(&executable.sections),
            symbols: rows(&executable.symbols),
            symbol_count: executable.symbols.iter().filter(|symbol| symbol.size > 0).count(),
        }
    }
}

fn size(bytes: u64) -> String {
    match bytes {
        ..1_000 => format!("{bytes} B"),
        1_000..1_000_000 => format!("{:.1} kB", bytes as f64 / 1e3),
        _ => format!("{:.1} MB", bytes as f64 / 1e6),
    }
}
