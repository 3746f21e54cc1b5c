//! The real names of table-driven benchmarks, where the source spells them out.

use frontend::syntax::ast::{
    BinaryOp, DeclKind, Element, Expr, ExprKind, Field, Literal, Name, Range,
};
use ir::Span;
use why::Benchmark;

use super::syntax::{Binding, Files, Path};

const MAX_NAMES: usize = 256;
/// How many variables and constants are looked through on the way to a literal.
const MAX_STEPS: u32 = 8;

/// Empty unless they are all known.
pub fn names(files: &Files, benchmark: &Benchmark) -> Vec<String> {
    let root = benchmark.name.split('/').next().unwrap_or_default();
    let argument = |&run: &Span| match &Path::to(files.at(run.lo)?, run)?.expression()?.kind {
        ExprKind::Call { args, .. } => args.first(),
        _ => None,
    };
    let Some(parts) = benchmark.runs.iter().map(argument).collect::<Option<Vec<&Expr>>>() else {
        return Vec::new();
    };
    // Each table that a name turns out to need gets a digit, and they count like an odometer.
    let mut reader = Reader { files, rows: Vec::new() };
    let mut names = Vec::new();
    while names.len() < MAX_NAMES {
        let texts = parts
            .iter()
            .map(|part| Some(format!("/{}", reader.text(part, MAX_STEPS)?.replace(' ', "_"))));
        let Some(rest) = texts.collect::<Option<String>>() else { break };
        names.push(format!("{root}{rest}"));
        while reader.rows.pop_if(|row| row.index + 1 == row.count).is_some() {}
        match reader.rows.last_mut() {
            Some(row) => row.index += 1,
            None => return names,
        }
    }
    Vec::new()
}

struct Row {
    /// The table, where it is ranged over.
    table: Span,
    index: usize,
    count: usize,
}

struct Reader<'a> {
    files: &'a Files,
    rows: Vec<Row>,
}

/// An expression, with the type that the literal around it gives it.
type Typed<'a> = (&'a Expr, Option<&'a Expr>);

impl<'a> Reader<'a> {
    fn text(&mut self, expr: &'a Expr, steps: u32) -> Option<String> {
        let (expr, _) = self.resolve(expr, steps)?;
        let mut inner = |expr: &'a Expr| self.text(expr, steps.checked_sub(1)?);
        match &expr.kind {
            ExprKind::Literal(Literal::String(bytes)) => String::from_utf8(bytes.to_vec()).ok(),
            ExprKind::Literal(Literal::Int(number)) => Some(number.to_string()),
            ExprKind::Binary { op, left, right, .. } => {
                let (left, right) = (inner(left)?, inner(right)?);
                match (op, left.parse::<u64>(), right.parse::<u32>()) {
                    (BinaryOp::Mul, Ok(a), Ok(b)) => Some(a.checked_mul(b.into())?.to_string()),
                    (BinaryOp::Shl, Ok(a), Ok(b)) => Some(a.checked_shl(b)?.to_string()),
                    (BinaryOp::Add, Err(_), _) | (BinaryOp::Add, _, Err(_)) => Some(left + &right),
                    _ => None,
                }
            }
            ExprKind::Call { callee, args, .. } => {
                let texts: Vec<String> = args.iter().map(inner).collect::<Option<_>>()?;
                match (self.files.at(callee.span.lo)?.source.slice(callee.span), &texts[..]) {
                    ("strconv.Itoa" | "fmt.Sprint", [only]) => Some(only.clone()),
                    ("fmt.Sprintf", [format, rest @ ..]) => sprintf(format, rest),
                    _ => None,
                }
            }
            _ => None,
        }
    }

    /// Looks through names, and through the fields of rows.
    fn resolve(&mut self, expr: &'a Expr, steps: u32) -> Option<Typed<'a>> {
        let steps = steps.checked_sub(1)?;
        let expr = expr.without_parens();
        match &expr.kind {
            ExprKind::Name(name) => {
                let path = Path::to(self.files.at(expr.span.lo)?, expr.span)?;
                match path.binding(*name).map(|it| it.1).or_else(|| self.files.global(*name))? {
                    Binding::Constant(value) => self.resolve(value?, steps),
                    Binding::Variable(value) if !path.changes(*name) => self.resolve(value?, steps),
                    Binding::Variable(_) => None,
                    Binding::Ranged(range, is_key) => self.row(range, is_key, steps),
                }
            }
            ExprKind::Selector { base, member } => {
                let (row, implied) = self.resolve(base, steps)?;
                let ExprKind::Composite { ty, elements } = &row.kind else { return None };
                let is_member = |it: &&Element| {
                    it.key
                        .as_ref()
                        .and_then(Expr::as_ident)
                        .is_some_and(|it| it.name == member.name)
                };
                let element = elements.iter().find(is_member).or_else(|| {
                    let mut names =
                        self.fields(ty.as_deref().or(implied)?)?.iter().flat_map(|it| &it.names);
                    elements
                        .get(names.position(|it| it.name == member.name)?)
                        .filter(|it| it.key.is_none())
                })?;
                self.resolve(&element.value, steps)
            }
            _ => Some((expr, None)),
        }
    }

    /// The current key or value of a `range` over a literal.
    fn row(&mut self, range: &'a Range, is_key: bool, steps: u32) -> Option<Typed<'a>> {
        let ExprKind::Composite { ty, elements } = &self.resolve(&range.subject, steps)?.0.kind
        else {
            return None;
        };
        let table = range.subject.span;
        if self.rows.iter().all(|row| row.table != table) {
            self.rows.push(Row { table, index: 0, count: elements.len() });
        }
        let element = elements.get(self.rows.iter().find(|row| row.table == table)?.index)?;
        let implied = match &ty.as_ref()?.kind {
            ExprKind::SliceType(element) | ExprKind::ArrayType { element, .. } => Some(&**element),
            ExprKind::MapType { value, .. } => Some(&**value),
            _ => None,
        };
        let (value, _) =
            self.resolve(if is_key { element.key.as_ref()? } else { &element.value }, steps)?;
        Some((value, implied))
    }

    /// The fields of a struct type, if none is embedded.
    fn fields(&self, ty: &'a Expr) -> Option<&'a [Field]> {
        let declared = |name: Name| {
            self.files.declarations().find_map(|decl| match &decl.kind {
                DeclKind::Type(it) if it.name.name == name => Some(&it.ty),
                _ => None,
            })
        };
        let ty = if let ExprKind::Name(name) = ty.kind { declared(name)? } else { ty };
        match &ty.kind {
            ExprKind::StructType(fields) if fields.iter().all(|it| !it.names.is_empty()) => {
                Some(fields)
            }
            _ => None,
        }
    }
}

/// Knows only `%d`, `%s` and `%v`.
fn sprintf(format: &str, args: &[String]) -> Option<String> {
    let mut pieces = format.split('%');
    let head = pieces.next()?.to_owned();
    let filled = pieces
        .zip(args)
        .map(|(piece, arg)| Some(format!("{arg}{}", piece.strip_prefix(['d', 's', 'v'])?)));
    let rest: String = filled.collect::<Option<_>>()?;
    (format.matches('%').count() == args.len()).then_some(head + &rest)
}
