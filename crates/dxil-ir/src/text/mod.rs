//! The text form of a module: LLVM 3.7 assembly, as DXC spells it.
//!
//! ```
//! # #[cfg(feature = "text")] {
//! use dxil_ir::{Context, text};
//!
//! let cx = Context::new();
//! let module = text::parse(&cx, "define float @halve(float %x) { %y = fmul float %x, 0.5  ret float %y }")?;
//! assert_eq!(
//!     text::print(&cx, &module)?,
//!     "
//! define float @halve(float %x) {
//!   %y = fmul float %x, 5.000000e-01
//!   ret float %y
//! }
//! "
//! );
//! # }
//! # Ok::<(), dxil_ir::Error>(())
//! ```
//!
//! The parser is behind the `text` feature, which is on by default.

mod float;
#[cfg(feature = "text")]
mod parse;
mod print;
mod words;

#[cfg(feature = "text")]
pub use parse::{parse, parse_and_verify};
pub use print::{Printer, print};
