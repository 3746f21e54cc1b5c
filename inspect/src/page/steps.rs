//! What happens before `main`, with this file's own addresses.

use object::elf;
use serde::Serialize;

use super::address;
use crate::read::{File, Kind};
use crate::words::{code, count, some};
use crate::{Start, names, report};

#[derive(Serialize)]
pub struct Step {
    title: &'static str,
    text: String,
    /// The table that belongs under it: `libraries` or `relocations`.
    table: &'static str,
    /// Whether it gets no further.
    fails: bool,
}

struct Story<'a> {
    file: &'a File,
    start: &'a Start,
    steps: Vec<Step>,
}

pub fn of(file: &File, start: &Start) -> Vec<Step> {
    let mut story = Story { file, start, steps: Vec::new() };
    match file.kind() {
        _ if !file.is_x86_64() => {}
        Kind::Object | Kind::Core => {}
        Kind::Static => {
            story.map(
                "The kernel maps the file",
                "`execve`, the system call that starts a program,",
            );
            story.enter();
        }
        Kind::Dynamic => {
            story.map(
                "The kernel maps the file",
                "`execve`, the system call that starts a program,",
            );
            story.loader();
            story.link();
            story.enter();
        }
        Kind::Library => {
            story.map(
                "The loader maps the file",
                "When a program needs it, or asks for it with `dlopen`, the loader",
            );
            story.link();
        }
    }
    story.steps
}

impl Story<'_> {
    /// `faults` are the kinds of problem that show at this step.
    fn add(&mut self, title: &'static str, text: String, table: &'static str, faults: &[&str]) {
        let fails = self.start.problems.iter().any(|it| faults.contains(&it.kind))
            && !self.steps.iter().any(|step| step.fails);
        self.steps.push(Step { title, text, table, fails });
    }

    fn at(&self, place: u64) -> String {
        code(&address(self.file, place))
    }

    fn map(&mut self, title: &'static str, who: &str) {
        let mut loads = self.file.segments_of(elf::PT_LOAD).peekable();
        let first = self.at(loads.peek().map_or(0, |it| it.address));
        let mut text = format!(
            "{who} maps its {} from {first} on. To map is to promise: a page is read from the disk when it is first touched.",
            count(loads.count(), "segment")
        );
        if self.file.kind() != Kind::Library {
            text += " The arguments and the environment go on a new stack.";
        }
        self.add(title, text, "", &["permission"]);
    }

    fn loader(&mut self) {
        let text = format!(
            "The file names {} as its loader, also called its interpreter or dynamic linker. The kernel maps that too and jumps into it, with this file's entry point noted on the stack.",
            code(self.file.interpreter.as_deref().unwrap_or_default())
        );
        self.add("The kernel starts the loader", text, "", &["loader"]);
    }

    fn link(&mut self) {
        let (file, dynamic) = (self.file, &self.file.dynamic);
        if !dynamic.needed.is_empty() {
            let order = match self.start.is_musl {
                true => {
                    "those in `LD_LIBRARY_PATH`, those that the file lists (its `RUNPATH`), and its default ones"
                }
                false => {
                    "those that the file lists (its `RPATH` or `RUNPATH`) and those in `LD_LIBRARY_PATH`, then the index `/etc/ld.so.cache`, and then its default folders"
                }
            };
            let text = format!(
                "The list at {} asks for {}, and a library may ask for more. For each name the loader tries folders: {order}.",
                self.at(file.segments_of(elf::PT_DYNAMIC).next().map_or(0, |it| it.address)),
                some(dynamic.needed.iter().map(String::as_str))
            );
            self.add("The loader finds the libraries", text, "libraries", &["library"]);
        }
        if !dynamic.requirements.is_empty() && !self.start.is_musl {
            let text = format!(
                "A library marks each symbol with the version that brought it in, and must have all that are asked of it. This file asks for {}.",
                some(dynamic.requirements.iter().map(|it| it.version.as_str()))
            );
            self.add("It checks their versions", text, "", &["version"]);
        }

        let mut text = format!(
            "A relocation is a place for an address that was not known until now. This file has {}.",
            report::relocation_counts(file).values().sum::<usize>()
        );
        if dynamic.relocations.iter().any(|it| it.kind == elf::R_X86_64_JUMP_SLOT) {
            text += match self.start.binds_now(file) {
                true => " Those for functions are filled now too.",
                false => {
                    " Those for functions, the `JUMP_SLOT`s, wait for their first calls: this is lazy binding."
                }
            };
        }
        if let Some(it) = file.segments_of(elf::PT_GNU_RELRO).next() {
            text += &format!(
                " Then the {} bytes at {} are made read-only.",
                it.memory_size,
                self.at(it.address)
            );
        }
        self.add("It fills in the relocations", text, "relocations", &["symbol"]);
        let text = match file.kind() {
            Kind::Library => format!("Those of the libraries that it needs run first. It has {} of its own.", dynamic.initializers),
            _ => "Each library may have functions to run before it is used. Those of the libraries that it needs run first.".into(),
        };
        self.add("It runs the libraries' initializers", text, "", &[]);
    }

    fn enter(&mut self) {
        let file = self.file;
        let name = file
            .function_at(file.entry)
            .map(|it| format!(", {}", code(&names::demangled(&it.name))));
        let who = match file.kind() {
            Kind::Static => "There is no loader and no library to find, so the kernel",
            _ => "The loader",
        };
        let mut text = format!(
            "{who} jumps to the entry point{}, at {}.",
            name.unwrap_or_default(),
            self.at(file.entry)
        );
        let own: usize = report::relocation_counts(file).values().sum();
        if file.kind() == Kind::Static && own > 0 {
            text += &format!(
                " The program itself fills in {own} places that depend on the processor, or on where it was loaded."
            );
        }
        self.add("The program's first instruction runs", text, "", &["entry"]);

        let is_ours = file.section(".runtime.text").is_some();
        let is_go =
            is_ours || [".gopclntab", ".go.buildinfo"].iter().any(|it| file.section(it).is_some());
        let starts_libc =
            file.best_symbols().iter().any(|it| it.name.starts_with("__libc_start_main"));
        let main = if is_go {
            self.add("Go's runtime gets ready", "It sets up the heap, the scheduler, and the signal handlers that turn faults into panics. Then it starts the first goroutine.".into(), "", &[]);
            self.add(
                "Packages initialize",
                "Imports come first. Each sets its variables, and then runs its `init` functions."
                    .into(),
                "",
                &[],
            );
            "main.main"
        } else if starts_libc {
            self.add("The C library gets ready", "That code calls `__libc_start_main`, which runs the program's own initializers, such as the constructors of C++'s global variables.".into(), "", &[]);
            "main"
        } else {
            return;
        };
        let text = match file.definition(main) {
            Some(it) => format!(
                "`{main}` is at {}. When it returns, the process exits.",
                self.at(it.address)
            ),
            None => format!(
                "The file keeps no symbol to say where `{main}` is. When it returns, the process exits."
            ),
        };
        self.add("The program proper begins", text, "", &[]);
    }
}
