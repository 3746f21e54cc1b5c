//! Reads a file of the text form: its declarations, and the tokens that they are made of.

use std::collections::BTreeMap;
use std::str::FromStr;

use rustc_hash::FxHashMap;

use super::lexer::{self, Kind, Token};
use super::{MAGIC, VERSION};
use crate::{
    Address, Basic, Data, FuncId, Function, Global, GlobalId, Method, Op, Program, Span, TypeId,
    verify,
};

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct ParseError {
    pub span: Span,
    pub message: String,
}

impl ParseError {
    pub(super) fn new(span: Span, message: impl Into<String>) -> ParseError {
        ParseError { span, message: message.into() }
    }
}

pub(super) type Parsed<T> = Result<T, ParseError>;

/// Reads and verifies a program, whose positions are then those of this text. The error begins
/// `name:line:column:`.
pub fn parse(name: &str, text: &str) -> Result<Program, String> {
    let mut program = Program::default();
    let file = program.sources.add(name.into(), text.into()).ok_or("the file is too large")?;
    let sources = program.sources.clone();
    let read = || -> Parsed<Program> {
        let mut parser = Parser::new(program, lexer::tokens(&file)?);
        parser.file()?;
        for func in parser.program.funcs.values() {
            verify(&parser.program, func).map_err(|fault| {
                let span = fault.value.map(|value| func.position(value).span);
                ParseError::new(
                    span.filter(|&span| span != Span::NONE).unwrap_or(func.span),
                    fault.message,
                )
            })?;
        }
        Ok(parser.program)
    };
    read().map_err(|error| match sources.locate(error.span.lo) {
        Some(place) => format!("{place}: {}", error.message),
        None => error.message,
    })
}

pub(super) struct Parser<'a> {
    pub program: Program,
    tokens: Vec<Token<'a>>,
    at: usize,
    pub depth: u32,
    /// How many more value and block ids the file may use, so that memory follows its size.
    pub spare_ids: usize,
    pub ops: FxHashMap<&'static str, Op>,
    pub named_types: FxHashMap<String, TypeId>,
    funcs: FxHashMap<String, FuncId>,
    globals: FxHashMap<String, GlobalId>,
    methods: BTreeMap<TypeId, Vec<Method>>,
}

impl<'a> Parser<'a> {
    fn new(program: Program, tokens: Vec<Token<'a>>) -> Parser<'a> {
        Parser {
            program,
            spare_ids: 1_000_000 + 10 * tokens.len(),
            tokens,
            at: 0,
            depth: 0,
            ops: Op::templates().into_iter().map(|op| (op.name(), op)).collect(),
            named_types: FxHashMap::default(),
            funcs: FxHashMap::default(),
            globals: FxHashMap::default(),
            methods: BTreeMap::new(),
        }
    }

    fn file(&mut self) -> Parsed<()> {
        self.skip_blank_lines();
        if self.eat(MAGIC) && self.number::<u32>()? > VERSION {
            return self.fail_behind("this file is of a newer format: upgrade phiscope to read it");
        }
        let start = self.at;
        self.declare_names()?;
        self.at = start;
        while self.skip_blank_lines() {
            self.declaration()?;
            self.end_of_line()?;
        }
        for (receiver, mut methods) in std::mem::take(&mut self.methods) {
            methods.sort_by(|a, b| a.name.cmp(&b.name));
            self.program.types.set_methods(receiver, methods);
        }
        self.reject_bad_types()
    }

    /// Names may be used before their declarations, so a first look finds them all.
    fn declare_names(&mut self) -> Parsed<()> {
        let mut in_body = false;
        while self.skip_blank_lines() {
            let keyword = self.next().text;
            if !in_body && matches!(keyword, "type" | "func" | "var" | "const") {
                let name = self.name()?;
                let span = self.previous().span;
                let is_new = match keyword {
                    "type" => self.declare_type(name)?,
                    "func" => {
                        let id = self.program.funcs.push(Function::default());
                        self.funcs.insert(name, id).is_none()
                    }
                    _ => {
                        let (ty, data) = (Basic::Int.id(), Data::default());
                        let global =
                            Global { name: name.clone(), ty, data, constant: keyword == "const" };
                        self.globals.insert(name, self.program.globals.push(global)).is_none()
                    }
                };
                if !is_new {
                    return Err(ParseError::new(span, "this name is declared twice"));
                }
            }
            while self.peek().kind != Kind::Newline {
                self.next();
            }
            in_body = self.previous().text == "{" || in_body && keyword != "}";
        }
        Ok(())
    }

    fn declaration(&mut self) -> Parsed<()> {
        match self.next().text {
            "type" => self.define_type()?,
            "func" => {
                let id = self.func()?;
                self.program.funcs[id] = self.function()?;
            }
            "var" | "const" => self.define_global()?,
            "entry" => self.program.entry = Some(self.func()?),
            "method" => {
                let receiver = self.go_type()?;
                self.expect(":")?;
                let (name, ty) = (self.member()?, self.func_type()?);
                let code = if self.eat("=") { Some(self.func()?) } else { None };
                self.methods.entry(receiver).or_default().push(Method { name, ty, code });
            }
            "runtime_type" => {
                let name = self.name()?;
                self.expect("=")?;
                let ty = self.go_type()?;
                self.program.runtime_types.push((name, ty));
            }
            _ => return self.fail_behind("expected func, type, method, var, const or entry"),
        }
        Ok(())
    }

    fn define_global(&mut self) -> Parsed<()> {
        let id = self.global()?;
        self.expect(":")?;
        self.program.globals[id].ty = self.go_type()?;
        if self.eat("=") {
            self.program.globals[id].data.bytes = self.string()?;
        }
        while self.eat(",") {
            let offset = self.number()?;
            self.expect(":")?;
            let address = self.address()?;
            self.program.globals[id].data.addresses.push((offset, address));
        }
        Ok(())
    }

    fn address(&mut self) -> Parsed<Address> {
        Ok(match self.next().text {
            "global" => {
                let global = self.global()?;
                Address::Global { global, offset: if self.eat("+") { self.number()? } else { 0 } }
            }
            "string" => {
                let bytes = self.string()?;
                Address::Bytes(self.program.intern_string(&bytes))
            }
            "code" => Address::Code(self.func()?),
            "closure" => Address::Closure(self.func()?),
            "type_word" => {
                let concrete = self.go_type()?;
                self.expect(",")?;
                Address::TypeWord { concrete, interface: self.go_type()? }
            }
            _ => return self.fail_behind("expected global, string, closure, code or type_word"),
        })
    }

    pub fn func(&mut self) -> Parsed<FuncId> {
        let name = self.name()?;
        self.funcs.get(&name).copied().map_or_else(|| self.undefined(&name), Ok)
    }

    pub fn global(&mut self) -> Parsed<GlobalId> {
        let name = self.name()?;
        self.globals.get(&name).copied().map_or_else(|| self.undefined(&name), Ok)
    }

    pub fn undefined<T>(&self, name: &str) -> Parsed<T> {
        self.fail_behind(format!("undefined: {name}"))
    }

    pub fn name(&mut self) -> Parsed<String> {
        self.next();
        self.previous_name()
    }

    pub fn previous_name(&self) -> Parsed<String> {
        let token = self.previous();
        match token.kind {
            Kind::Word => Some(token.text.to_string()),
            Kind::Quoted => {
                lexer::unquote(token.text).and_then(|bytes| String::from_utf8(bytes).ok())
            }
            _ => None,
        }
        .map_or_else(|| self.fail_behind("expected a name"), Ok)
    }

    pub fn string(&mut self) -> Parsed<Vec<u8>> {
        let token = self.next();
        let bytes = (token.kind == Kind::Quoted).then(|| lexer::unquote(token.text)).flatten();
        bytes.map_or_else(
            || self.fail_behind(r#"expected a string, with escapes \n, \", \\ or \xHH"#),
            Ok,
        )
    }

    pub fn number<T: FromStr>(&mut self) -> Parsed<T> {
        self.next().text.parse().or_else(|_| self.fail_behind("expected a number in range"))
    }

    /// Items between commas, up to and including `close`.
    pub fn list<T>(
        &mut self,
        close: &str,
        mut item: impl FnMut(&mut Self) -> Parsed<T>,
    ) -> Parsed<Vec<T>> {
        let mut items = Vec::new();
        while !self.eat(close) {
            if !items.is_empty() {
                self.expect(",")?;
            }
            items.push(item(self)?);
        }
        Ok(items)
    }

    /// Returns whether any text is left.
    pub fn skip_blank_lines(&mut self) -> bool {
        while self.peek().kind == Kind::Newline {
            self.next();
        }
        self.peek().kind != Kind::End
    }

    pub fn at_end_of_line(&self) -> bool {
        matches!(self.peek().kind, Kind::Newline | Kind::End)
    }

    pub fn end_of_line(&self) -> Parsed<()> {
        if self.at_end_of_line() { Ok(()) } else { self.fail("expected the end of the line") }
    }

    pub fn expect(&mut self, text: &str) -> Parsed<()> {
        if self.eat(text) { Ok(()) } else { self.fail(format!("expected `{text}`")) }
    }

    pub fn eat(&mut self, text: &str) -> bool {
        let found = self.peek().text == text;
        self.at += usize::from(found);
        found
    }

    pub fn next(&mut self) -> Token<'a> {
        self.at += 1;
        self.previous()
    }

    pub fn peek(&self) -> Token<'a> {
        self.ahead(0)
    }

    pub fn ahead(&self, distance: usize) -> Token<'a> {
        self.tokens[(self.at + distance).min(self.tokens.len() - 1)]
    }

    pub fn previous(&self) -> Token<'a> {
        self.tokens[(self.at - 1).min(self.tokens.len() - 1)]
    }

    pub fn fail<T>(&self, message: impl Into<String>) -> Parsed<T> {
        Err(ParseError::new(self.peek().span, message))
    }

    /// Fails at the token just read.
    pub fn fail_behind<T>(&self, message: impl Into<String>) -> Parsed<T> {
        Err(ParseError::new(self.previous().span, message))
    }
}
