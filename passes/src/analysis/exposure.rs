//! Which objects have their address taken: used for anything but their own accesses.
//!
//! No pointer from elsewhere can point into an object that is not exposed.

use ir::{Address, Block, EntitySet, Function, GlobalId, Op, Program, Ty, Value};

use super::address;

#[derive(Debug, Default)]
pub struct Exposure {
    values: EntitySet<Value>,
    globals: EntitySet<GlobalId>,
}

impl Exposure {
    pub fn within(func: &Function, blocks: &[Block]) -> Exposure {
        let mut exposure = Exposure::default();
        for object in blocks.iter().flat_map(|&block| exposed_objects(func, block)) {
            match func.op(object) {
                Op::Global(id) => exposure.globals.insert(id),
                _ => exposure.values.insert(object),
            };
        }
        exposure
    }

    pub fn exposes(&self, func: &Function, object: Value) -> bool {
        match func.op(object) {
            Op::Global(id) => self.globals.contains(id),
            _ => self.values.contains(object),
        }
    }
}

/// The package-level variables that any function, or the data of any global, exposes.
pub fn exposed_globals(program: &Program) -> EntitySet<GlobalId> {
    let mut exposed = EntitySet::new();
    for func in program.funcs.values() {
        // Assembly may do anything with a variable that it names.
        for reference in func.assembled().into_iter().flat_map(|code| &code.references) {
            if let ir::Item::Global(id) = reference.target {
                exposed.insert(id);
            }
        }
        for object in func.blocks().flat_map(|block| exposed_objects(func, block)) {
            if let Op::Global(id) = func.op(object) {
                exposed.insert(id);
            }
        }
    }
    for &(_, address) in program.globals.values().flat_map(|global| &global.data.addresses) {
        if let Address::Global { global, .. } = address {
            exposed.insert(global);
        }
    }
    exposed
}

fn exposed_objects(func: &Function, block: Block) -> impl Iterator<Item = Value> {
    let passed = func.edges(block).flat_map(|edge| func.edge_args(edge));
    let operands = func
        .insts(block)
        .flat_map(|inst| func.args(inst).skip(address::addresses_used(func.op(inst))));
    let pointers = passed.chain(operands).filter(|&value| func.ty(value) == Ty::Ptr);
    pointers.map(|pointer| address::base(func, pointer))
}
