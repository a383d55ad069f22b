//! Facts about one function, computed on demand. Each is a snapshot that an edit makes stale.

mod cfg;
mod dominators;
pub(crate) mod groups;
mod loops;
mod uses;

pub use cfg::Cfg;
pub use dominators::{DominatorTree, Frontiers};
pub use loops::Loops;
pub use uses::Uses;
