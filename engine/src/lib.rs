//! The two engines that run a program without compiling it ahead. `docs/engines.md` has the design.
//!
//! [`bytecode`] is made from the frontend's SSA. An [`Image`] is an executable that holds it, with
//! the runtime and the machine that interprets it, which is in `machine/`. While that runs, a
//! [`Host`] in phiscope's own process may listen to it, and compile what is hot.

pub mod bytecode;
mod fused;
mod host;
mod image;
mod jit;
// Some of it is only for the machine.
#[allow(dead_code)]
mod layout;
pub mod recording;
mod table;

pub use host::{Event, Host, SharedMemory};
pub use image::{Error, Image, Settings};
pub use jit::{Compilation, Mark};
pub use table::Opcode;
