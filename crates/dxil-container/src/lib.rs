//! The DXBC container that a DXIL shader ships in: reading, building, signing, and each part's layout.
//!
//! ```
//! use dxil_container::{Container, ContainerBuilder, DigestStatus, PartKind};
//!
//! # let bytes = &include_bytes!("../../../testdata/corpus/cs-thread-ids.dxil")[..];
//! let container = Container::parse(bytes)?;
//! assert_eq!(container.digest_status(), DigestStatus::Valid);
//! assert!(container.program()?.bitcode().starts_with(b"BC"));
//!
//! // Drop the reflection data, and sign again.
//! let mut builder = ContainerBuilder::from(&container);
//! builder.remove(PartKind::STAT);
//! let stripped = builder.finish()?;
//! assert!(Container::parse(&stripped)?.part(PartKind::STAT).is_none());
//! # Ok::<(), dxil_container::Error>(())
//! ```
//!
//! [`Container`] borrows its input and copies nothing. This crate never decodes bitcode.

#![forbid(unsafe_code)]

mod budget;
mod builder;
mod bytes;
mod container;
mod digest;
mod error;
mod fields;
mod hash;
mod part;
mod program;
mod provenance;
pub mod psv;
pub mod signature;

pub use builder::ContainerBuilder;
pub use container::Container;
pub use digest::{Digest, DigestStatus, sign};
pub use error::{Error, ErrorKind};
pub use hash::ShaderHash;
pub use part::{Part, PartKind};
pub use program::Program;
pub use provenance::{CompilerVersion, DebugName};
