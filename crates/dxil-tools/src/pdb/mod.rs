//! Debug info in a file of its own: splitting a PDB off a shader, and reading the sources in either.
//!
//! ```
//! use dxil_container::Container;
//! use dxil_tools::pdb::{Sources, split};
//!
//! fn ship(bytes: &[u8]) -> Result<(), dxil_shader::Error> {
//!     let files = split(&Container::parse(bytes)?, Some("blur.pdb"))?;
//!     assert!(Sources::read(&files.shader)?.files.is_empty());
//!     assert_eq!(Sources::read(&files.pdb)?, Sources::read(bytes)?);
//!     Ok(())
//! }
//! ```

mod arguments;
mod sources;
mod split;

pub use dxil_container::pdb::{Pdb, SourceFile, side_file_container};

pub use self::sources::Sources;
pub use self::split::{Split, split, split_and_strip};
