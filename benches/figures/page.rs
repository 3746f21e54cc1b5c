//! Puts measured tables into `docs/performance.md`, between comments that name them.

use std::fs;

use anyhow::{Context, Result};

use crate::measure::root;

const PAGE: &str = "performance.md";

/// A Markdown table. The cells of the header and of each row are separated by `|`.
pub fn table(header: &str, rows: &[String]) -> String {
    let rule = "|---".to_owned() + &"|--:".repeat(header.matches('|').count());
    let rows: String = rows.iter().map(|row| format!("| {row} |\n")).collect();
    format!("| {header} |\n{rule}|\n{rows}")
}

pub fn replace_section(name: &str, text: &str) -> Result<()> {
    let page = fs::read_to_string(root().join("docs").join(PAGE))?;
    let (start, end) = (format!("<!-- {name} -->\n"), "<!-- end -->");
    let (before, rest) =
        page.split_once(&start).with_context(|| format!("{PAGE} lacks {start}"))?;
    let (_, after) = rest.split_once(end).with_context(|| format!("{PAGE} lacks {end}"))?;
    write(PAGE, &format!("{before}{start}{text}{end}{after}"))
}

pub fn write(name: &str, text: &str) -> Result<()> {
    let docs = root().join("docs");
    let draft = docs.join(format!(".{name}"));
    fs::write(&draft, text)?;
    Ok(fs::rename(draft, docs.join(name))?)
}
