//! Our machine code against that of Go's assembler, instruction for instruction.
//!
//! Two encodings are the same if they decode alike, with jumps compared by where they lead.

use std::collections::{BTreeMap, BTreeSet};
use std::fmt::Write;
use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use iced_x86::{Decoder, DecoderOptions, Formatter, Instruction, IntelFormatter, Mnemonic, OpKind};
use phiscope_assembler::{Environment, parse};

#[test]
fn every_amd64_file_of_the_standard_library() {
    let Some(root) = go_root() else { return };
    let format = "{{range .SFiles}}{{$.ImportPath}} {{$.Dir}}/{{.}}\n{{end}}";
    let mut files = BTreeSet::new();
    for system in ["linux", "darwin", "windows", "freebsd", "netbsd", "openbsd"] {
        let mut list = Command::new("go");
        list.args(["list", "-e", "-f", format, "std"])
            .envs([("GOOS", system), ("GOARCH", "amd64")]);
        files.extend(
            String::from_utf8(list.output().unwrap().stdout).unwrap().lines().map(str::to_owned),
        );
    }
    let mut tally = Tally::default();
    for (package, path) in files.iter().filter_map(|line| line.split_once(' ')) {
        tally.compare(&root, package, Path::new(path), &fs::read_to_string(path).unwrap());
    }
    tally.finish(20_000);
}

/// Go's own list of encodings, where the installation has it. It holds what real code seldom does.
#[test]
fn every_instruction_that_go_tests() {
    let Some(root) = go_root() else { return };
    let folder = root.join("src/cmd/asm/internal/asm/testdata");
    let Ok(wide) = fs::read_dir(folder.join("avx512enc")) else {
        return eprintln!("skipped: Go has no test data");
    };
    let mut tally = Tally::default();
    for path in wide.map(|entry| entry.unwrap().path()).chain([folder.join("amd64enc.s")]) {
        let text = fs::read_to_string(&path).unwrap();
        let lines = text.lines().filter(|line| line.starts_with('\t') && !is_left_out(line.trim()));
        let text = format!("TEXT f(SB),6,$0\n{}\n", lines.collect::<Vec<_>>().join("\n"));
        tally.compare(&root, "p", &path, &text);
    }
    tally.finish(20_000);
}

/// What `docs/assembly.md` says that we lack.
fn is_left_out(line: &str) -> bool {
    let is_x87 =
        line.starts_with('F') && !line.starts_with("FXSAVE") && !line.starts_with("FXRSTOR");
    let is_obscure = [
        "LLDT",
        "LMSW",
        "LTR",
        "MOVSWW",
        "MOVZWW",
        "SYSENTER64",
        "SYSEXIT64",
        "UD1",
        "VERR",
        "VERW",
        "XLAT",
    ]
    .contains(&line.split_whitespace().next().unwrap_or_default());
    is_x87 || is_obscure || line.contains('[')
}

fn go_root() -> Option<PathBuf> {
    let output = Command::new("go").args(["env", "GOROOT"]).output();
    let root = output.inspect_err(|_| eprintln!("skipped: needs `go`")).ok()?.stdout;
    Some(String::from_utf8(root).unwrap().trim().into())
}

/// Invents a number for each name of `go_asm.h`, so that both assemblers get the same.
struct Headers {
    folder: PathBuf,
    runtime: PathBuf,
    go_source: String,
    invented: BTreeMap<String, usize>,
}

impl Environment for Headers {
    fn header(&mut self, name: &str) -> Option<String> {
        let built_in = ["textflag.h", "funcdata.h", "asm_amd64.h"].contains(&name);
        let mut folders = [&self.folder, &self.runtime].into_iter().filter(|_| !built_in);
        folders.find_map(|folder| fs::read_to_string(folder.join(name)).ok())
    }

    fn definition(&mut self, name: &str) -> Option<String> {
        if self.go_source.is_empty() {
            let paths = fs::read_dir(&self.folder).unwrap().map(|entry| entry.unwrap().path());
            let sources = paths.filter(|path| path.extension().is_some_and(|it| it == "go"));
            let text: String = sources.map(|path| fs::read_to_string(path).unwrap()).collect();
            self.go_source = text.lines().filter(|line| line.contains(" struct {")).collect();
        }
        let (first, _) = name.split_once('_')?;
        let next = 8 * (self.invented.len() + 1);
        let is_known = first == "const" || self.go_source.contains(&format!("type {first} struct"));
        is_known.then(|| self.invented.entry(name.to_owned()).or_insert(next).to_string())
    }
}

#[derive(Default)]
struct Tally {
    files: usize,
    instructions: usize,
    faults: Vec<String>,
}

/// A function or a variable.
#[derive(Default)]
struct Symbol {
    bytes: Vec<u8>,
    /// By offset: a symbol's name without its package, and what is added to it.
    references: BTreeMap<usize, (String, i64)>,
}

impl Tally {
    fn compare(&mut self, root: &Path, package: &str, path: &Path, text: &str) {
        let (folder, runtime) = (path.parent().unwrap().to_owned(), root.join("src/runtime"));
        let mut headers =
            Headers { folder, runtime, go_source: String::new(), invented: BTreeMap::new() };
        let at = |error: phiscope_assembler::Error| {
            let line = text[error.span.lo as usize..].lines().next().unwrap();
            format!("{}: {}: {line}", path.display(), error.message)
        };
        let file = match parse(text, 0, &mut headers) {
            Ok(file) => file,
            Err(error) => return self.faults.push(at(error)),
        };
        let (texts, data) = assemble_with_go(root, package, text, &headers);
        self.files += 1;
        assert_eq!(texts.len(), file.texts.len(), "{}", path.display());
        for (ours, theirs) in file.texts.iter().zip(texts) {
            let code = match ours.encode() {
                Ok(code) => code.assembled,
                Err(error) => return self.faults.push(at(error)),
            };
            let references = code
                .references
                .iter()
                .map(|it| (it.offset as usize, (it.target.name.to_string(), it.addend.into())));
            let symbol = Symbol { references: references.collect(), bytes: code.bytes };
            let found = describe(&symbol, code.code_size as usize, false);
            let wanted = describe(&theirs, theirs.bytes.len(), true);
            self.instructions += wanted.len();
            let differences = found
                .iter()
                .zip(&wanted)
                .filter(|(a, b)| a != b)
                .take(if found.len() == wanted.len() { 30 } else { 1 });
            let place = format!("{}: {}", path.display(), ours.name);
            self.faults
                .extend(differences.map(|(a, b)| format!("{place}: `{a}`, and Go has `{b}`")));
            if found.len() != wanted.len() {
                self.faults.push(format!(
                    "{place}: {} instructions, and Go has {}",
                    found.len(),
                    wanted.len()
                ));
            }
        }
        for ours in &file.data {
            let theirs = &data[&*ours.name.name];
            let references = ours
                .addresses
                .iter()
                .map(|(at, name, addend)| (*at as usize, (name.name.to_string(), *addend)));
            if ours.bytes != theirs.bytes
                || references.collect::<BTreeMap<_, _>>() != theirs.references
            {
                self.faults.push(format!("{}: the data of {} differs", path.display(), ours.name));
            }
        }
    }

    fn finish(self, fewest: usize) {
        eprintln!("compared {} instructions in {} files", self.instructions, self.files);
        assert!(
            self.faults.is_empty(),
            "{} faults:\n{}",
            self.faults.len(),
            self.faults.join("\n")
        );
        assert!(self.instructions >= fewest);
    }
}

/// The functions in order, and the data by name, from the listing of `go tool asm -S`.
fn assemble_with_go(
    root: &Path,
    package: &str,
    text: &str,
    headers: &Headers,
) -> (Vec<Symbol>, BTreeMap<String, Symbol>) {
    let scratch = tempfile::tempdir().unwrap();
    let defines: String =
        headers.invented.iter().map(|(name, value)| format!("#define {name} {value}\n")).collect();
    fs::write(scratch.path().join("go_asm.h"), defines).unwrap();
    fs::write(scratch.path().join("input.s"), text).unwrap();
    let mut command = Command::new("go");
    command.args([
        "tool",
        "asm",
        "-S",
        "-p",
        package,
        "-D",
        "GOOS_linux",
        "-D",
        "GOARCH_amd64",
        "-D",
        "GOAMD64_v1",
    ]);
    for folder in [&headers.folder, &root.join("pkg/include"), &headers.runtime] {
        command.arg("-I").arg(folder);
    }
    command.envs([("GOOS", "linux"), ("GOARCH", "amd64")]);
    let output = command.arg("input.s").current_dir(&scratch).output().unwrap();
    let listing = String::from_utf8_lossy(&output.stdout);
    assert!(output.status.success(), "{package}: {}", String::from_utf8_lossy(&output.stderr));

    let short = |name: &str| {
        name.trim_end_matches("<1>").trim_end_matches("<0>").rsplit('.').next().unwrap().to_owned()
    };
    let mut symbols: Vec<(bool, String, Symbol)> = Vec::new();
    for line in listing.lines() {
        let words: Vec<&str> = line.split_whitespace().collect();
        match (line.starts_with('\t'), &words[..], symbols.last_mut()) {
            (false, [name, kind, ..], _) => {
                symbols.push((kind.starts_with("STEXT"), short(name), Symbol::default()))
            }
            (true, ["rel", place, kind, target], Some((.., symbol)))
                if !place.ends_with("+0") && *kind != "t=R_TLS_LE" =>
            {
                let (name, addend) = target.split_at(target.rfind('+').unwrap());
                let name = if name.starts_with("$f") { name.to_owned() } else { short(name) };
                let offset = place.split('+').next().unwrap().parse().unwrap();
                symbol.references.insert(offset, (name, addend[1..].parse().unwrap()));
            }
            (true, ["rel", place, "t=R_TLS_LE", _], Some((.., symbol))) => {
                let offset: usize = place.split('+').next().unwrap().parse().unwrap();
                symbol.bytes[offset..][..4].copy_from_slice(&(-8i32).to_le_bytes());
            }
            (true, [offset, first, ..], Some((.., symbol)))
                if offset.starts_with("0x") && first.len() == 2 =>
            {
                let dump = line.split_once(' ').unwrap().1[..48].split_whitespace();
                symbol.bytes.extend(dump.map(|byte| u8::from_str_radix(byte, 16).unwrap()));
            }
            _ => {}
        }
    }
    let (texts, data): (Vec<_>, Vec<_>) = symbols.into_iter().partition(|(is_text, ..)| *is_text);
    (
        texts.into_iter().map(|(.., symbol)| symbol).collect(),
        data.into_iter().map(|(_, name, it)| (name, it)).collect(),
    )
}

/// Each instruction in words that do not depend on its encoding or its address.
fn describe(symbol: &Symbol, size: usize, is_from_go: bool) -> Vec<String> {
    let mut all: Vec<Instruction> =
        Decoder::new(64, &symbol.bytes[..size], DecoderOptions::NONE).into_iter().collect();
    let reference =
        |it: &Instruction| symbol.references.range(it.ip() as usize..it.next_ip() as usize).next();
    // Go checks for room on the stack first, and has the call that makes more last.
    let grows = all
        .iter()
        .rposition(|it| reference(it).is_some_and(|(_, (name, _))| name.starts_with("morestack")));
    if let Some(call) = grows.filter(|&call| is_from_go && call + 2 == all.len())
        && let Some(check) = all.iter().position(|it| {
            it.mnemonic() == Mnemonic::Jbe && it.near_branch_target() == all[call].ip()
        })
    {
        all = all[check + 1..call].to_vec();
    }
    all.retain(|it| it.mnemonic() != Mnemonic::Nop);
    let is_local_jump =
        |it: &Instruction| it.op0_kind() == OpKind::NearBranch64 && reference(it).is_none();
    let index_at = |address: u64| all.partition_point(|it| it.ip() < address);
    let mut formatter = IntelFormatter::new();
    formatter.options_mut().set_memory_size_options(iced_x86::MemorySizeOptions::Always);
    let one = |original: &Instruction| {
        let (mut it, mut text) = (*original, String::new());
        if is_local_jump(&it) {
            // Go sends a jump to a jump straight on.
            let follow = |&at: &usize| {
                all.get(at)
                    .filter(|it| it.mnemonic() == Mnemonic::Jmp && is_local_jump(it))
                    .map(|it| index_at(it.near_branch64()))
            };
            let end =
                std::iter::successors(Some(index_at(it.near_branch64())), follow).take(100).last();
            return format!("{:?} to {}", it.mnemonic(), end.unwrap());
        }
        if let Some((&field, (name, addend))) = reference(&it) {
            // Go's addend counts from the end of the field, and ours from its start.
            let is_relative =
                it.is_ip_rel_memory_operand() || it.op0_kind() == OpKind::NearBranch64;
            let past = (it.next_ip() as usize - field) as i64 - if is_from_go { 4 } else { 0 };
            _ = write!(text, "{name}{:+}: ", addend + if is_relative { past } else { 0 });
        } else if it.is_ip_rel_memory_operand() && it.memory_displacement64() >= size as u64 {
            let bytes = symbol.bytes[it.memory_displacement64() as usize..].first_chunk().unwrap();
            let digits = 2 * it.memory_size().size();
            _ = write!(text, "$f{}.{:0digits$x}+0: ", 4 * digits, u64::from_le_bytes(*bytes));
        }
        if it.op0_kind() == OpKind::NearBranch64 {
            return format!("{text}{:?}", it.mnemonic());
        } else if it.is_ip_rel_memory_operand() {
            it.set_memory_displacement64(0);
        }
        if matches!(it.mnemonic(), Mnemonic::Xchg | Mnemonic::Test)
            && it.op0_register() > it.op1_register()
            && it.op1_kind() == OpKind::Register
        {
            it.set_op0_register(original.op1_register());
            it.set_op1_register(original.op0_register());
        }
        formatter.format(&it, &mut text);
        format!("{text} ({:?})", it.encoding())
    };
    all.iter().map(one).collect()
}
