//! Writes Go types, in Go's syntax but with commas between members.

use rustc_hash::FxHashMap;

use super::{Printer, lexer};
use crate::{ChanDir, Field, Name, TypeId, TypeKind, Types};

/// A unique label for each named type. Local types may share a name, so later ones get `#2`.
pub(super) fn labels(types: &Types) -> FxHashMap<TypeId, String> {
    let mut counts = FxHashMap::<String, u32>::default();
    let label = |(ty, name): (TypeId, &crate::TypeName)| {
        let label = qualify(&name.package_path, &name.name);
        let count = counts.entry(label.clone()).or_default();
        *count += 1;
        (ty, lexer::name(&if *count == 1 { label } else { format!("{label}#{count}") }))
    };
    types.ids().filter_map(|ty| Some((ty, types.name(ty)?))).map(label).collect()
}

fn qualify(package: &str, name: &str) -> String {
    if package.is_empty() { name.to_string() } else { format!("{package}.{name}") }
}

/// An unexported name that is not qualified belongs to `main`.
pub(super) fn member(name: &Name) -> String {
    lexer::name(&qualify(if name.path() == "main" { "" } else { name.path() }, &name.text))
}

impl Printer<'_> {
    pub fn go_type(&self, ty: TypeId) -> String {
        if let Some(label) = self.labels.get(&ty) {
            return label.clone();
        }
        match self.program.types.kind(ty) {
            TypeKind::Basic(basic) => basic.name().into(),
            &TypeKind::Pointer(elem) => format!("*{}", self.go_type(elem)),
            &TypeKind::Slice(elem) => format!("[]{}", self.go_type(elem)),
            &TypeKind::Array { elem, len } => format!("[{len}]{}", self.go_type(elem)),
            &TypeKind::Map { key, value } => {
                format!("map[{}]{}", self.go_type(key), self.go_type(value))
            }
            &TypeKind::Chan { dir, elem } => {
                let dir = ["", "[send]", "[receive]"][ChanDir::ALL.partition_point(|&d| d < dir)];
                format!("chan{dir}({})", self.go_type(elem))
            }
            TypeKind::Func { params, results, variadic } => {
                let (params, dots) =
                    (self.go_types(params), if *variadic { " variadic" } else { "" });
                let results = if results.is_empty() {
                    String::new()
                } else {
                    format!(" -> {}", self.go_types(results))
                };
                format!("func{dots}{params}{results}")
            }
            TypeKind::Interface(methods) if methods.is_empty() => "any".into(),
            TypeKind::Interface(methods) => {
                let methods =
                    methods.iter().map(|m| format!("{} {}", member(&m.name), self.go_type(m.ty)));
                format!("interface{{{}}}", super::print::commas(methods))
            }
            TypeKind::Struct(fields) => {
                format!("struct{{{}}}", super::print::commas(fields.iter().map(|f| self.field(f))))
            }
            TypeKind::Tuple(fields) => self.go_types(fields),
        }
    }

    fn go_types(&self, types: &[TypeId]) -> String {
        format!("({})", super::print::commas(types.iter().map(|&ty| self.go_type(ty))))
    }

    fn field(&self, field: &Field) -> String {
        let mut text = format!("{} {}", member(&field.name), self.go_type(field.ty));
        if field.embedded {
            text += " embedded";
        }
        if !field.tag.is_empty() {
            text += &format!(" {}", lexer::quote(&field.tag));
        }
        text
    }
}
