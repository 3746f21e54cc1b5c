//! Expands the grammar's rules into Go, keeping track of the variables in scope.
//!
//! In a rule, `T` is its argument and `U` some integer type. `A` and `B` are the program's two
//! favourite types, of which `A` is an integer and every function's result. `I` is a fresh choice
//! of integer type among the program's, `N` of any number, and `E` of any integer type, mostly a
//! narrow one. `@` is the prefix of the program's own names.
//!
//! | Hole | Becomes |
//! |---|---|
//! | `$rule(type)`, `$rule` | One of that rule's alternatives. Without a type, `T` is passed on |
//! | `$T`, `$U`, `$A`, `$B` | The type's name |
//! | `$let(type)`, `$fix(type)`, `$count(type)` | A new variable, constant variable or loop counter, in scope from the next line to the end of the alternative with several lines |
//! | `$keep(type)`, `$hold(type)` | A new variable or constant variable, in scope after the alternative |
//! | `$var(type)`, `$mut(type)`, `$counter(type)` | Any variable, an assignable one, a loop counter |
//! | `$last(type)` | The variable that was declared last |
//! | `$body`, `$loop`, `$closure` | The statements of a block, a loop or a function literal |
//! | `$const`, `$nonzero`, `$min`, `$max`, `$bits`, `$counting` | See [`crate::number`] |
//! | `$call`, `$name` | A call of an earlier function; a fresh name |
//!
//! `#x` after a hole remembers its text, and `#x` alone repeats it. An alternative with a hole that
//! cannot be filled gives way to another. Its tags say where it applies: see [`Expander::allows`].

use fastrand::Rng;

use crate::grammar::{Alternative, RULES};
use crate::number::{self, FLOATS, GENERIC, Limits};

/// How deep loops and calls may nest, which bounds a program's running time.
pub const MOST_NESTING: u32 = 3;

#[derive(Clone, Copy, PartialEq)]
pub enum Access {
    Mutable,
    Fixed,
    Counter,
}

#[derive(Clone)]
pub struct Variable {
    pub name: String,
    pub ty: String,
    pub access: Access,
}

/// A function that later ones may call. Each parameter is the rule for an argument, and its `T`.
#[derive(Clone)]
pub struct Signature {
    pub name: String,
    pub parameters: Vec<(&'static str, &'static str)>,
    pub nesting: u32,
}

/// Where in a function the text will stand.
#[derive(Clone, Copy)]
pub struct Site {
    pub t: &'static str,
    /// How many more `deep` alternatives may nest in an expression.
    pub depth: u32,
    pub blocks: u32,
    pub nesting: u32,
    pub in_loop: bool,
}

pub struct Expander {
    pub rng: Rng,
    pub prefix: String,
    /// `A`, `B`, and then the other types in use.
    pub types: Vec<&'static str>,
    pub scope: Vec<Variable>,
    pub functions: Vec<Signature>,
    /// The deepest nesting of loops in the current function and its callees.
    pub deepest: u32,
    /// How many more statements may be compound.
    pub budget: u32,
    pub names: u32,
    /// Whether there may be slices whose elements have no size.
    pub is_sizeless: bool,
}

/// The state of one alternative's expansion.
struct Frame {
    site: Site,
    u: &'static str,
    remembered: Vec<(char, String)>,
    declared: Vec<Variable>,
    exported: Vec<Variable>,
}

impl Expander {
    pub fn rule(&mut self, name: &str, site: Site) -> Option<String> {
        let all = RULES.get(name).unwrap_or_else(|| panic!("the grammar has no rule `{name}`"));
        let mut open: Vec<&Alternative> =
            all.iter().filter(|it| it.tags.iter().all(|tag| self.allows(tag, site))).collect();
        while !open.is_empty() {
            let mut lot = self.rng.u32(..open.iter().map(|it| it.weight).sum::<u32>());
            let drawn = open.iter().position(|it| {
                let hit = lot < it.weight;
                lot = lot.saturating_sub(it.weight);
                hit
            })?;
            if let Some(text) = self.alternative(open.swap_remove(drawn), site) {
                return Some(text);
            }
        }
        None
    }

    fn allows(&self, tag: &str, site: Site) -> bool {
        match tag {
            "integer" => !FLOATS.contains(&site.t),
            "float" => FLOATS.contains(&site.t),
            "concrete" => site.t != GENERIC,
            "A" => site.t == self.types[0],
            "B" => site.t == self.types[1],
            "int" => site.t == "int",
            "deep" => site.depth > 0,
            "compound" => site.blocks < 4 && self.budget > 0,
            "shallow" => site.nesting < MOST_NESTING,
            "sizeless" => self.is_sizeless,
            "looping" => site.in_loop,
            _ => panic!("the grammar has no tag `{tag}`"),
        }
    }

    fn alternative(&mut self, alternative: &Alternative, mut site: Site) -> Option<String> {
        site.depth -= u32::from(alternative.tags.contains(&"deep"));
        let (u, outer) = (self.integer(), self.scope.len());
        let mut frame = Frame { site, u, remembered: vec![], declared: vec![], exported: vec![] };
        let lines: Option<Vec<String>> =
            alternative.lines.iter().map(|line| self.line(line, &mut frame)).collect();
        // What a single line declares stays in scope for the alternative that holds it.
        if lines.is_none() || alternative.lines.len() > 1 {
            self.scope.truncate(outer);
        }
        let text = lines?.join("\n");
        self.scope.append(&mut frame.exported);
        Some(text)
    }

    fn line(&mut self, mut rest: &str, frame: &mut Frame) -> Option<String> {
        let mut out = String::new();
        while let Some(at) = rest.find(['$', '#', '@']) {
            out += &rest[..at];
            let sign = rest.as_bytes()[at];
            rest = &rest[at + 1..];
            if sign == b'@' {
                out += &self.prefix;
            } else if sign == b'#' {
                let found = frame.remembered.iter().find(|(key, _)| rest.starts_with(*key));
                out += &found.expect("a remembered hole").1;
                rest = &rest[1..];
            } else {
                let (name, argument) = split_hole(&mut rest);
                let text = self.hole(name, argument, frame)?;
                out += &text;
                if let Some(after) = rest.strip_prefix('#') {
                    frame.remembered.push((after.chars().next()?, text));
                    rest = &after[1..];
                }
            }
        }
        self.scope.append(&mut frame.declared);
        Some(out + rest)
    }

    fn hole(&mut self, name: &str, argument: &str, frame: &mut Frame) -> Option<String> {
        if let [b'A'..=b'Z'] = name.as_bytes() {
            return Some(self.resolve(name, frame));
        }
        let ty = self.resolve(argument, frame);
        let mut numbers = number::INTEGERS.iter().chain(FLOATS).chain(&[GENERIC]);
        let site = Site { t: numbers.find(|it| **it == ty).unwrap_or(&frame.site.t), ..frame.site };
        let nested = Site { nesting: site.nesting + 1, ..site };
        match name {
            "let" => Some(self.declare(ty, Access::Mutable, &mut frame.declared)),
            "fix" => Some(self.declare(ty, Access::Fixed, &mut frame.declared)),
            "count" => Some(self.declare(ty, Access::Counter, &mut frame.declared)),
            "keep" => Some(self.declare(ty, Access::Mutable, &mut frame.exported)),
            "hold" => Some(self.declare(ty, Access::Fixed, &mut frame.exported)),
            "var" => self.variable(&ty, None),
            "mut" => self.variable(&ty, Some(Access::Mutable)),
            "counter" => self.variable(&ty, Some(Access::Counter)),
            "last" => Some(self.scope.iter().rfind(|it| it.ty == ty)?.name.clone()),
            "body" => self.block(site),
            "loop" => self.block(Site { in_loop: true, ..nested }),
            "closure" => self.block(Site { in_loop: false, ..nested }),
            "const" | "nonzero" => Some(number::constant(&ty, name == "nonzero", &mut self.rng)),
            "min" => Some(Limits::of(&ty).min.to_string()),
            "max" => Some(Limits::of(&ty).max.to_string()),
            "bits" => Some(Limits::of(&ty).bits.to_string()),
            "counting" => {
                let counter = self.declare(ty.clone(), Access::Counter, &mut frame.declared);
                Some(number::counting(&ty, &counter, &mut self.rng))
            }
            "call" => self.call(site),
            "name" => Some(self.fresh("n")),
            _ => self.rule(name, site),
        }
    }

    /// Replaces the one-letter type at the end of `pattern`, if there is one.
    fn resolve(&mut self, pattern: &str, frame: &Frame) -> String {
        let (front, last) = pattern.split_at(pattern.len() - 1);
        let last = match last {
            "T" => frame.site.t,
            "U" => frame.u,
            "A" => self.types[0],
            "B" => self.types[1],
            "I" => self.integer(),
            "N" => self.number(),
            "E" => number::mostly_narrow(&mut self.rng),
            other => other,
        };
        format!("{front}{last}")
    }

    pub fn number(&mut self) -> &'static str {
        self.types[self.rng.usize(..self.types.len())]
    }

    fn integer(&mut self) -> &'static str {
        let drawn = self.number();
        if FLOATS.contains(&drawn) { self.types[0] } else { drawn }
    }

    pub fn fresh(&mut self, stem: &str) -> String {
        self.names += 1;
        format!("{stem}{}", self.names)
    }

    fn declare(&mut self, ty: String, access: Access, into: &mut Vec<Variable>) -> String {
        let name = self.fresh(if access == Access::Counter { "i" } else { "v" });
        into.push(Variable { name: name.clone(), ty, access });
        name
    }

    /// Favours the latest variables, so that statements depend on one another.
    fn variable(&mut self, ty: &str, access: Option<Access>) -> Option<String> {
        let fits = |it: &&Variable| it.ty == ty && access.is_none_or(|wanted| it.access == wanted);
        let all: Vec<&Variable> = self.scope.iter().filter(fits).collect();
        let mut draw = || self.rng.choice(0..all.len());
        Some(all[draw()?.max(draw()?)].name.clone())
    }

    fn block(&mut self, site: Site) -> Option<String> {
        if site.nesting > MOST_NESTING {
            return None;
        }
        self.deepest = self.deepest.max(site.nesting);
        let (outer, count) = (self.scope.len(), self.rng.u32(1..=3).min(self.budget + 1));
        let text = self.statements(count, Site { blocks: site.blocks + 1, ..site });
        self.scope.truncate(outer);
        Some(text)
    }

    pub fn statements(&mut self, count: u32, site: Site) -> String {
        let one = |_| {
            let site = Site { t: self.number(), depth: self.rng.u32(1..=3), ..site };
            self.budget = self.budget.saturating_sub(1);
            self.rule("statement", site).expect("an assignment is always possible")
        };
        (0..count).map(one).collect::<Vec<String>>().join("\n")
    }

    fn call(&mut self, site: Site) -> Option<String> {
        let callee = self.rng.choice(&self.functions)?.clone();
        let nesting = Some(site.nesting + callee.nesting).filter(|&sum| sum <= MOST_NESTING)?;
        self.deepest = self.deepest.max(nesting);
        self.call_of(&callee, "", Site { depth: 1, ..site })
    }

    /// Makes each argument by its parameter's rule, whose name is put after `stem`.
    pub fn call_of(&mut self, callee: &Signature, stem: &str, site: Site) -> Option<String> {
        let instance = self.integer();
        let argument = |&(rule, t): &(&str, &'static str)| {
            let t = if t == GENERIC { instance } else { t };
            self.rule(&format!("{stem}{rule}"), Site { t, ..site })
        };
        let arguments: Option<Vec<String>> = callee.parameters.iter().map(argument).collect();
        Some(format!("{}({})", callee.name, arguments?.join(", ")))
    }
}

/// Takes `name` or `name(argument)` off the front of `rest`. A type's name has no argument.
fn split_hole<'a>(rest: &mut &'a str) -> (&'a str, &'a str) {
    let end = rest.find(|c: char| !c.is_ascii_alphabetic() && c != '_').unwrap_or(rest.len());
    let (name, after) = rest.split_at(end);
    let parenthesized = after.strip_prefix('(').filter(|_| name.len() > 1);
    let (argument, after) = parenthesized.and_then(|it| it.split_once(')')).unwrap_or(("T", after));
    *rest = after;
    (name, argument)
}
