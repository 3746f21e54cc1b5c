//! Finds the one definition of each global symbol.
//!
//! An object's definition beats any other. Among libraries the first counts, and a member of a static
//! one is linked once a symbol of it is wanted, whether that is before or after it on the line.

use ir::foreign::Inputs;
use object::elf;
use rustc_hash::{FxHashMap, FxHashSet};

use super::archive::{self, Archive};
use super::library::Library;
use super::object::{Object, Place, Symbol};
use super::{GoSide, Result};

pub type GlobalId = usize;

#[derive(Default)]
pub struct Symbols {
    pub objects: Vec<Object>,
    /// For each object, what each of its symbols means.
    pub targets: Vec<Vec<Target>>,
    pub libraries: Vec<Library>,
    pub globals: Vec<Global>,
    pub ids: FxHashMap<String, GlobalId>,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Target {
    Local { object: usize, symbol: usize },
    Global(GlobalId),
}

#[derive(Default)]
pub struct Global {
    pub name: String,
    pub definition: Definition,
    /// Whether something needs it. A weak reference makes do with the address zero.
    pub is_required: bool,
    /// Whether a shared library defines or wants it, and so must see the executable's.
    pub is_shared: bool,
}

#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub enum Definition {
    #[default]
    None,
    /// A member that is not linked, so far.
    Member {
        archive: usize,
        member: usize,
    },
    Object {
        object: usize,
        symbol: usize,
    },
    Library {
        library: usize,
        symbol: usize,
    },
    /// An address in the Go program or the runtime.
    Go(u64),
}

struct Resolver<'a> {
    inputs: &'a Inputs,
    symbols: Symbols,
    archives: Vec<(&'a str, Archive<'a>)>,
    /// The members that are to be linked, and all that ever were.
    pending: Vec<(usize, usize)>,
    taken: FxHashSet<(usize, usize)>,
    groups: FxHashSet<String>,
}

pub fn resolve(inputs: &Inputs, go: &GoSide<'_>) -> Result<Symbols> {
    let (symbols, archives, pending, taken, groups) = Default::default();
    let mut resolver = Resolver { inputs, symbols, archives, pending, taken, groups };
    for &(name, address) in &go.exports {
        resolver.global(name).definition = Definition::Go(address);
    }
    if inputs.interpreter.is_none() {
        // That function is the loader's, and other linkers rewrite the code that calls it.
        resolver.global("__tls_get_addr").definition =
            resolver.global("rt_c_thread_local").definition;
    }
    go.imports.iter().for_each(|import| resolver.require(import.symbol));
    for input in &inputs.files {
        if input.bytes.starts_with(archive::MAGIC) {
            resolver.add_archive(
                &input.name,
                Archive::parse(&input.name, &input.bytes)?,
                input.is_whole,
            );
        } else if Library::is_one(&input.bytes) {
            if inputs.interpreter.is_none() {
                return Err(format!("cannot link the shared library {} under -static", input.name));
            }
            resolver.add_library(Library::parse(input)?);
        } else {
            resolver.add_object(Object::parse(input.name.clone(), &input.bytes)?)?;
        }
        while !resolver.pending.is_empty() {
            for (archive, member) in std::mem::take(&mut resolver.pending) {
                let (name, archive) = &resolver.archives[archive];
                let member = &archive.members[member];
                resolver
                    .add_object(Object::parse(format!("{name}({})", member.name), member.bytes)?)?;
            }
        }
    }
    resolver.symbols.choose_libraries();
    Ok(resolver.symbols)
}

impl<'a> Resolver<'a> {
    fn id(&mut self, name: &str) -> GlobalId {
        let Symbols { ids, globals, .. } = &mut self.symbols;
        ids.get(name).copied().unwrap_or_else(|| {
            ids.insert(name.into(), globals.len());
            globals.push(Global { name: name.into(), ..Global::default() });
            globals.len() - 1
        })
    }

    fn global(&mut self, name: &str) -> &mut Global {
        let id = self.id(name);
        &mut self.symbols.globals[id]
    }

    fn require(&mut self, name: &str) {
        let global = self.global(name);
        global.is_required = true;
        if let Definition::Member { archive, member } = global.definition {
            self.take(archive, member);
        }
    }

    fn take(&mut self, archive: usize, member: usize) {
        if self.taken.insert((archive, member)) {
            self.pending.push((archive, member));
        }
    }

    fn add_archive(&mut self, name: &'a str, contents: Archive<'a>, is_whole: bool) {
        let archive = self.archives.len();
        for &(symbol, member) in &contents.index {
            let global = self.global(symbol);
            if global.definition == Definition::None {
                global.definition = Definition::Member { archive, member };
                if global.is_required {
                    self.take(archive, member);
                }
            }
        }
        (0..contents.members.len())
            .filter(|_| is_whole)
            .for_each(|member| self.take(archive, member));
        self.archives.push((name, contents));
    }

    fn add_library(&mut self, contents: Library) {
        if self.symbols.libraries.iter().any(|it| it.name == contents.name) {
            return;
        }
        let library = self.symbols.libraries.len();
        for (symbol, it) in contents.symbols.iter().enumerate() {
            // An object asks for an old version as `name@VERSION`.
            let global = match &it.version {
                Some(version) if !it.is_default => self.global(&format!("{}@{version}", it.name)),
                _ => self.global(&it.name),
            };
            global.is_shared = true;
            if global.definition == Definition::None {
                global.definition = Definition::Library { library, symbol };
            }
        }
        contents.wants.iter().for_each(|(name, _)| self.global(name).is_shared = true);
        self.symbols.libraries.push(contents);
    }

    fn add_object(&mut self, mut contents: Object) -> Result<()> {
        for (name, members) in std::mem::take(&mut contents.groups) {
            if !self.groups.insert(name) {
                members.into_iter().for_each(|index| contents.sections[index].output = None);
            }
        }
        let object = self.symbols.objects.len();
        let mut targets = Vec::new();
        for (symbol, it) in contents.symbols.iter().enumerate() {
            if it.binding == elf::STB_LOCAL {
                targets.push(Target::Local { object, symbol });
                continue;
            }
            let id = self.id(&it.name);
            targets.push(Target::Global(id));
            let is_defined = match it.place {
                Place::Section(index) => contents.sections[index].output.is_some(),
                place => place == Place::Absolute,
            };
            if !is_defined {
                if it.binding != elf::STB_WEAK {
                    self.require(&it.name);
                }
            } else if self.prevails(it, &contents, id)? {
                self.symbols.globals[id].definition = Definition::Object { object, symbol };
            }
        }
        self.symbols.objects.push(contents);
        self.symbols.targets.push(targets);
        Ok(())
    }

    /// Whether a definition in an object that is being added takes the place of the one so far.
    fn prevails(&self, new: &Symbol, holder: &Object, id: GlobalId) -> Result<bool> {
        const STRONG: u8 = 2;
        let (rival, old) = match self.symbols.globals[id].definition {
            Definition::Object { object, symbol } => {
                let rival = self.symbols.objects.get(object).unwrap_or(holder);
                (rival, &rival.symbols[symbol])
            }
            _ => return Ok(true),
        };
        let strength = |it: &Symbol| match it.binding {
            _ if it.is_common => (1, it.size),
            elf::STB_GLOBAL => (STRONG, 0),
            _ => (0, 0),
        };
        if strength(new).0 == STRONG && strength(old).0 == STRONG && !self.inputs.allows_duplicates
        {
            let (name, first, second) = (&new.name, &rival.name, &holder.name);
            return Err(format!(
                "the C symbol {name} is defined twice: in {first}, and in {second}"
            ));
        }
        Ok(strength(new) > strength(old))
    }
}

impl Symbols {
    /// Keeps the shared libraries that are needed, and forgets what only the others define.
    fn choose_libraries(&mut self) {
        for global in self.globals.iter().filter(|it| it.is_required) {
            if let Definition::Library { library, .. } = global.definition {
                self.libraries[library].is_needed = true;
            }
        }
        // A library may count on one that it does not itself name.
        for user in 0..self.libraries.len() {
            let Library { is_needed, wants, needs, .. } = &self.libraries[user];
            let wants = wants.iter().filter(|(_, is_weak)| *is_needed && !is_weak);
            let unnamed =
                wants.filter_map(|(name, _)| match self.globals[self.ids[name]].definition {
                    Definition::Library { library, .. } => {
                        (!needs.contains(&self.libraries[library].name)).then_some(library)
                    }
                    _ => None,
                });
            Vec::from_iter(unnamed).into_iter().for_each(|it| self.libraries[it].is_needed = true);
        }
        for global in &mut self.globals {
            match global.definition {
                Definition::Library { library, .. } if !self.libraries[library].is_needed => {
                    global.definition = Definition::None
                }
                Definition::Member { .. } => global.definition = Definition::None,
                _ => {}
            }
        }
    }
}
