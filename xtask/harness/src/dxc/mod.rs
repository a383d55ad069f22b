//! Microsoft's compiler: [`Dxc`] in this process, for timing, and [`IsolatedDxc`] in a child, for
//! checks, since DXC can crash on a bad module.

mod com;
mod isolated;
mod library;
mod linker;
mod pdb;

pub use isolated::{IsolatedDxc, SERVE, serve};
pub use library::Dxc;
pub use pdb::PdbContents;
