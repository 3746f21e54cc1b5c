//! The preprocessor: `#include`, `#define`, `#undef`, `#ifdef`, `#ifndef`, `#else` and `#endif`.
//!
//! It is simpler than C's. A macro's lines stay lines, and nothing pastes tokens or tests numbers.

use std::rc::Rc;

use bumpalo::Bump;
use ir::Span;
use rustc_hash::FxHashMap;

use crate::token::{self, Cursor, Kind, Token};
use crate::{Environment, Error, Result, fail};

/// The level is the lowest, as in the build tags: the library then asks the processor what it has.
const PREDEFINED: &str = "#define GOOS_linux 1\n#define GOARCH_amd64 1\n#define GOAMD64_v1 1\n\
                          #define GOEXPERIMENT_regabiwrappers 1\n#define GOEXPERIMENT_regabiargs 1";
const DEEPEST_NESTING: u8 = 100;
/// Macros and headers may add this many tokens to a file.
const MOST_TOKENS: usize = 1 << 23;

struct Macro<'a> {
    parameters: Option<Vec<&'a str>>,
    body: Vec<Token<'a>>,
}

pub struct Preprocessor<'a, 'e> {
    arena: &'a Bump,
    environment: &'e mut dyn Environment,
    /// The tokens still to be read, last first, so that an expansion is pushed on the end.
    input: Vec<Token<'a>>,
    macros: FxHashMap<&'a str, Rc<Macro<'a>>>,
    /// For each open `#ifdef`, where it is and whether its present arm counts.
    conditions: Vec<(Span, bool)>,
    has_go_asm: bool,
    added: usize,
}

impl<'a, 'e> Preprocessor<'a, 'e> {
    pub fn new(
        text: &'a str,
        base: u32,
        arena: &'a Bump,
        environment: &'e mut dyn Environment,
    ) -> Result<Preprocessor<'a, 'e>> {
        let mut input = token::scan(text, base)?;
        input.reverse();
        input.extend(token::scan(PREDEFINED, 0)?.into_iter().rev());
        let (macros, conditions) = (FxHashMap::default(), Vec::new());
        Ok(Preprocessor {
            arena,
            environment,
            input,
            macros,
            conditions,
            has_go_asm: false,
            added: 0,
        })
    }

    pub fn next(&mut self) -> Result<Option<Token<'a>>> {
        while let Some(token) = self.input.pop() {
            if token.text == "#" {
                self.directive(token)?;
            } else if self.is_active() && !(token.kind == Kind::Word && self.expand(token)?) {
                return Ok(Some(token));
            }
        }
        match self.conditions.last() {
            Some(&(span, _)) => fail(span, "this #ifdef or #ifndef has no #endif"),
            None => Ok(None),
        }
    }

    fn is_active(&self) -> bool {
        self.conditions.iter().all(|&(_, holds)| holds)
    }

    fn directive(&mut self, hash: Token<'a>) -> Result<()> {
        let line = self.rest_of_line();
        let mut cursor = Cursor { rest: &line, end: hash.span };
        let directive = cursor.take(Kind::Word).unwrap_or("");
        let mut name =
            || cursor.take(Kind::Word).map_or_else(|| cursor.expected("a macro's name"), Ok);
        match directive {
            "ifdef" | "ifndef" => {
                if self.conditions.len() >= DEEPEST_NESTING.into() {
                    return fail(hash.span, "conditions nest too deeply");
                }
                let is_defined = self.find(name()?, hash)?.is_some();
                self.conditions.push((hash.span, is_defined == (directive == "ifdef")));
            }
            "else" | "endif" => {
                let Some((span, holds)) = self.conditions.pop() else {
                    return fail(hash.span, format!("#{directive} without #ifdef"));
                };
                self.conditions.extend((directive == "else").then_some((span, !holds)));
            }
            _ if !self.is_active() => {}
            "define" => {
                let name = name()?;
                if self.macros.insert(name, Rc::new(definition(cursor)?)).is_some() {
                    return fail(hash.span, format!("redefinition of macro {name}"));
                }
            }
            "undef" => _ = self.macros.remove(name()?),
            "include" => match cursor.take(Kind::Quoted) {
                Some(quoted) => self.include(&quoted[1..quoted.len() - 1], line[1])?,
                None => return cursor.expected("a file's name in quotes"),
            },
            "line" | "pragma" => {}
            _ => return fail(hash.span, format!("unknown directive #{directive}")),
        }
        Ok(())
    }

    /// A line that ends in a backslash goes on, and keeps its newline.
    fn rest_of_line(&mut self) -> Vec<Token<'a>> {
        let mut line: Vec<Token<'a>> = Vec::new();
        while let Some(token) = self.input.pop() {
            if token.kind == Kind::Newline && line.pop_if(|last| last.text == "\\").is_none() {
                break;
            }
            line.push(token);
        }
        line
    }

    fn include(&mut self, name: &str, at: Token<'a>) -> Result<()> {
        let text: &'a str = match (name, self.environment.header(name)) {
            (_, Some(text)) => self.arena.alloc_str(&text),
            ("textflag.h", _) => include_str!("../include/textflag.h"),
            ("funcdata.h", _) => include_str!("../include/funcdata.h"),
            // It defines nothing at the lowest level.
            ("asm_amd64.h", _) => "",
            ("go_asm.h", _) => {
                self.has_go_asm = true;
                ""
            }
            _ => return fail(at.span, format!("cannot find {name} in the package's folder")),
        };
        let in_header = |error: Error| Error {
            span: at.span,
            message: format!("in {name}: {}", error.message),
        };
        let tokens = token::scan(text, 0).map_err(in_header)?;
        self.push(tokens.into_iter(), at)
    }

    fn find(&mut self, name: &'a str, at: Token<'a>) -> Result<Option<Rc<Macro<'a>>>> {
        // Go writes out the whole of go_asm.h. We ask only for the names that are used.
        if self.has_go_asm
            && name.contains('_')
            && !self.macros.contains_key(name)
            && let Some(text) = self.environment.definition(name)
        {
            let mut body = token::scan(self.arena.alloc_str(&text), 0)
                .map_err(|error| Error { span: at.span, ..error })?;
            body.pop();
            self.macros.insert(name, Rc::new(Macro { parameters: None, body }));
        }
        Ok(self.macros.get(name).cloned())
    }

    /// Puts a macro's body in its place, if the word is one.
    fn expand(&mut self, word: Token<'a>) -> Result<bool> {
        let Some(found) = self.find(word.text, word)? else { return Ok(false) };
        let Some(parameters) = &found.parameters else {
            return self.push(found.body.iter().copied(), word).map(|()| true);
        };
        if self.input.pop_if(|next| next.text == "(").is_none() {
            return Ok(false);
        }
        let mut arguments = self.arguments(word)?;
        if parameters.is_empty() {
            arguments.pop_if(|only| only.is_empty());
        }
        if arguments.len() != parameters.len() {
            let (name, wanted, given) = (word.text, parameters.len(), arguments.len());
            return fail(word.span, format!("macro {name} takes {wanted} arguments, not {given}"));
        }
        let replaced = found.body.iter().flat_map(|token| {
            let index = parameters.iter().position(|&parameter| parameter == token.text);
            index.map_or(std::slice::from_ref(token), |index| &arguments[index])
        });
        self.push(replaced.copied(), word).map(|()| true)
    }

    /// Reads up to the `)` that closes a macro's arguments.
    fn arguments(&mut self, word: Token<'a>) -> Result<Vec<Vec<Token<'a>>>> {
        let (mut arguments, mut current, mut open) = (Vec::new(), Vec::new(), 0);
        while let Some(token) = self.input.pop().filter(|token| token.kind != Kind::Newline) {
            match token.text {
                "," | ")" if open == 0 => arguments.push(std::mem::take(&mut current)),
                _ => current.push(token),
            }
            open += i32::from(token.text == "(") - i32::from(token.text == ")");
            if open < 0 {
                return Ok(arguments);
            }
        }
        fail(word.span, format!("the arguments of macro {} do not end on this line", word.text))
    }

    /// Makes `tokens` the next to be read, as if they stood where `origin` does.
    fn push(
        &mut self,
        tokens: impl DoubleEndedIterator<Item = Token<'a>>,
        origin: Token<'a>,
    ) -> Result<()> {
        if origin.depth == DEEPEST_NESTING {
            return fail(origin.span, format!("{} expands or includes itself", origin.text));
        }
        for token in tokens.rev() {
            self.added += 1;
            if self.added > MOST_TOKENS {
                return fail(origin.span, format!("macros expand to over {MOST_TOKENS} tokens"));
            }
            self.input.push(Token { span: origin.span, depth: origin.depth + 1, ..token });
        }
        Ok(())
    }
}

/// What follows the name in a `#define`.
fn definition<'a>(mut cursor: Cursor<'_, 'a>) -> Result<Macro<'a>> {
    let mut parameters = None;
    if cursor.rest.first().is_some_and(|next| next.is_joined) && cursor.eat("(") {
        let names: &mut Vec<&str> = parameters.insert(Vec::new());
        while !cursor.eat(")") {
            if !names.is_empty() {
                cursor.expect(",")?;
            }
            names.push(cursor.take(Kind::Word).map_or_else(|| cursor.expected("a parameter"), Ok)?);
        }
    }
    Ok(Macro { parameters, body: cursor.rest.to_vec() })
}
