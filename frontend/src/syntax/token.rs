//! The kinds of token.

use ir::Span;

use super::ast::BinaryOp;

#[derive(Clone, Copy, Debug)]
pub struct Token {
    pub kind: TokenKind,
    pub span: Span,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum TokenKind {
    End,
    Name,
    Number,
    Rune,
    String,
    /// Text that the scanner has reported.
    Invalid,
    Keyword(Keyword),
    /// Also the unary `+`, `-`, `^`, `&` and `*`.
    Operator(BinaryOp),
    OpAssign(BinaryOp),
    /// `++` or `--`
    IncDec(BinaryOp),
    Assign,
    Define,
    Arrow,
    Not,
    Tilde,
    Open(Bracket),
    Close(Bracket),
    Comma,
    /// Written, or inserted at the end of a line, where its span is empty.
    Semicolon,
    Colon,
    Dot,
    Ellipsis,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Bracket {
    Round,
    Square,
    Curly,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Keyword {
    Break,
    Case,
    Chan,
    Const,
    Continue,
    Default,
    Defer,
    Else,
    Fallthrough,
    For,
    Func,
    Go,
    Goto,
    If,
    Import,
    Interface,
    Map,
    Package,
    Range,
    Return,
    Select,
    Struct,
    Switch,
    Type,
    Var,
}

impl Token {
    pub fn is_inserted_semicolon(self) -> bool {
        self.kind == TokenKind::Semicolon && self.span.lo == self.span.hi
    }
}

impl TokenKind {
    /// Spec, "Semicolons": a line that ends in such a token ends in a semicolon.
    pub fn ends_statement(self) -> bool {
        use Keyword::{Break, Continue, Fallthrough, Return};
        use TokenKind::{Close, IncDec, Invalid, Name, Number, Rune, String};
        matches!(self, Name | Number | Rune | String | Invalid | IncDec(_) | Close(_))
            || matches!(self, TokenKind::Keyword(Break | Continue | Fallthrough | Return))
    }
}

impl Bracket {
    pub fn opening(self) -> &'static str {
        match self {
            Bracket::Round => "(",
            Bracket::Square => "[",
            Bracket::Curly => "{",
        }
    }

    pub fn closing(self) -> &'static str {
        match self {
            Bracket::Round => ")",
            Bracket::Square => "]",
            Bracket::Curly => "}",
        }
    }
}

impl Keyword {
    pub fn from_text(text: &[u8]) -> Option<Keyword> {
        Some(match text {
            b"break" => Keyword::Break,
            b"case" => Keyword::Case,
            b"chan" => Keyword::Chan,
            b"const" => Keyword::Const,
            b"continue" => Keyword::Continue,
            b"default" => Keyword::Default,
            b"defer" => Keyword::Defer,
            b"else" => Keyword::Else,
            b"fallthrough" => Keyword::Fallthrough,
            b"for" => Keyword::For,
            b"func" => Keyword::Func,
            b"go" => Keyword::Go,
            b"goto" => Keyword::Goto,
            b"if" => Keyword::If,
            b"import" => Keyword::Import,
            b"interface" => Keyword::Interface,
            b"map" => Keyword::Map,
            b"package" => Keyword::Package,
            b"range" => Keyword::Range,
            b"return" => Keyword::Return,
            b"select" => Keyword::Select,
            b"struct" => Keyword::Struct,
            b"switch" => Keyword::Switch,
            b"type" => Keyword::Type,
            b"var" => Keyword::Var,
            _ => return None,
        })
    }
}
