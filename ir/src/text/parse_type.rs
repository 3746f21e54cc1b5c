//! Reads Go types, and the types of values.

use petgraph::graph::DiGraph;

use super::lexer::Kind;
use super::parse::{Parsed, Parser};
use crate::{
    Basic, ChanDir, EntityRef, Field, FloatTy, IntTy, InterfaceMethod, Lane, Name, Ty, TypeId,
    TypeKind, TypeName,
};

const MAX_DEPTH: u32 = 1000;
const MAX_TYPE_SIZE: u64 = 1 << 50;

impl Parser<'_> {
    /// Returns whether the label is new.
    pub fn declare_type(&mut self, label: String) -> Parsed<bool> {
        let full = label.rsplit_once('#').map_or(&*label, |(full, _)| full);
        let dot = full[..full.find('[').unwrap_or(full.len())].rfind('.');
        let (path, name) = dot.map_or(("", full), |dot| (&full[..dot], &full[dot + 1..]));
        let last = path.rsplit('/').next().unwrap_or(path).to_string();
        let package_name = if self.eat("package") { self.name()? } else { last }.into();
        let name = TypeName { package_path: path.into(), package_name, name: name.into() };
        let id = self.program.types.declare(name);
        // Until its declaration is read, it must stand for something.
        self.program.types.define(id, Basic::Int.id());
        Ok(self.named_types.insert(label, id).is_none())
    }

    pub fn define_type(&mut self) -> Parsed<()> {
        let label = self.name()?;
        let Some(&named) = self.named_types.get(&label) else { return self.undefined(&label) };
        if self.eat("package") {
            self.name()?;
        }
        self.expect("=")?;
        let literal = self.go_type()?;
        if self.program.types.name(literal).is_some() {
            return self.fail_behind("a type is defined by a literal, not by another named type");
        }
        self.program.types.define(named, literal);
        Ok(())
    }

    /// A type that contains itself has no layout.
    pub fn reject_bad_types(&self) -> Parsed<()> {
        let types = &self.program.types;
        let mut containment = DiGraph::<(), ()>::new();
        let nodes: Vec<_> = types.ids().map(|_| containment.add_node(())).collect();
        for outer in types.ids() {
            let kind = types.kind(outer);
            if matches!(kind, TypeKind::Array { .. } | TypeKind::Struct(_) | TypeKind::Tuple(_)) {
                let edge = |inner: TypeId| (nodes[inner.index()], nodes[outer.index()]);
                containment.extend_with_edges(kind.mentions().into_iter().map(edge));
            }
        }
        let Ok(inner_first) = petgraph::algo::toposort(&containment, None) else {
            return self.fail("invalid recursive type: a type in this file contains itself");
        };
        if inner_first.into_iter().any(|node| types.size(TypeId::new(node.index())) > MAX_TYPE_SIZE)
        {
            return self.fail("a type in this file is too large");
        }
        Ok(())
    }

    pub fn go_type(&mut self) -> Parsed<TypeId> {
        self.nested(|parser| {
            let name = parser.name().ok();
            if let Some(&named) = name.and_then(|name| parser.named_types.get(&name)) {
                return Ok(named);
            }
            let kind = parser.type_literal()?;
            Ok(parser.program.types.intern(kind))
        })
    }

    pub fn func_type(&mut self) -> Parsed<TypeId> {
        if self.peek().text == "func" { self.go_type() } else { self.fail("expected `func`") }
    }

    /// The rest of a literal whose first token has been read.
    fn type_literal(&mut self) -> Parsed<TypeKind> {
        Ok(match self.previous().text {
            "*" => TypeKind::Pointer(self.go_type()?),
            "[" if self.eat("]") => TypeKind::Slice(self.go_type()?),
            "[" => {
                let len = self.number()?;
                self.expect("]")?;
                TypeKind::Array { elem: self.go_type()?, len }
            }
            "(" => TypeKind::Tuple(self.list(")", Self::go_type)?),
            "map" => TypeKind::Map {
                key: self.between("[", "]", Self::go_type)?,
                value: self.go_type()?,
            },
            "chan" => {
                let dir = match self.peek().text {
                    "[" => self.between("[", "]", Self::chan_dir)?,
                    _ => ChanDir::Both,
                };
                TypeKind::Chan { dir, elem: self.between("(", ")", Self::go_type)? }
            }
            "func" => {
                let variadic = self.eat("variadic");
                let params = self.go_types()?;
                let results = if self.eat("->") { self.go_types()? } else { Vec::new() };
                let last = params.last().map(|&last| self.program.types.kind(last));
                if variadic && !matches!(last, Some(TypeKind::Slice(_))) {
                    return self.fail_behind("a variadic function's last parameter is a slice");
                }
                TypeKind::Func { params, results, variadic }
            }
            "any" => TypeKind::Interface(Vec::new()),
            "interface" => {
                self.expect("{")?;
                let method =
                    |it: &mut Self| Ok(InterfaceMethod { name: it.member()?, ty: it.func_type()? });
                TypeKind::Interface(self.list("}", method)?)
            }
            "struct" => {
                self.expect("{")?;
                TypeKind::Struct(self.list("}", Self::field)?)
            }
            "byte" => TypeKind::Basic(Basic::Uint8),
            word => match Basic::from_name(word) {
                Some(basic) => TypeKind::Basic(basic),
                None => return self.fail_behind("expected a Go type"),
            },
        })
    }

    fn chan_dir(&mut self) -> Parsed<ChanDir> {
        match self.next().text {
            "send" => Ok(ChanDir::Send),
            "receive" => Ok(ChanDir::Receive),
            _ => self.fail_behind("expected `send` or `receive`"),
        }
    }

    fn go_types(&mut self) -> Parsed<Vec<TypeId>> {
        self.expect("(")?;
        self.list(")", Self::go_type)
    }

    fn field(&mut self) -> Parsed<Field> {
        let (name, ty, embedded) = (self.member()?, self.go_type()?, self.eat("embedded"));
        let tag = if self.peek().kind == Kind::Quoted { self.string()? } else { Vec::new() };
        Ok(Field { name, ty, tag: tag.into(), embedded })
    }

    pub fn member(&mut self) -> Parsed<Name> {
        let full = self.name()?;
        let unqualified = if full.starts_with(char::is_uppercase) { "" } else { "main" };
        let (package, text) = full.rsplit_once('.').unwrap_or((unqualified, &full));
        Ok(Name::new(package, text))
    }

    pub fn ty(&mut self) -> Parsed<Ty> {
        if self.eat("(") {
            let parts = self.nested(|parser| parser.list(")", Self::part))?;
            return Ok(Ty::Tuple(self.program.types.intern(TypeKind::Tuple(parts))));
        }
        let word = self.next().text;
        let lane = |name| {
            IntTy::from_name(name).map(Lane::Int).or(FloatTy::from_name(name).map(Lane::Float))
        };
        let ty = match (word, word.split_once('x')) {
            ("bool", _) => Some(Ty::Bool),
            ("ptr", _) => Some(Ty::Ptr),
            ("string", _) => Some(Ty::Str),
            ("slice", _) => Some(Ty::Slice),
            ("iface", _) => Some(Ty::Iface),
            (_, Some((name, count))) => {
                lane(name).zip(count.parse().ok()).and_then(|(lane, count)| lane.ty().vector(count))
            }
            _ => lane(word).map(Lane::ty),
        };
        ty.map_or_else(|| self.fail_behind("expected a type, such as i64, bool, ptr or slice"), Ok)
    }

    /// Some Go type whose values have the type that comes next.
    fn part(&mut self) -> Parsed<TypeId> {
        let kind = match self.ty()? {
            Ty::Tuple(tuple) => return Ok(tuple),
            Ty::Slice => TypeKind::Slice(Basic::Uint8.id()),
            Ty::Iface => TypeKind::Interface(Vec::new()),
            ty => match Basic::ALL.iter().find(|basic| basic.ty() == ty) {
                Some(&basic) => TypeKind::Basic(basic),
                None => return self.fail_behind("a tuple cannot hold a vector"),
            },
        };
        Ok(self.program.types.intern(kind))
    }

    fn between<T>(
        &mut self,
        open: &str,
        close: &str,
        inner: fn(&mut Self) -> Parsed<T>,
    ) -> Parsed<T> {
        self.expect(open)?;
        let inner = inner(self)?;
        self.expect(close).map(|()| inner)
    }

    fn nested<T>(&mut self, inner: impl FnOnce(&mut Self) -> Parsed<T>) -> Parsed<T> {
        if self.depth == MAX_DEPTH {
            return self.fail(format!("types may nest at most {MAX_DEPTH} deep"));
        }
        self.depth += 1;
        let inner = inner(self);
        self.depth -= 1;
        inner
    }
}
