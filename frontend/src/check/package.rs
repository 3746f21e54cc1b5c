//! Package and file scopes: collecting their names, and the checks that concern a whole package.

use std::ops::Range;

use ir::Span;
use rustc_hash::FxHashMap;

use super::resolve::Progress;
use super::{Checker, DeclState, Declaration, declared_names};
use crate::load::{GoVersion, PackageFile, PackageId};
use crate::syntax::ast::{DeclKind, Expr, ExprKind, Ident, Name};
use crate::types::{DeclId, DeclaredMethod, MemberName, Object, ObjectId, ObjectKind, TypeId};

#[derive(Default)]
pub(super) struct PackageScope {
    is_collected: bool,
    pub members: FxHashMap<Name, ObjectId>,
    pub decls: Range<u32>,
    /// The methods of each defined type, until that is resolved.
    pub methods: FxHashMap<ObjectId, Vec<DeclaredMethod>>,
    /// The imports of each file, as it lists them.
    imports: Vec<Vec<Imported>>,
    /// How many types have been defined inside functions.
    pub local_types: u32,
}

#[derive(Clone, Copy)]
struct Imported {
    /// May be `.` or `_`.
    name: Name,
    is_dot: bool,
    is_used: bool,
    package: PackageId,
    object: ObjectId,
}

impl<'a> Checker<'a> {
    pub(super) fn check_package(&mut self, id: PackageId) {
        let errors_before = self.errors.len();
        // Types go first, so that a cycle among them is blamed on them.
        for decl in self.decls(id) {
            if let DeclKind::Type(_) = self.declaration(decl).ast.kind {
                self.check_declaration(decl);
            }
        }
        for decl in self.decls(id) {
            self.check_declaration(decl);
        }
        self.report_initialization_cycles(id);
        let package = self.workspace.package(id);
        if !package.is_standard() {
            for (index, file) in package.files.iter().enumerate() {
                self.check_imports(id, index, file);
                self.check_linknames(id, file);
            }
        }
        if self.errors.len() == errors_before {
            self.report_endless_instantiation();
        }
        self.admit_late_errors(errors_before);
        if let Some(clause) = package.files.first().map(|file| file.ast.package) {
            if clause.name.is_blank() {
                report!(self, clause, "invalid package name _");
            } else if clause.name == "main"
                && !self.has_failed
                && self.lookup(id, "main").is_none()
                && !package.files.iter().any(|file| file.ast.source.name.ends_with("_test.go"))
            {
                report!(self, clause, "function main is undeclared in the main package");
            }
        }
    }

    /// A package-level object, which may not be resolved yet.
    pub fn member(&mut self, package: PackageId, name: Name) -> Option<ObjectId> {
        self.collect(package);
        self.packages[package.index()].members.get(&name).copied()
    }

    /// What a name means here. An import through which it is found counts as used.
    pub(super) fn find_name(&mut self, name: Name) -> Option<ObjectId> {
        (self.cx.scopes.find(name))
            .or_else(|| self.find_import(name))
            .or_else(|| self.member(self.cx.site.package, name))
            .or_else(|| self.find_dot_imported(name))
            .or_else(|| self.universe.get(&name).copied())
    }

    fn file_imports(&mut self) -> &mut [Imported] {
        &mut self.packages[self.cx.site.package.index()].imports[self.cx.site.file]
    }

    fn find_import(&mut self, name: Name) -> Option<ObjectId> {
        let import = self.file_imports().iter_mut().find(|import| import.name == name)?;
        import.is_used = true;
        Some(import.object)
    }

    fn find_dot_imported(&mut self, name: Name) -> Option<ObjectId> {
        if !name.is_exported() {
            return None;
        }
        (0..self.file_imports().len()).find_map(|index| {
            let import = Some(self.file_imports()[index]).filter(|import| import.is_dot)?;
            let object = self.member(import.package, name)?;
            self.file_imports()[index].is_used = true;
            Some(object)
        })
    }

    /// Makes an object for each top-level name, without looking at any type or value.
    pub(super) fn collect(&mut self, id: PackageId) {
        if std::mem::replace(&mut self.packages[id.index()].is_collected, true) {
            return;
        }
        let files = &self.workspace.package(id).files;
        let count = files.iter().map(|file| file.ast.decls.len()).sum();
        self.packages[id.index()].members.reserve(count);
        let decls = self.decls.len() as u32..(self.decls.len() + count) as u32;
        self.packages[id.index()].decls = decls.clone();
        for (file_index, file) in files.iter().enumerate() {
            self.collect_imports(id, file);
            for ast in &file.ast.decls {
                let first_object = ObjectId::new(self.objects.len());
                self.collect_declaration(Declaration {
                    package: id,
                    file,
                    ast,
                    file_index,
                    first_object,
                });
            }
        }
        for decl in decls {
            self.collect_method(self.declaration(DeclId(decl)));
        }
    }

    fn collect_imports(&mut self, id: PackageId, file: &PackageFile) {
        let imports = file.ast.imports.iter().zip(&file.imports).map(|(import, &package)| {
            let (name, span) = match import.alias {
                Some(alias) => (alias.name, alias.span),
                None => (self.workspace.package(package).name, import.path_span),
            };
            let (ty, kind) = (TypeId::INVALID, ObjectKind::Package(package));
            let object = Object { name, span, package: Some(id), decl: None, ty, kind };
            let object = self.new_object(object, Progress::Done);
            Imported { name, is_dot: name == ".", is_used: name.is_blank(), package, object }
        });
        let imports = imports.collect();
        self.packages[id.index()].imports.push(imports);
    }

    fn collect_declaration(&mut self, declaration: Declaration<'a>) {
        let Declaration { package, ast, .. } = declaration;
        let decl = Some(DeclId(self.decls.len() as u32));
        self.decls.push(DeclState { declaration, partial: None, finished: None });
        for &ident in declared_names(ast) {
            let Ident { name, span, .. } = ident;
            let kind = match ast.kind {
                DeclKind::Const(_) => ObjectKind::Const(None),
                DeclKind::Var(_) => ObjectKind::Global,
                DeclKind::Type(_) => ObjectKind::Type(None),
                DeclKind::Func(_) => ObjectKind::Func { type_params: &[], receiver: None },
            };
            let object =
                Object { name, span, package: Some(package), decl, ty: TypeId::INVALID, kind };
            let id = self.new_object(object, Progress::Waiting);
            let is_reserved =
                name == "init" || name == "main" && self.workspace.package(package).name == "main";
            match &ast.kind {
                _ if name.is_blank() => {}
                DeclKind::Func(func) if func.receiver.is_some() || name == "init" => {}
                DeclKind::Const(_) | DeclKind::Var(_) | DeclKind::Type(_) if is_reserved => {
                    report!(self, span, "cannot declare {name} - must be func");
                }
                _ => {
                    let first = *self.packages[package.index()].members.entry(name).or_insert(id);
                    if first != id {
                        self.report_redeclared(ident, self.object(first).span, " in this block");
                    }
                }
            }
        }
    }

    fn collect_method(&mut self, declaration: Declaration<'a>) -> Option<()> {
        let Declaration { package, ast, first_object, .. } = declaration;
        let DeclKind::Func(func) = &ast.kind else { return None };
        let (base, pointer_receiver) = self.receiver_base(package, &func.receiver.as_ref()?.ty)?;
        let name = MemberName::new(func.name.name, package);
        let methods = self.packages[package.index()].methods.entry(base).or_default();
        if !name.name.is_blank() {
            methods.push(DeclaredMethod { name, func: first_object, pointer_receiver });
        }
        Some(())
    }

    /// The defined type behind a receiver and whether it is a pointer to that, by syntax alone.
    fn receiver_base(&self, package: PackageId, mut ty: &'a Expr) -> Option<(ObjectId, bool)> {
        let (mut is_pointer, mut aliases) = (false, Vec::new());
        loop {
            ty = match &ty.kind {
                ExprKind::Paren(inner) | ExprKind::Index { base: inner, .. } => inner,
                ExprKind::Star(inner) if !std::mem::replace(&mut is_pointer, true) => inner,
                ExprKind::Name(name) => {
                    let id = *self.packages[package.index()].members.get(name)?;
                    match &self.declaration(self.object(id).decl?).ast.kind {
                        DeclKind::Type(decl) if !decl.is_alias => return Some((id, is_pointer)),
                        DeclKind::Type(decl) if !aliases.contains(&id) => {
                            aliases.push(id);
                            &decl.ty
                        }
                        _ => return None,
                    }
                }
                _ => return None,
            };
        }
    }

    fn check_linknames(&mut self, id: PackageId, file: &PackageFile) {
        let imports_unsafe = file.ast.imports.iter().any(|import| import.path == "unsafe");
        for link in &file.ast.linknames {
            let fault = match self.member(id, link.local).map(|member| &self.object(member).kind) {
                _ if !imports_unsafe => "only allowed in Go files that import \"unsafe\"",
                Some(ObjectKind::Func { .. } | ObjectKind::Global) => continue,
                // Go ignored such a line before 1.18.
                _ if file.version < GoVersion(18) => continue,
                _ => "must refer to declared function or variable",
            };
            self.report_late(link.span, format!("//go:linkname {fault}"));
        }
    }

    fn check_imports(&mut self, id: PackageId, index: usize, file: &PackageFile) {
        let imports = self.packages[id.index()].imports[index].clone();
        let mut taken: FxHashMap<Name, Span> = FxHashMap::default();
        for (imported, import) in imports.iter().zip(&file.ast.imports) {
            let (span, path) = (self.object(imported.object).span, &import.path);
            let own_name = path.rsplit('/').next().unwrap_or(path);
            let mut names = vec![imported.name];
            if imported.is_dot {
                self.collect(imported.package);
                names = self.packages[imported.package.index()].members.keys().copied().collect();
                names.retain(|name| name.is_exported());
            }
            for name in names.into_iter().filter(|name| !name.is_blank()) {
                let note = format!("other declaration of {name}");
                if let Some(other) = taken.insert(name, span) {
                    self.report_with_note(
                        span,
                        format!("{name} redeclared in this block"),
                        other,
                        note,
                    );
                } else if let Some(member) = self.member(id, name) {
                    let message =
                        format!("{name} already declared through import of package {path}");
                    self.report_with_note(self.object(member).span, message, span, note);
                }
            }
            match imported.name {
                name if name == "init" => {
                    report!(self, span, "cannot import package as init - init must be a func");
                }
                _ if imported.is_used => {}
                name if imported.is_dot || name == own_name => {
                    report!(self, span, "{path:?} imported and not used");
                }
                name => report!(self, span, "{path:?} imported as {name} and not used"),
            }
        }
    }
}
