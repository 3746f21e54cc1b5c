//! Decides which files belong to a build for linux/amd64, by name and by `//go:build`.

use std::sync::LazyLock;

use super::environment::setting;
use super::{GoVersion, release, toolchain};

const SYSTEMS: &str = "aix android darwin dragonfly freebsd hurd illumos ios js linux nacl netbsd \
                       openbsd plan9 solaris wasip1 windows zos";

const ARCHITECTURES: &str = "386 amd64 amd64p32 arm armbe arm64 arm64be loong64 mips mipsle mips64 \
                             mips64le mips64p32 mips64p32le ppc ppc64 ppc64le riscv riscv64 s390 \
                             s390x sparc sparc64 wasm";

const TAGS: &str = "linux unix gc phiscope";

/// The experiments that are on: the release's own, as `GOEXPERIMENT=x,noy` changes them.
static EXPERIMENTS: LazyLock<Vec<String>> = LazyLock::new(|| {
    let mut on =
        Vec::from_iter(release::experiments(toolchain::version()).split(' ').map(str::to_owned));
    for change in setting("GOEXPERIMENT").unwrap_or_default().split(',') {
        match change.strip_prefix("no") {
            Some(off) => on.retain(|name| name != off),
            None => on.push(change.to_owned()),
        }
    }
    on
});

const MAX_LINE_LENGTH: usize = 10_000;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Architecture {
    Amd64,
    /// None in particular, which selects a package's fallbacks instead of its assembly.
    Portable,
}

/// What a file's `//go:build` line says.
pub struct Verdict {
    pub is_included: bool,
    /// The oldest Go that could satisfy the line. It sets the file's language version.
    pub minimum: Option<GoVersion>,
}

impl Architecture {
    /// Judges a name such as `sys_linux_arm64_test.go`.
    pub fn admits_name(self, name: &str) -> bool {
        let stem = name.split('.').next().unwrap_or(name);
        let stem = stem.strip_suffix("_test").unwrap_or(stem);
        let mut suffixes = stem.split_once('_').into_iter().flat_map(|(_, rest)| rest.rsplit('_'));
        let fits = match (suffixes.next(), suffixes.next()) {
            (Some(arch), Some(os)) if lists(ARCHITECTURES, arch) && lists(SYSTEMS, os) => {
                self.has_tag(arch) && self.has_tag(os)
            }
            (Some(last), _) if lists(ARCHITECTURES, last) || lists(SYSTEMS, last) => {
                self.has_tag(last)
            }
            _ => true,
        };
        fits && !name.starts_with(['_', '.'])
    }

    /// Judges the comments at the top of a file. `None` means that the line is malformed.
    pub fn judge<'t>(self, text: &'t str, extra_tags: &[String]) -> Option<Verdict> {
        let has_tag = |tag: &str| self.has_tag(tag) || extra_tags.iter().any(|extra| extra == tag);
        let header = Vec::from_iter(leading_comments(text));
        let argument = |line: &'t str, keyword| {
            let rest = line.strip_prefix(keyword)?;
            (rest.is_empty() || rest.starts_with(char::is_whitespace)).then_some(rest)
        };
        let mut lines = header.iter().filter_map(|&(line, _)| argument(line, "//go:build"));
        if let Some(line) = lines.next() {
            let mut formula = Formula { rest: line, has_tag: &has_tag };
            let verdict = (line.len() <= MAX_LINE_LENGTH).then(|| formula.any())??;
            return (formula.rest.trim().is_empty() && lines.next().is_none()).then_some(verdict);
        }
        // Before Go 1.17: lines must all hold, spaces mean "or" and commas mean "and". They count
        // only above a blank line, and above any block comment.
        let plain = header.iter().take_while(|(line, _)| line.starts_with("//")).count();
        let counted = header[..plain].iter().rposition(|&(_, is_above_blank)| is_above_blank);
        let mut old_lines = header[..counted.map_or(0, |last| last + 1)]
            .iter()
            .filter_map(|(line, _)| argument(line[2..].trim_start(), "+build"));
        let is_included =
            old_lines.all(|line| line.split_whitespace().any(|it| self.holds(it, extra_tags)));
        Some(Verdict { is_included, minimum: None })
    }

    /// Judges one word of a `+build` or `#cgo` line, such as `linux,!arm64`. The latter may also
    /// have a formula with no blanks.
    pub fn holds(self, condition: &str, extra_tags: &[String]) -> bool {
        let has_tag = |tag: &str| self.has_tag(tag) || extra_tags.iter().any(|extra| extra == tag);
        let holds = |term: &str| {
            let mut formula = Formula { rest: term, has_tag: &has_tag };
            let is_sound = term.len() <= MAX_LINE_LENGTH && !term.starts_with("!!");
            is_sound && formula.any().is_some_and(|it| it.is_included) && formula.rest.is_empty()
        };
        condition.split(',').all(holds)
    }

    fn has_tag(self, tag: &str) -> bool {
        match tag {
            "amd64" | "amd64.v1" => self == Architecture::Amd64,
            "amd64.v2" | "amd64.v3" | "amd64.v4" => {
                self == Architecture::Amd64 && setting("GOAMD64").is_some_and(|it| *it >= tag[6..])
            }
            _ if let Some(name) = tag.strip_prefix("goexperiment.") => {
                EXPERIMENTS.iter().any(|on| on == name)
            }
            _ => version_of(tag).map_or_else(|| lists(TAGS, tag), |it| it <= toolchain::version()),
        }
    }
}

fn version_of(tag: &str) -> Option<GoVersion> {
    tag.strip_prefix("go1.")?.parse().ok().map(GoVersion)
}

fn lists(list: &str, word: &str) -> bool {
    list.as_bytes().split(|&byte| byte == b' ').any(|listed| listed == word.as_bytes())
}

/// The comments before the package clause, and whether a blank line follows each.
fn leading_comments(text: &str) -> impl Iterator<Item = (&str, bool)> {
    let mut rest = text;
    std::iter::from_fn(move || {
        rest = rest.trim_start();
        let comment;
        (comment, rest) = match rest.get(..2)? {
            "//" => rest.split_once('\n')?,
            "/*" => rest.split_once("*/")?,
            _ => return None,
        };
        Some((comment, rest.trim_start_matches([' ', '\t', '\r']).starts_with('\n')))
    })
}

/// Evaluates `a && (b || !c)` as it reads it.
struct Formula<'a> {
    rest: &'a str,
    has_tag: &'a dyn Fn(&str) -> bool,
}

impl Formula<'_> {
    fn any(&mut self) -> Option<Verdict> {
        let mut verdict = self.all()?;
        while self.eat("||") {
            let other = self.all()?;
            verdict.is_included |= other.is_included;
            verdict.minimum = verdict.minimum.min(other.minimum);
        }
        Some(verdict)
    }

    fn all(&mut self) -> Option<Verdict> {
        let mut verdict = self.term()?;
        while self.eat("&&") {
            let other = self.term()?;
            verdict.is_included &= other.is_included;
            verdict.minimum = verdict.minimum.max(other.minimum);
        }
        Some(verdict)
    }

    fn term(&mut self) -> Option<Verdict> {
        if self.eat("!") {
            return Some(Verdict { is_included: !self.term()?.is_included, minimum: None });
        }
        if self.eat("(") {
            return self.any().filter(|_| self.eat(")"));
        }
        let end = self.rest.find(|c: char| !c.is_alphanumeric() && c != '_' && c != '.');
        let tag;
        (tag, self.rest) = self.rest.split_at(end.unwrap_or(self.rest.len()));
        let is_included = (self.has_tag)(tag);
        (!tag.is_empty()).then(|| Verdict { is_included, minimum: version_of(tag) })
    }

    fn eat(&mut self, symbol: &str) -> bool {
        self.rest = self.rest.trim_start();
        self.rest.strip_prefix(symbol).map(|rest| self.rest = rest).is_some()
    }
}
