//! Joins a package's assembly to its Go: finds what each symbol names, and adds the wrappers.
//!
//! As with Go code, only what is reached is worked on. A package's files are read when one of
//! its symbols is first looked for, and a function is encoded when it is first mentioned.

use std::convert::Infallible;
use std::path::Path;
use std::rc::Rc;
use std::sync::Arc;

use assembler::wrapper::Call;
use assembler::{Code as MachineCode, Environment, File, Name, Text};
use ir::assembly::Assembled;
use ir::{Address, Data, FuncId, Global, GlobalId, Item, Linkage, Span};
use rustc_hash::FxHashMap;

use super::Unit;
use super::functions::{Code, Instance, symbol_prefix};
use crate::constant::{self, Constant};
use crate::diagnostic::Diagnostic;
use crate::load::PackageId;
use crate::types::{Basic, ObjectId, ObjectKind, TypeId, TypeKind};

const GOROUTINES: &str = "the layout of Go's goroutines";

#[derive(Default)]
pub struct Assembly {
    packages: FxHashMap<PackageId, Rc<Files>>,
    functions: FxHashMap<Definition, (FuncId, Rc<MachineCode>)>,
    variables: FxHashMap<Definition, GlobalId>,
    /// What assembly calls in place of each Go function.
    ways_in: FxHashMap<ObjectId, FuncId>,
}

#[derive(Default)]
struct Files {
    files: Vec<File>,
    /// By the file for a private name, and by the name.
    symbols: FxHashMap<(Option<usize>, Box<str>), Definition>,
}

/// A `TEXT` or a `GLOBL`.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Definition {
    package: PackageId,
    file: usize,
    is_text: bool,
    index: usize,
}

/// To look up the symbols that something mentions.
pub enum Job {
    Text(Definition),
    Data(Definition, GlobalId),
}

impl<'a> Unit<'a> {
    /// The wrapper through which Go calls a function that has no body, if assembly defines it.
    pub(super) fn assembly_linkage(&mut self, instance: Instance<'a>) -> Option<Linkage> {
        let definition = self.assembly_definition(instance.func).filter(|it| it.is_text)?;
        let (files, (callee, code)) =
            (self.assembly_of(definition.package), self.assembled(definition));
        if code.reads_goroutine {
            return None;
        }
        let (text, [params, results]) = (files.text(definition), self.lowered_header(instance)?);
        let call = Call::new(&self.program.types, &params, &results);
        match call.and_then(|call| call.into_assembly(text, &code)) {
            Some(wrapper) => Some(calling(wrapper, callee)),
            None => Some(Linkage::Missing(Some("so many arguments in assembly".to_owned()))),
        }
    }

    /// What a function needs that is in assembly, and got no wrapper.
    pub(super) fn missing_for_assembly(&mut self, func: ObjectId) -> Option<String> {
        let definition = self.assembly_definition(func).filter(|it| it.is_text)?;
        self.assembled(definition).1.reads_goroutine.then(|| GOROUTINES.to_owned())
    }

    /// Gives a variable that has no initializer the `DATA` that assembly has for it.
    pub(super) fn fill_from_assembly(&mut self, id: GlobalId, variable: ObjectId) {
        let object = self.checker.object(variable);
        let mut sources =
            object.package.iter().flat_map(|&it| &self.workspace.package(it).assembly);
        if sources.any(|source| source.text.contains(object.name.as_str()))
            && let Some(definition) = self.assembly_definition(variable).filter(|it| !it.is_text)
        {
            self.jobs.push_back(super::Job::Assembly(Job::Data(definition, id)));
        }
    }

    pub(super) fn build_assembly(&mut self, job: Job) {
        match job {
            Job::Text(definition) => {
                let (id, code) = self.assembly.functions[&definition].clone();
                let resolve =
                    |name: &Name, point| self.resolve(definition, name, Span::new(point, point));
                self.program.funcs[id].linkage = match code.assembled.clone().resolve(resolve) {
                    _ if code.reads_goroutine => Linkage::Missing(Some(GOROUTINES.to_owned())),
                    Ok(assembled) => Linkage::Assembly(Arc::new(assembled)),
                    Err(feature) => Linkage::Missing(Some(feature)),
                };
            }
            Job::Data(definition, id) => self.fill_data(definition, id),
        }
    }

    fn assembly_definition(&mut self, object: ObjectId) -> Option<Definition> {
        let (package, name) =
            (self.checker.object(object).package?, self.checker.object(object).name);
        self.assembly_of(package).symbols.get(&(None, name.as_str().into())).copied()
    }

    fn assembly_of(&mut self, package: PackageId) -> Rc<Files> {
        if let Some(files) = self.assembly.packages.get(&package) {
            return Rc::clone(files);
        }
        let (mut all, sources) = (Files::default(), &self.workspace.package(package).assembly);
        for (file, source) in sources.iter().enumerate() {
            let folder = Path::new(&source.name).parent().unwrap_or(Path::new(""));
            let parsed = assembler::parse(
                &source.text,
                source.base,
                &mut Headers { unit: self, package, folder },
            );
            let parsed = parsed.unwrap_or_else(|error| {
                super::give_up(Diagnostic::error(error.span, error.message))
            });
            let texts =
                parsed.texts.iter().enumerate().map(|(index, it)| (true, index, &it.name, it.span));
            let data =
                parsed.data.iter().enumerate().map(|(index, it)| (false, index, &it.name, it.span));
            for (is_text, index, name, span) in texts.chain(data) {
                let key = (name.is_private.then_some(file), name.name.clone());
                let earlier = all.symbols.insert(key, Definition { package, file, is_text, index });
                // `DUPOK` lets a header define data in each file that includes it.
                if is_text && earlier.is_some() {
                    self.errors.push(Diagnostic::error(span, format!("{name} is defined twice")));
                }
            }
            all.files.push(parsed);
        }
        Rc::clone(self.assembly.packages.entry(package).or_insert(Rc::new(all)))
    }

    /// Encodes a function, and queues its symbols if this is the first mention.
    fn assembled(&mut self, definition: Definition) -> (FuncId, Rc<MachineCode>) {
        if let Some(known) = self.assembly.functions.get(&definition) {
            return known.clone();
        }
        let files = self.assembly_of(definition.package);
        let text = files.text(definition);
        let code = text
            .encode()
            .unwrap_or_else(|error| super::give_up(Diagnostic::error(error.span, error.message)));
        // As in Go's tracebacks, a private function has no package.
        let name = match text.name.is_private {
            true => text.name.name.to_string(),
            false => self.symbol_name(definition, &text.name) + ".abi0",
        };
        let id = self.declare_function(name, ir::Signature::default());
        (self.program.funcs[id].span, self.program.funcs[id].linkage) =
            (text.span, Linkage::Missing(None));
        self.jobs.push_back(super::Job::Assembly(Job::Text(definition)));
        self.assembly.functions.entry(definition).or_insert((id, Rc::new(code))).clone()
    }

    fn symbol_name(&self, definition: Definition, name: &Name) -> String {
        let package = symbol_prefix(&self.workspace.package(definition.package).path);
        let file = if name.is_private { format!("<{}>", definition.file) } else { String::new() };
        format!("{package}.{}{file}", name.name)
    }

    /// What a name means in the file of `user`. The error is a feature that our runtime lacks.
    fn resolve(&mut self, user: Definition, name: &Name, span: Span) -> Result<Item, String> {
        let is_own = name.package.is_empty() || name.is_private;
        // What Go's runtime has for modules, ours has under other names.
        if !is_own
            && let Some(func) = self.claimant(&name.to_string())
            && let Some(id) = self.way_in(func)
        {
            return Ok(Item::Func(id));
        }
        let package = if is_own { Some(user.package) } else { self.workspace.find(&name.package) };
        if let Some(package) = package {
            let key = (name.is_private.then_some(user.file), name.name.clone());
            let files = self.assembly_of(package);
            let object = self.checker.lookup(package, &name.name).filter(|_| !name.is_private);
            let object = object.map(|object| (object, self.checker.resolve(object).kind.clone()));
            match (files.symbols.get(&key).copied(), object) {
                (_, Some((variable, ObjectKind::Global))) => {
                    return Ok(Item::Global(self.global(variable)));
                }
                (Some(data), _) if !data.is_text => {
                    return Ok(Item::Global(self.assembled_variable(data)));
                }
                // An overlay's function takes the place of Go's assembly too.
                (_, Some((func, ObjectKind::Func { .. })))
                    if !name.uses_registers && self.is_in_go(func) =>
                {
                    return self
                        .way_in(func)
                        .map(Item::Func)
                        .ok_or_else(|| format!("a call of {name} from assembly"));
                }
                (Some(text), _) if files.text(text).name.uses_registers == name.uses_registers => {
                    return Ok(Item::Func(self.assembled(text).0));
                }
                (None, None) if !self.workspace.package(package).is_standard() => {
                    self.errors.push(Diagnostic::error(span, format!("undefined: {name}")));
                }
                _ => {}
            }
        }
        Err(format!("the symbol {name}"))
    }

    fn is_in_go(&mut self, func: ObjectId) -> bool {
        let declaration = self.declaration_of(func);
        let is_ours = declaration.file.ast.source.name.starts_with(crate::load::BUILT_IN_PREFIX);
        is_ours || self.assembly_definition(func).is_none()
    }

    /// The wrapper through which assembly calls a Go function.
    fn way_in(&mut self, func: ObjectId) -> Option<FuncId> {
        if let Some(&id) = self.assembly.ways_in.get(&func) {
            return Some(id);
        }
        let instance = Instance { func, args: &[] };
        let [params, results] = self.lowered_header(instance)?;
        let Code::Function(callee) = self.code(instance) else { return None };
        if matches!(self.program.funcs[callee].linkage, Linkage::Runtime(_)) {
            return None;
        }
        let wrapper = Call::new(&self.program.types, &params, &results)?.into_go();
        let name = self.instance_name(instance) + ".abi0";
        let id = self.declare_function(name, ir::Signature::default());
        self.program.funcs[id].attributes.wrapper = true;
        self.program.funcs[id].linkage = calling(wrapper, callee);
        self.assembly.ways_in.insert(func, id);
        Some(id)
    }

    /// The types of a plain function's parameters, and of its results.
    fn lowered_header(&mut self, instance: Instance<'a>) -> Option<[Vec<ir::TypeId>; 2]> {
        let ObjectKind::Func { type_params: [], receiver: None } =
            self.checker.resolve(instance.func).kind
        else {
            return None;
        };
        let signature = self.header(instance).signature;
        Some(
            [signature.params, signature.results]
                .map(|list| list.iter().map(|&ty| self.lower(ty)).collect()),
        )
    }

    /// A variable that only assembly knows.
    fn assembled_variable(&mut self, definition: Definition) -> GlobalId {
        if let Some(&id) = self.assembly.variables.get(&definition) {
            return id;
        }
        let files = self.assembly_of(definition.package);
        let data = files.data(definition);
        let (name, ty) = (self.symbol_name(definition, &data.name), self.type_of_data(data));
        let id = self.program.globals.push(Global {
            name,
            ty,
            data: Data::default(),
            constant: data.is_read_only,
        });
        self.assembly.variables.insert(definition, id);
        self.jobs.push_back(super::Job::Assembly(Job::Data(definition, id)));
        id
    }

    fn type_of_data(&mut self, data: &assembler::Data) -> ir::TypeId {
        self.lower(match data.may_hold_pointers {
            true => self.array_of(TypeId::of(Basic::UnsafePointer), data.size.div_ceil(8)),
            false => self.array_of(TypeId::of(Basic::Uint8), data.size),
        })
    }

    fn fill_data(&mut self, definition: Definition, id: GlobalId) {
        let files = self.assembly_of(definition.package);
        let data = files.data(definition);
        let mut addresses = Vec::new();
        for (at, name, offset) in &data.addresses {
            match (self.resolve(definition, name, data.span), *offset as u64) {
                (Ok(Item::Global(global)), offset) => {
                    addresses.push((*at, Address::Global { global, offset }))
                }
                (Ok(Item::Func(func)), 0) => addresses.push((*at, Address::Code(func))),
                _ => self.errors.push(Diagnostic::error(
                    data.span,
                    format!("cannot take this address of {name}"),
                )),
            }
        }
        // Go may declare less of a variable than assembly defines.
        if data.size > self.program.types.size(self.program.globals[id].ty) {
            self.program.globals[id].ty = self.type_of_data(data);
        }
        self.program.globals[id].data = Data { bytes: data.bytes.clone(), addresses };
    }
}

impl Files {
    fn text(&self, definition: Definition) -> &Text {
        &self.files[definition.file].texts[definition.index]
    }

    fn data(&self, definition: Definition) -> &assembler::Data {
        &self.files[definition.file].data[definition.index]
    }
}

fn calling(wrapper: Assembled<Name>, callee: FuncId) -> Linkage {
    let Ok(wrapper) = wrapper.resolve(|_, _| Ok::<Item, Infallible>(Item::Func(callee)));
    Linkage::Assembly(Arc::new(wrapper))
}

struct Headers<'u, 'a> {
    unit: &'u mut Unit<'a>,
    package: PackageId,
    folder: &'u Path,
}

impl Environment for Headers<'_, '_> {
    fn header(&mut self, name: &str) -> Option<String> {
        let path = Some(self.folder.join(name)).filter(|path| path.is_file())?;
        Some(String::from_utf8_lossy(&std::fs::read(path).ok()?).into_owned())
    }

    fn definition(&mut self, name: &str) -> Option<String> {
        let (checker, types) = (&mut self.unit.checker, self.unit.types);
        if let Some(object) =
            name.strip_prefix("const_").and_then(|it| checker.lookup(self.package, it))
            && let ObjectKind::Const(Some(value)) = &checker.resolve(object).kind
        {
            return match value {
                Constant::String(_) => value.as_bytes().map(constant::quote),
                _ => value.to_i128().map(|number| number.to_string()),
            };
        }
        // The type's name and the field's may hold underscores too.
        name.match_indices('_').find_map(|(at, _)| {
            let object = checker.lookup(self.package, &name[..at])?;
            let object = checker.resolve(object);
            let (ObjectKind::Type(_), TypeKind::Struct(fields)) =
                (&object.kind, types.shape(object.ty))
            else {
                return None;
            };
            let number = match &name[at + 1..] {
                "_size" => types.layout(object.ty)?.size,
                field => {
                    types.offset_of(fields, fields.iter().position(|it| it.name.name == field)?)?
                }
            };
            Some(number.to_string())
        })
    }
}
