//! Reads a pprof profile: the messages of `profile.proto`, in gzip.

use std::collections::{BTreeMap, HashMap};
use std::io::Read;
use std::path::Path;
use std::rc::Rc;

use anyhow::{Context, Result, ensure};
use ir::Program;

use crate::commands::why::package_of;

/// A larger profile is refused, once unpacked.
const MAX_BYTES: u64 = 1 << 30;

#[derive(Default)]
pub struct Profile {
    pub samples: Vec<Sample>,
    /// Whether it counts allocated bytes, and not time.
    pub is_of_memory: bool,
}

pub struct Sample {
    pub weight: f64,
    /// One for each call on the stack, innermost first.
    pub stack: Vec<Location>,
}

/// A line, and then the lines of the calls that it was inlined through.
pub type Location = Rc<[Frame]>;

pub struct Frame {
    pub function: String,
    pub file: String,
    pub line: u32,
    /// Where the function is declared.
    pub start: u32,
}

impl Profile {
    pub fn read(path: &Path) -> Result<Profile> {
        let name = path.display();
        let mut bytes = std::fs::read(path).with_context(|| format!("cannot read {name}"))?;
        if bytes.starts_with(&[0x1f, 0x8b]) {
            let packed = std::mem::take(&mut bytes);
            let mut reader = flate2::read::GzDecoder::new(&packed[..]).take(MAX_BYTES);
            reader.read_to_end(&mut bytes).with_context(|| format!("cannot unpack {name}"))?;
            ensure!(reader.limit() > 0, "{name} unpacks to more than 1 GB");
        }
        parse(&bytes).with_context(|| format!("{name} is not a pprof profile"))
    }

    /// Charges each sample to the innermost of its lines that is in a target package.
    pub fn by_line(&self, program: &Program) -> Result<explorer::Heat> {
        let own = program.funcs.values().filter(|func| func.attributes.target);
        let packages: BTreeMap<usize, &str> = own
            .filter_map(|func| {
                Some((program.sources.file_index(func.span.lo)?, package_of(&func.name)))
            })
            .collect();
        let files =
            packages.into_iter().map(|(index, package)| (&program.sources.files()[index], package));
        let files: Vec<_> = files
            .map(|(file, package)| {
                (file, std::path::absolute(&file.name).unwrap_or_default(), package)
            })
            .collect();
        let start = |frame: &Frame| {
            let (file, ..) = files.iter().find(|(_, path, package)| frame.is_in(path, package))?;
            (1..=file.line_count()).contains(&frame.line).then(|| file.line_span(frame.line).lo)
        };
        let (mut heat, total) = (explorer::Heat::new(), self.total());
        for sample in self.samples.iter().filter(|it| it.weight > 0.0) {
            if let Some(start) = sample.stack.iter().flat_map(|it| it.iter()).find_map(start) {
                *heat.entry(start).or_default() += sample.weight / total;
            }
        }
        ensure!(!heat.is_empty(), "no sample of the profile is in the code that is explored");
        Ok(heat)
    }

    pub fn total(&self) -> f64 {
        self.samples.iter().map(|sample| sample.weight).sum()
    }
}

impl Frame {
    /// Whether it is in a source file of a package. The profile may come from another machine, or
    /// from a build with `-trimpath`, so the folder's name is enough.
    pub fn is_in(&self, file: &Path, package: &str) -> bool {
        let own = Path::new(&self.file);
        let function = self.function.replace("%2e", ".");
        let is_of = |package: &str| {
            function
                .strip_prefix(package)
                .is_some_and(|it| it.starts_with('.') || it.starts_with("_test."))
        };
        let folder = |path: &Path| path.parent().and_then(Path::file_name).map(|it| it.to_owned());
        let is_unnamed = is_of("main") || is_of("command-line-arguments");
        own.file_name() == file.file_name()
            && (own == file
                || is_of(package)
                || is_unnamed
                    && (folder(own).is_none_or(|it| Some(it) == folder(file))
                        || own.parent() == Some(Path::new(package))))
    }
}

/// The numbers below are those of the fields in `profile.proto`.
fn parse(bytes: &[u8]) -> Option<Profile> {
    let profile = Message::parse(bytes)?;
    let strings: Vec<_> = profile.parts(6).map(String::from_utf8_lossy).collect();
    let string = |message: &Message<'_>, field| {
        Some(strings.get(message.number(field) as usize)?.to_string())
    };
    let kinds: Vec<String> =
        profile.messages(1)?.iter().map(|it| string(it, 1)).collect::<Option<_>>()?;
    let memory = kinds.iter().position(|kind| kind == "alloc_space");
    let column = memory.or(kinds.len().checked_sub(1))?;

    let functions: HashMap<u64, Message<'_>> =
        profile.messages(5)?.into_iter().map(|it| (it.number(1), it)).collect();
    let frame = |line: &Message<'_>| {
        let function = functions.get(&line.number(1))?;
        let (line, start) = (line.number(2) as u32, function.number(5) as u32);
        Some(Frame { function: string(function, 2)?, file: string(function, 4)?, line, start })
    };
    let location = |it: &Message<'_>| {
        Some((it.number(1), it.messages(4)?.iter().map(frame).collect::<Option<_>>()?))
    };
    let locations: HashMap<u64, Location> =
        profile.messages(4)?.iter().map(location).collect::<Option<_>>()?;
    let sample = |it: &Message<'_>| {
        let stack =
            it.numbers(1)?.iter().map(|id| locations.get(id).cloned()).collect::<Option<_>>()?;
        Some(Sample { weight: (*it.numbers(2)?.get(column)? as i64).max(0) as f64, stack })
    };
    let samples = profile.messages(2)?.iter().map(sample).collect::<Option<_>>()?;
    Some(Profile { samples, is_of_memory: memory.is_some() })
}

/// The fields of a protocol buffer, by their numbers.
struct Message<'a>(Vec<(u64, Field<'a>)>);

#[derive(Clone, Copy)]
enum Field<'a> {
    Number(u64),
    Bytes(&'a [u8]),
}

impl<'a> Message<'a> {
    fn parse(mut bytes: &'a [u8]) -> Option<Message<'a>> {
        let mut fields = Vec::new();
        while !bytes.is_empty() {
            let key = varint(&mut bytes)?;
            let number = varint(&mut bytes)?;
            let field = match key & 7 {
                0 => Field::Number(number),
                2 => Field::Bytes(bytes.split_off(..usize::try_from(number).ok()?)?),
                _ => return None,
            };
            fields.push((key >> 3, field));
        }
        Some(Message(fields))
    }

    fn parts(&self, wanted: u64) -> impl Iterator<Item = &'a [u8]> {
        self.0.iter().filter_map(move |&(number, field)| match field {
            Field::Bytes(bytes) if number == wanted => Some(bytes),
            _ => None,
        })
    }

    fn messages(&self, wanted: u64) -> Option<Vec<Message<'a>>> {
        self.parts(wanted).map(Message::parse).collect()
    }

    /// A repeated field may be packed or not.
    fn numbers(&self, wanted: u64) -> Option<Vec<u64>> {
        let mut numbers = Vec::new();
        for &(_, field) in self.0.iter().filter(|it| it.0 == wanted) {
            match field {
                Field::Number(number) => numbers.push(number),
                Field::Bytes(mut bytes) => {
                    while !bytes.is_empty() {
                        numbers.push(varint(&mut bytes)?);
                    }
                }
            }
        }
        Some(numbers)
    }

    fn number(&self, wanted: u64) -> u64 {
        self.numbers(wanted).and_then(|mut all| all.pop()).unwrap_or(0)
    }
}

fn varint(bytes: &mut &[u8]) -> Option<u64> {
    let last = bytes.iter().take(10).position(|byte| byte & 0x80 == 0)?;
    Some(
        bytes
            .split_off(..=last)?
            .iter()
            .rev()
            .fold(0, |high, byte| high << 7 | u64::from(byte & 0x7f)),
    )
}
