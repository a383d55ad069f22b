//! The text form of a module: LLVM 3.7 assembly, as DXC spells it.

mod float;
mod print;
mod words;

pub use print::{Printer, print};
