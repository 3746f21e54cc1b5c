//! Drives Cranelift over one function at a time.

use std::sync::OnceLock;

use cranelift_codegen::control::ControlPlane;
use cranelift_codegen::cursor::{Cursor, FuncCursor};
use cranelift_codegen::dominator_tree::DominatorTree;
use cranelift_codegen::flowgraph::ControlFlowGraph;
use cranelift_codegen::ir::{self as cl, InstBuilder};
use cranelift_codegen::isa::{self, OwnedTargetIsa};
use cranelift_codegen::settings::{self, Configurable};
use ir::assembly::{Assembled, Reference};
use ir::{FuncId, Immediate, Item, Program};
use serde::{Deserialize, Serialize};

use crate::finish::{self, Assembly, Relocation};
use crate::layout::Layout;
use crate::lives::{self, Life};
use crate::sites::Sites;
use crate::symbol::Symbol;
use crate::{Error, Options, clif};

/// Cranelift's names for what each level of x86-64 adds, from level 2 up. Level 4 adds only
/// vector instructions, in an encoding that `finish` cannot widen.
const FEATURES: [&[&str]; 2] = [
    &["has_sse3", "has_ssse3", "has_sse41", "has_sse42", "has_popcnt"],
    &["has_avx", "has_avx2", "has_fma", "has_bmi1", "has_bmi2", "has_lzcnt"],
];

/// The machine code of one function.
#[derive(Serialize, Deserialize)]
pub struct Compiled {
    pub id: FuncId,
    pub sites: Sites,
    pub(crate) assembly: Assembly,
    pub(crate) clif: Option<String>,
    #[serde(skip)]
    pub(crate) lives: Vec<Life>,
}

impl Compiled {
    fn of_assembled(program: &Program, id: FuncId, code: &Assembled) -> Compiled {
        let relocation = |&Reference { offset, target, addend }| {
            let symbol = match target {
                Item::Func(id) => Symbol::Func(id),
                Item::Global(id) => Symbol::Global(id),
                Item::Type(id) => Symbol::Descriptor(id),
            };
            Relocation { offset, symbol, addend }
        };
        let assembly = Assembly {
            bytes: code.bytes.clone(),
            alignment: code.alignment,
            relocations: code.references.iter().map(relocation).collect(),
            code_size: code.code_size,
            frame: finish::Frame { size: code.frame_size, ..finish::Frame::default() },
            ..Assembly::default()
        };
        Compiled {
            id,
            sites: Sites::of_assembled(program, id, &code.points),
            assembly,
            clif: None,
            lives: Default::default(),
        }
    }

    /// The ids of all that the code refers to.
    pub fn references(&mut self) -> impl Iterator<Item = Immediate<'_>> {
        self.assembly.relocations.iter_mut().flat_map(|it| it.symbol.ids()).flatten()
    }
}

/// Cranelift with each of its two register allocators.
pub struct Targets {
    cpu_level: u8,
    careful: OwnedTargetIsa,
    hasty: OnceLock<OwnedTargetIsa>,
}

impl Targets {
    pub fn new(options: &Options) -> Targets {
        let cpu_level = options.cpu_level;
        Targets { cpu_level, careful: target(cpu_level, "backtracking"), hasty: OnceLock::new() }
    }

    fn choose(&self, func: &ir::Function, layout: &Layout, clif: &cl::Function) -> &OwnedTargetIsa {
        const LARGE_INITIALIZER: usize = 200;
        let runs_once = func.attributes.initializer && layout.loops.is_empty();
        if runs_once && clif.dfg.num_insts() > LARGE_INITIALIZER {
            self.hasty.get_or_init(|| target(self.cpu_level, "single_pass"))
        } else {
            &self.careful
        }
    }
}

fn target(cpu_level: u8, allocator: &str) -> OwnedTargetIsa {
    let mut flags = settings::builder();
    for (name, value) in [
        ("opt_level", "none"),
        ("regalloc_algorithm", allocator),
        ("enable_verifier", "false"),
        ("unwind_info", "false"),
        ("preserve_frame_pointers", "true"),
        ("enable_probestack", "true"),
        ("probestack_strategy", "inline"),
        ("use_colocated_libcalls", "true"),
    ] {
        flags.set(name, value).expect("Cranelift has this setting");
    }
    let mut target =
        isa::lookup_by_name("x86_64-unknown-linux-gnu").expect("Cranelift targets x86-64");
    for feature in FEATURES.iter().take(usize::from(cpu_level).saturating_sub(1)).copied().flatten()
    {
        target.enable(feature).expect("Cranelift has this feature");
    }
    target.finish(settings::Flags::new(flags)).expect("the settings agree")
}

/// The memory that one thread reuses from function to function.
pub struct Compiler {
    clif: cl::Function,
    chain: cl::Function,
    chain_cfg: ControlFlowGraph,
    block_order: DominatorTree,
    allocator: regalloc2::Ctx,
}

impl Default for Compiler {
    fn default() -> Compiler {
        Compiler {
            clif: cl::Function::new(),
            chain: cl::Function::new(),
            chain_cfg: ControlFlowGraph::new(),
            block_order: DominatorTree::new(),
            allocator: regalloc2::Ctx::default(),
        }
    }
}

impl Compiler {
    pub fn compile(
        &mut self,
        program: &Program,
        id: FuncId,
        targets: &Targets,
        options: &Options,
    ) -> Result<Compiled, Error> {
        let func = &program.funcs[id];
        if let Some(code) = func.assembled() {
            return Ok(Compiled::of_assembled(program, id, code));
        }
        let internal = |message: String| Error::Internal(format!("{}: {message}", func.name));
        let layout = Layout::new(func);
        let legend = clif::translate(
            program,
            id,
            &layout,
            options.cpu_level,
            options.keep_clif,
            &mut self.clif,
        )?;
        if options.keep_clif {
            lives::label(&mut self.clif, &legend.holders);
        }
        let isa = targets.choose(func, &layout, &self.clif);
        if options.verify {
            cranelift_codegen::verify_function(&self.clif, &**isa)
                .map_err(|faults| internal(faults.to_string()))?;
        }
        self.follow_layout();
        let emitted = isa
            .compile_function(
                &self.clif,
                &self.block_order,
                &mut self.allocator,
                false,
                &mut ControlPlane::default(),
            )
            .map_err(|fault| internal(fault.to_string()))?
            .apply_params(&self.clif.params);
        let assembly = finish::run(
            program,
            func,
            &layout,
            &self.clif,
            &emitted.buffer,
            &legend,
            options.keep_clif,
        );
        Ok(Compiled {
            id,
            sites: Sites::new(program, id, &assembly.origins),
            lives: lives::read(&emitted, &legend.holders, &assembly.account_rows),
            assembly,
            clif: options.keep_clif.then(|| clif::text(program, id, &self.clif, &legend)),
        })
    }

    /// Cranelift emits blocks in the reverse postorder of the dominator tree that it is given, and
    /// uses the tree for nothing else. So it is given that of a chain of the blocks, in our order.
    fn follow_layout(&mut self) {
        self.chain.clear();
        (0..self.clif.dfg.num_blocks()).for_each(|_| _ = self.chain.dfg.make_block());
        let mut cursor = FuncCursor::new(&mut self.chain);
        for block in self.clif.layout.blocks() {
            cursor.insert_block(block);
            match self.clif.layout.next_block(block) {
                Some(next) => cursor.ins().jump(next, &[]),
                None => cursor.ins().return_(&[]),
            };
        }
        self.chain_cfg.compute(&self.chain);
        self.block_order.compute(&self.chain, &self.chain_cfg);
    }
}
