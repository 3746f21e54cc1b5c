//! Where the checker is: the declaration, the open blocks and closures, and the facts so far.

use ir::Span;
use rustc_hash::{FxHashMap, FxHashSet};

use super::facts::{Detail, Node};
use super::operand::Operand;
use super::resolve::Progress;
use super::{Checker, Facts};
use crate::load::{GoVersion, PackageId};
use crate::syntax::ast::{Ident, Name, NodeId};
use crate::types::{DeclId, Local, Object, ObjectId, ObjectKind, TypeId};

#[derive(Default)]
pub(super) struct Context<'a> {
    pub decl: Option<DeclId>,
    pub site: Site,
    pub facts: Option<Box<Facts<'a>>>,
    pub scopes: Scopes,
    pub function: Function<'a>,
    /// The function literals and bodies of `range` over functions that are open, outermost first.
    pub closures: Vec<Closure>,
    /// The innermost statement.
    pub statement: Span,
    /// The open statements whose parts do not run in the order of the text, outermost first.
    pub unordered: Vec<Span>,
    /// The offset of the latest label.
    pub last_label: u32,
    /// The type parameters of the enclosing function.
    pub type_params: &'a [TypeId],
    pub references: Vec<ObjectId>,
    pub iota: Option<u32>,
    /// A call or a receive was met, which keeps `len` of an array from being constant.
    pub saw_call: bool,
    /// This is the right side of an alias, outside any array length.
    pub in_alias: bool,
}

#[derive(Clone, Copy)]
pub(super) struct Site {
    pub package: PackageId,
    pub file: usize,
    pub version: GoVersion,
    /// This is standard library that was merely imported. Pure validation is skipped there.
    pub is_trusted: bool,
}

impl Default for Site {
    fn default() -> Site {
        Site { package: PackageId(0), file: 0, version: GoVersion::LATEST, is_trusted: false }
    }
}

/// The innermost function or function literal.
#[derive(Default)]
pub(super) struct Function<'a> {
    pub results: &'a [TypeId],
    pub named_results: Vec<ObjectId>,
    /// The variables that must be used.
    pub locals: Vec<ObjectId>,
}

#[derive(Default)]
pub(super) struct Closure {
    captures: Vec<ObjectId>,
    captured: FxHashSet<ObjectId>,
}

/// The names of all open blocks in one table, so that nesting does not slow a lookup.
#[derive(Default)]
pub(super) struct Scopes {
    innermost: FxHashMap<Name, usize>,
    bindings: Vec<Binding>,
    /// Where the bindings of the innermost block begin.
    block_start: usize,
}

struct Binding {
    name: Name,
    object: ObjectId,
    shadowed: Option<usize>,
}

impl Scopes {
    pub fn find(&self, name: Name) -> Option<ObjectId> {
        self.innermost.get(&name).map(|&index| self.bindings[index].object)
    }

    pub fn names(&self) -> impl Iterator<Item = Name> {
        self.innermost.keys().copied()
    }

    pub fn find_in_block(&self, name: Name) -> Option<ObjectId> {
        let index = *self.innermost.get(&name)?;
        (index >= self.block_start).then(|| self.bindings[index].object)
    }

    pub fn bind(&mut self, name: Name, object: ObjectId) {
        let shadowed = self.innermost.insert(name, self.bindings.len());
        self.bindings.push(Binding { name, object, shadowed });
    }

    /// Opens a block that ends when the one around it does.
    pub fn begin_inner_block(&mut self) {
        self.block_start = self.bindings.len();
    }

    fn close_block(&mut self, start: usize, outer_start: usize) {
        for Binding { name, shadowed, .. } in self.bindings.drain(start..).rev() {
            match shadowed {
                Some(index) => self.innermost.insert(name, index),
                None => self.innermost.remove(&name),
            };
        }
        self.block_start = outer_start;
    }
}

impl<'a> Checker<'a> {
    /// Does some work at the top level of a declaration, and comes back.
    pub(super) fn within<T>(&mut self, decl: DeclId, work: impl FnOnce(&mut Self) -> T) -> T {
        let declaration = self.declaration(decl);
        let package = self.workspace.package(declaration.package);
        let site = Site {
            package: declaration.package,
            file: declaration.file_index,
            version: declaration.file.version,
            is_trusted: package.is_standard() && !package.is_target,
        };
        let outer = self.switch_context(Context { decl: Some(decl), site, ..Context::default() });
        self.reserve_nodes(declaration.ast.header_nodes);
        let result = work(self);
        self.switch_context(outer);
        result
    }

    /// Facts rest with their declaration meanwhile, since `var a, b = b, 1` enters itself.
    fn switch_context(&mut self, next: Context<'a>) -> Context<'a> {
        let mut previous = std::mem::replace(&mut self.cx, next);
        if let Some(decl) = previous.decl {
            self.decls[decl.0 as usize].partial = previous.facts.take();
        }
        if let Some(decl) = self.cx.decl {
            self.cx.facts = self.decls[decl.0 as usize].partial.take();
        }
        previous
    }

    pub(super) fn reserve_nodes(&mut self, count: u32) {
        let nodes = &mut self.found_mut().nodes;
        nodes.resize(nodes.len().max(count as usize), Node::UNKNOWN);
    }

    /// The facts of the declaration in hand.
    pub(super) fn found(&self) -> &Facts<'a> {
        self.cx.facts.as_ref().expect("the checker is within a declaration")
    }

    pub(super) fn found_mut(&mut self) -> &mut Facts<'a> {
        self.cx.facts.get_or_insert_default()
    }

    pub(super) fn node(&mut self, id: NodeId) -> &mut Node {
        &mut self.found_mut().nodes[id.index()]
    }

    pub(super) fn record(&mut self, operand: &Operand<'a>) {
        let facts = self.found_mut();
        let node = &mut facts.nodes[operand.expr.id.index()];
        (node.ty, node.mode) = (operand.ty, operand.mode);
        match (&operand.value, node.detail) {
            (Some(value), Detail::Constant(index)) => {
                facts.constants[index as usize] = value.clone()
            }
            (Some(value), _) => {
                node.detail = Detail::Constant(facts.constants.len() as u32);
                facts.constants.push(value.clone());
            }
            (None, _) => {}
        }
    }

    /// Keeps a check for when the types that it looks at are finished.
    pub(super) fn postpone(&mut self, check: impl FnOnce(&mut Self) -> Option<()> + 'a) {
        if !self.cx.site.is_trusted {
            self.postponed.push((self.cx.site, Box::new(check)));
        }
    }

    pub(super) fn run_postponed(&mut self) {
        while !self.postponed.is_empty() {
            for (site, check) in std::mem::take(&mut self.postponed) {
                self.cx.site = site;
                check(self);
            }
        }
    }

    pub(super) fn in_block<T>(&mut self, work: impl FnOnce(&mut Self) -> T) -> T {
        let start = self.cx.scopes.bindings.len();
        let outer_start = std::mem::replace(&mut self.cx.scopes.block_start, start);
        let result = work(self);
        self.cx.scopes.close_block(start, outer_start);
        result
    }

    /// Works in a new block whose code is a function of its own, and notes what that captures.
    pub(super) fn in_closure(&mut self, node: NodeId, work: impl FnOnce(&mut Self)) {
        self.cx.closures.push(Closure::default());
        self.in_block(work);
        let captures = self.cx.closures.pop().unwrap_or_default().captures;
        if !captures.is_empty() {
            self.found_mut().captures.insert(node, captures);
        }
    }

    /// Works in a loop, or in a statement whose later cases are evaluated before earlier bodies.
    pub(super) fn out_of_order(&mut self, span: Span, work: impl FnOnce(&mut Self)) {
        self.cx.unordered.push(span);
        work(self);
        self.cx.unordered.pop();
    }

    /// Notes that the code in hand names a local variable.
    pub(super) fn capture(&mut self, id: ObjectId) {
        let ObjectKind::Local(local) = &mut self.objects[id.index()].kind else { return };
        for closure in self.cx.closures[local.depth as usize..].iter_mut().rev() {
            if !closure.captured.insert(id) {
                break;
            }
            closure.captures.push(id);
            local.captured_at.get_or_insert(self.cx.statement.lo);
        }
    }

    pub(super) fn update_local(&mut self, id: ObjectId, update: impl FnOnce(&mut Local)) {
        if let ObjectKind::Local(local) = &mut self.object_mut(id).kind {
            update(local);
        }
    }

    /// Makes the object that an identifier inside a declaration declares. It is not in scope yet.
    pub(super) fn new_inner(&mut self, name: Ident, ty: TypeId, kind: ObjectKind<'a>) -> ObjectId {
        let package = Some(self.cx.site.package);
        let object = Object { name: name.name, span: name.span, package, decl: None, ty, kind };
        let id = self.new_object(object, Progress::Done);
        let node = self.node(name.id);
        (node.object, node.declares, node.ty) = (Some(id), true, ty);
        id
    }

    pub(super) fn new_local(&mut self, name: Ident, ty: TypeId) -> ObjectId {
        let local = Local { depth: self.cx.closures.len() as u32, ..Local::default() };
        self.new_inner(name, ty, ObjectKind::Local(local))
    }

    /// Puts an object in the innermost block, and says whether its name was free.
    pub(super) fn bring_into_scope(&mut self, name: Ident, id: ObjectId) -> bool {
        match self.cx.scopes.find_in_block(name.name) {
            _ if name.name.is_blank() => return false,
            Some(other) => {
                self.report_redeclared(name, self.object(other).span, " in this block");
                return false;
            }
            None => self.cx.scopes.bind(name.name, id),
        }
        true
    }

    /// Declares a variable that must be used. Without a type, it has had its error.
    pub(super) fn declare_variable(&mut self, name: Ident, ty: Option<TypeId>) -> ObjectId {
        let id = self.new_local(name, ty.unwrap_or(TypeId::INVALID));
        if self.bring_into_scope(name, id) && ty.is_some() {
            self.cx.function.locals.push(id);
        }
        id
    }
}
