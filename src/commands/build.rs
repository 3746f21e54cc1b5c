//! `phiscope build`, and the reports that `run` shares with it.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use anyhow::{Context, Result, ensure};
use clap::{Args, ValueEnum};
use frontend::Request;
use ir::text::Printer;
use ir::{FuncId, Program, SourceFile};

use crate::cli::{PassFlags, TargetFlags};
use crate::driver::Compilation;
use crate::output::InputError;
use crate::report::{self, ReportFlags};
use crate::{output, select};

/// Indenting further would make the dump of a long chain grow with its square.
const DEEPEST_INDENT: u32 = 100;

#[derive(Args)]
pub struct Flags {
    /// The file to write, or an existing directory to write it in
    #[arg(short = 'o', value_name = "FILE")]
    output: Option<PathBuf>,
    /// Stop at this stage, and print it; `obj` writes an ELF object
    #[arg(long, value_name = "STAGE")]
    emit: Option<Emit>,
    /// Print the import path of each target
    #[arg(short = 'v')]
    verbose: bool,
    #[command(flatten)]
    compile: CompileFlags,
}

#[derive(Args)]
pub struct CompileFlags {
    #[command(flatten)]
    pub target: TargetFlags,
    #[command(flatten)]
    pub passes: PassFlags,
    #[command(flatten)]
    report: ReportFlags,
    /// Print the machine code, beside its source lines
    #[arg(short = 'S')]
    assembly: bool,
}

impl CompileFlags {
    /// With no reports.
    pub fn quiet(target: &TargetFlags, passes: &PassFlags) -> CompileFlags {
        CompileFlags {
            target: target.clone(),
            passes: passes.clone(),
            report: ReportFlags::default(),
            assembly: false,
        }
    }

    pub fn has_reports(&self) -> bool {
        self.looks_inside() || self.report.time_passes
    }

    fn looks_inside(&self) -> bool {
        self.assembly || self.report.needs_trace()
    }
}

#[derive(Clone, Copy, PartialEq, Eq, ValueEnum)]
pub enum Emit {
    Tokens,
    Ast,
    /// After the passes, before lowering
    Ssa,
    Clif,
    Obj,
}

/// An executable or an object file, and its default name.
pub struct Product {
    pub name: String,
    pub bytes: Vec<u8>,
}

pub fn run(flags: &Flags) -> Result<()> {
    let request = flags.compile.target.request();
    let targets = frontend::list_targets(&request).map_err(InputError::from)?;
    if flags.verbose {
        targets.iter().for_each(|target| eprintln!("{}", target.path));
    }
    let folder = flags.output.as_deref().filter(|path| output::is_folder(path));
    let write = |request: &Request| {
        let Some(Product { name, bytes }) = compile_request(request, &flags.compile, flags.emit)?
        else {
            return Ok(());
        };
        let path = match (folder, &flags.output) {
            (Some(folder), _) => folder.join(name),
            (None, Some(file)) => file.clone(),
            // As under Go, building several packages only shows that they build.
            (None, None) if targets.len() > 1 && flags.emit.is_none() => return Ok(()),
            (None, None) => name.into(),
        };
        output::write_elf(&path, &bytes, if flags.emit.is_some() { 0o666 } else { 0o777 })
    };
    if targets.len() == 1 || folder.is_none() || flags.emit.is_some() {
        let mut programs = targets.iter().filter(|target| target.is_program(&request));
        let is_one_file = flags
            .output
            .as_deref()
            .is_some_and(|it| folder.is_none() && it != Path::new("/dev/null"));
        ensure!(
            !is_one_file || programs.nth(1).is_none(),
            "cannot write several programs to one file; give -o a directory"
        );
        return write(&request);
    }
    let mut programs = targets.iter().filter(|target| target.is_program(&request)).peekable();
    ensure!(programs.peek().is_some(), "no main packages to build");
    programs.try_for_each(|it| write(&Request { targets: it.arguments.clone(), ..request.clone() }))
}

/// Compiles, and prints the reports. A library gives no product, unless as an object file.
pub fn compile(flags: &CompileFlags, emit: Option<Emit>) -> Result<Option<Product>> {
    compile_request(&flags.target.request(), flags, emit)
}

fn compile_request(
    request: &Request,
    flags: &CompileFlags,
    emit: Option<Emit>,
) -> Result<Option<Product>> {
    let (mut compilation, name) = Compilation::load(request, &flags.passes)?;
    let selected = select::functions(&compilation.program, flags.report.func.as_deref())?;
    let product = match emit {
        Some(Emit::Tokens) => {
            print_syntax(&compilation.program, &selected, flags, frontend::dump_tokens)?
        }
        Some(Emit::Ast) => {
            print_syntax(&compilation.program, &selected, flags, frontend::dump_ast)?
        }
        None if compilation.program.entry.is_some() && !flags.looks_inside() => {
            Some(compilation.executable()?.bytes)
        }
        _ => translate(&mut compilation, &selected, flags, emit)?,
    };
    if flags.report.time_passes {
        output::print(&report::times(&compilation.times))?;
    }
    // Nothing has to wait for each function to be freed.
    rayon::spawn(|| drop(compilation));
    let name = if emit.is_some() { name + ".o" } else { name };
    Ok(product.map(|bytes| Product { name, bytes }))
}

fn translate(
    compilation: &mut Compilation,
    selected: &[FuncId],
    flags: &CompileFlags,
    emit: Option<Emit>,
) -> Result<Option<Vec<u8>>> {
    // A function that was asked for by name is shown even if the program no longer calls it.
    let roots = compilation.roots();
    let shown_roots =
        [&roots[..], if flags.report.func.is_some() || emit.is_some() { selected } else { &[] }]
            .concat();
    compilation.optimize(&shown_roots, if flags.report.needs_trace() { selected } else { &[] });
    let linked = compilation.program.reachable(&roots);
    let shown = if shown_roots == roots {
        linked.clone()
    } else {
        compilation.program.reachable(&shown_roots)
    };
    let is_selected = |id: FuncId| selected.binary_search(&id).is_ok();
    if flags.report.checks {
        output::print(&report::checks(&compilation.program, &compilation.trace, &shown, selected))?;
    }
    if emit == Some(Emit::Ssa) {
        let Compilation { program, trace, .. } = compilation;
        output::print(
            &(flags.report.of_trace(program, trace) + &Printer::new(program).excerpt(selected)),
        )?;
        return Ok(None);
    }

    compilation.lower(&shown);
    output::print(&flags.report.of_trace(&compilation.program, &compilation.trace))?;
    let mut code = compilation.generate(&shown, emit == Some(Emit::Clif))?;
    let program = &compilation.program;
    for &id in shown.iter().filter(|&&id| is_selected(id)) {
        if flags.assembly {
            output::print(
                &code.disassemble(program, id).context("no code was generated")?.render(program),
            )?;
        }
        if let Some(clif) = code.clif(id) {
            output::print(&format!("; {}\n{clif}\n", program.funcs[id].name))?;
        }
    }
    Ok(match emit {
        Some(Emit::Obj) => Some(backend::object(program, &code)?),
        None if program.entry.is_some() => {
            if shown != linked {
                code = compilation.generate(&linked, false)?;
            }
            Some(compilation.link(&code)?.bytes)
        }
        None => compilation.compile_c().map(|_| None)?,
        Some(_) => None,
    })
}

/// Prints the files that hold the selected functions, or with `-func` just those functions.
fn print_syntax(
    program: &Program,
    selected: &[FuncId],
    flags: &CompileFlags,
    dump: fn(&Arc<SourceFile>) -> Vec<frontend::DumpLine>,
) -> Result<Option<Vec<u8>>> {
    let spans: Vec<ir::Span> = selected.iter().map(|&id| program.funcs[id].span).collect();
    let is_shown = |line: &frontend::DumpLine| {
        flags.report.func.is_none() || spans.iter().any(|it| it.contains(line.span))
    };
    let mut files: Vec<usize> =
        spans.iter().filter_map(|span| program.sources.file_index(span.lo)).collect();
    files.sort_unstable();
    files.dedup();
    let mut text = String::new();
    for line in
        files.into_iter().flat_map(|file| dump(&program.sources.files()[file])).filter(is_shown)
    {
        let place =
            program.sources.locate(line.span.lo).map_or(String::new(), |it| format!("{it}:"));
        let indent = "  ".repeat(line.depth.min(DEEPEST_INDENT) as usize);
        text += format!("{place:20} {indent}{} {}", line.kind, line.text).trim_end();
        text += "\n";
    }
    output::print(&text).map(|()| None)
}
