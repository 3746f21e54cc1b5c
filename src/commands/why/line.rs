//! `why FILE:LINE`: what became of one line.

use std::path::Path;

use anyhow::{Result, bail};
use frontend::Request;
use ir::{FuncId, Program, SourceFile};

use crate::driver::{Compilation, PassFlags};
use crate::output::{self, InputError};

/// `a.go:12`, or `a.go:12:3` as copied from a message.
pub fn split(target: &str) -> Option<(&str, u32)> {
    let (file, rest) = target.split_at(target.rfind(".go:")? + ".go".len());
    Some((file, rest.split(':').nth(1)?.parse().ok()?))
}

pub fn run(path: &str, number: u32, settings: &Request) -> Result<()> {
    // A file may need the rest of its package, or may be one of several programs in a folder.
    let folder = Path::new(".").join(Path::new(path).parent().unwrap_or(Path::new("")));
    let load = |target: String| {
        let request = Request {
            targets: vec![target],
            tests: path.ends_with("_test.go"),
            ..settings.clone()
        };
        Compilation::load(&request, &PassFlags::default()).map(|(compilation, _)| compilation)
    };
    let mut compilation = match load(folder.to_string_lossy().into_owned()) {
        Ok(compilation) if find(&compilation.program, path).is_some() => compilation,
        Ok(_) => load(path.into())?,
        Err(error) if Path::new(path).exists() => load(path.into()).map_err(|_| error)?,
        Err(_) => load(path.into())?,
    };
    let Some(file) = find(&compilation.program, path) else {
        bail!("{path} is not part of its package")
    };
    if !(1..=file.line_count()).contains(&number) {
        let message =
            format!("{path}:{number}: the file has only {} lines", file.text.lines().count());
        return Err(InputError(message).into());
    }
    let line = file.line_span(number);
    let own = compilation
        .program
        .funcs
        .iter()
        .filter(|(_, func)| func.attributes.target && func.has_body());
    let watched: Vec<FuncId> = own.map(|(id, _)| id).collect();
    compilation.optimize(&watched, &watched);

    let text = file.line_text(number).trim().replace(char::is_control, " ");
    let mut out = format!("{path}:{number}: {text}\n");
    let accounts = why::explain_line(&compilation.program, &compilation.trace, line);
    for account in &accounts {
        out += &format!("\n{}: {}\n", account.place, account.summary);
        for step in &account.steps {
            out += &format!("  {:11}{}\n", step.pass, step.remark.text);
            step.remark
                .notes
                .iter()
                .for_each(|note| out += &format!("  {:11}  {}\n", "", note.text));
        }
    }
    if accounts.is_empty() {
        out += "No code comes from this line: it only declares, names a value, or is constant.\n";
    }
    output::print(&out)
}

fn find(program: &Program, path: &str) -> Option<std::sync::Arc<SourceFile>> {
    let wanted = std::fs::canonicalize(path).ok()?;
    let is_it = |name: &str| std::fs::canonicalize(name).is_ok_and(|it| it == wanted);
    program.sources.files().iter().find(|file| is_it(&file.name)).cloned()
}
