//! Runs Go's `cgo` tool on a package.
//!
//! The tool writes a copy of each Go file in which every `C.name` is replaced. We compile the
//! user's own text instead, so that messages, remarks and pages show it. To learn the replacements,
//! the tool is given each file with one more line for each name, and only those lines are read back.

use std::collections::BTreeSet;
use std::fmt::Write;
use std::path::Path;

use ir::foreign::Package;

use crate::cache::{self, Job};
use crate::{Cache, Flags, Result, Tools, glue, tools, words};

/// The added lines claim to come from a file of this name.
const QUESTIONS: &str = "phiscope-names.go";

/// A file that imports `"C"`.
#[derive(Hash)]
pub struct GoFile<'a> {
    /// Without its directory.
    pub name: &'a str,
    pub text: &'a str,
    pub mentions: BTreeSet<Mention<'a>>,
}

/// A use of `C.name`. A function means one thing where it is called, and another elsewhere.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Mention<'a> {
    pub name: &'a str,
    pub is_called: bool,
}

/// What stands for a mention, in terms of a name that the glue declares.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Meaning {
    /// `name`: a type, a constant, a function or its address.
    Name(String),
    /// `*name`: a variable.
    Pointee(String),
    /// `name()`: a macro that is no constant.
    Result(String),
}

pub struct Translation {
    /// One more Go file for the package.
    pub glue: String,
    /// For each file, in the order of its mentions.
    pub meanings: Vec<Vec<Meaning>>,
    pub package: Package,
}

/// The files that the tool wrote: the answers for each Go file, its Go, and its C.
type Written = (Vec<String>, String, Vec<(String, String)>);

/// `package` has its path, directory and sources, and gets the rest.
pub fn translate(
    mut package: Package,
    files: &[GoFile<'_>],
    flags: &Flags,
    tools: &Tools,
    cache: Option<Cache>,
) -> Result<Translation> {
    let mut names =
        files.iter().map(|file| file.name).chain(package.sources.iter().map(|it| &**it));
    if let Some(name) = names.find(|name| !words::is_plain(name) || name.contains(['\n', '\r'])) {
        return Err(format!("invalid input file name {name:?}"));
    }
    // The tool writes the directory into comments of its output.
    if package.dir.to_string_lossy().contains(['\n', '\r']) {
        return Err(format!("invalid package directory {:?}", package.dir));
    }
    let flags = flags.complete(&package.dir, tools)?;
    (package.c_flags, package.cxx_flags, package.link_flags) = (flags.c, flags.cxx, flags.link);
    let (tool, compiler) = (tools.cgo()?, tools.compiler(false)?);
    let programs = (tools::identity(&tool), tools::identity(&compiler[0]), &compiler);
    let job = Job { cache, dir: &package.dir, generated: &[] };
    let key = (programs, &package.path, &package.c_flags, files);
    let (answers, go, c): Written = job.run(key, || run_tool(&tool, &compiler, &package, files))?;

    let unexpected = || "the output of Go's cgo tool has a form that phiscope does not know";
    let mut glue = glue::adapt_go(&go).ok_or_else(unexpected)?;
    let (mut meanings, mut aliases) = (Vec::new(), BTreeSet::new());
    for (file, answers) in files.iter().zip(&answers) {
        let lines = Vec::from_iter(answers.lines().filter_map(|it| it.trim().strip_prefix("_ = ")));
        (lines.len() == file.mentions.len()).then_some(()).ok_or_else(unexpected)?;
        let read = |(&mention, answer)| read_answer(mention, answer, &mut aliases);
        meanings.push(file.mentions.iter().zip(lines).map(read).collect());
    }
    glue.extend(aliases);
    package.generated = c.into_iter().map(|(name, text)| (name, glue::adapt_c(&text))).collect();
    Ok(Translation { glue, meanings, package })
}

fn run_tool(
    tool: &Path,
    compiler: &[String],
    package: &Package,
    files: &[GoFile<'_>],
) -> Result<(Written, Vec<String>)> {
    let texts = Vec::from_iter(files.iter().map(with_questions));
    let folder = tools::scratch(files.iter().zip(&texts).map(|(it, text)| (it.name, &**text)))?;
    let (scratch, dir) = (folder.path(), &package.dir);
    let quoted = Vec::from_iter(compiler.iter().map(|word| format!("'{word}'")));
    let mut command = std::process::Command::new(tool);
    command.current_dir(dir).env("CC", quoted.join(" ")).env("CGO_LDFLAGS", "");
    command.arg("-objdir").arg(scratch).args(["-importpath", &package.path]);
    command.arg("-trimpath").arg(format!("{}=>{}", scratch.display(), dir.display()));
    command.args(["--", "-I"]).arg(dir).args(&package.c_flags);
    command.args(files.iter().map(|file| scratch.join(file.name)));
    tools::run(&mut command).map_err(|complaint| {
        // What is wrong with an added line is wrong with the user's line too.
        Vec::from_iter(complaint.lines().filter(|line| !line.contains(QUESTIONS))).join("\n")
    })?;

    let read = |name: &str| {
        tools::read(&scratch.join(name)).map(|it| String::from_utf8_lossy(&it).into_owned())
    };
    let stems = || files.iter().map(|file| file.name.strip_suffix(".go").unwrap_or(file.name));
    let answers = stems().map(|stem| {
        let text: String = read(&format!("{stem}.cgo1.go"))?;
        Ok(text.rsplit_once("func _() {").map_or("", |it| it.1).to_owned())
    });
    let answers = answers.collect::<Result<_>>()?;
    let wrappers = Vec::from_iter(stems().map(|stem| format!("{stem}.cgo2.c")));
    let c_files = wrappers.iter().map(|it| &**it).chain(["_cgo_export.c", "_cgo_export.h"]);
    let c = c_files.map(|name| Ok((name.to_owned(), read(name)?))).collect::<Result<_>>()?;

    // The wrappers hold the preambles, so they include all that the tool has looked at.
    let mut lister = tools::command(compiler, dir);
    lister.arg("-I").arg(dir).args(&package.c_flags).args(["-w", "-M", "-MT", "out"]);
    let rules = tools::run(lister.args(wrappers.iter().map(|name| scratch.join(name))))?.out;
    let mut headers = cache::files_read(&rules, scratch);
    headers.retain(|path| !cache::is_generated(path));
    Ok(((answers, read(glue::GLUE_FILE)?, c), headers))
}

/// The tool checks no types, so it takes these lines whatever the names are.
fn with_questions(file: &GoFile<'_>) -> String {
    let mut text = format!("{}\n//line {QUESTIONS}:1\nfunc _() {{\n", file.text);
    for Mention { name, is_called } in &file.mentions {
        _ = writeln!(text, "_ = C.{name}{}", if *is_called { "()" } else { "" });
    }
    text + "}\n"
}

/// Reads an expression such as `( /*line :9:5*/*_Cvar_x /*line :9:7*/)`.
fn read_answer(mention: Mention<'_>, answer: &str, aliases: &mut BTreeSet<String>) -> Meaning {
    let pieces = answer.split("/*line ").map(|it| it.split_once("*/").map_or(it, |it| it.1));
    let text = String::from_iter(pieces);
    let text = text.trim();
    let text = if mention.is_called { text.strip_suffix("()").unwrap_or(text) } else { text };
    let inside = |text: &'_ str, open: &str| -> Option<String> {
        Some(text.strip_prefix(open)?.strip_suffix(')')?.trim().to_owned())
    };
    let text = inside(text.trim(), "(").unwrap_or_else(|| text.trim().to_owned());
    if let Some(pointer) = text.strip_prefix('*').filter(|it| it.starts_with("_Cvar_")) {
        Meaning::Pointee(pointer.to_owned())
    } else if let Some(function) = text.strip_suffix("()") {
        Meaning::Result(function.to_owned())
    } else if let Some(address) = inside(&text, "_Cgo_ptr(") {
        Meaning::Name(address)
    } else if text.starts_with("_C") {
        Meaning::Name(text)
    } else {
        // A type such as `uint32`, which the user's file might give another meaning.
        let alias = format!("_Calias_{}", mention.name);
        aliases.insert(format!("type {alias} = {text}\n"));
        Meaning::Name(alias)
    }
}
