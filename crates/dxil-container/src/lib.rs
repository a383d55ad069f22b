//! The DXBC container that a DXIL shader ships in: reading, building, signing, and each part's layout.
//!
//! ```
//! use dxil_container::{Container, ContainerBuilder, DigestStatus, PartKind};
//!
//! let bytes = ContainerBuilder::new().set(PartKind::PRIV, &b"level 3"[..]).finish()?;
//! let container = Container::parse(&bytes)?;
//! assert_eq!(container.digest_status(), DigestStatus::Valid);
//! assert_eq!(container.private_data(), Some(&b"level 3"[..]));
//!
//! // Drop a part, and sign again.
//! let mut builder = ContainerBuilder::edit(&container)?;
//! builder.remove(PartKind::PRIV);
//! assert_eq!(Container::parse(&builder.finish()?)?.parts().len(), 0);
//! # Ok::<(), dxil_container::Error>(())
//! ```
//!
//! [`Container`] borrows its input and copies nothing. This crate never decodes bitcode.
//!
//! A part's model has `parse` and `to_bytes`, and [`Container`] has a method that finds and parses it.
//!
//! | Part | Model |
//! | --- | --- |
//! | `DXIL`, `ILDB`, `STAT` | [`Program`] |
//! | `SFI0` | [`dxil_core::FeatureFlags`], through [`Container::features`] and [`ContainerBuilder::set_features`] |
//! | `ISG1`, `OSG1`, `PSG1`, and those of Shader Model 5 | [`signature::Signature`] |
//! | `PSV0` | [`psv::PipelineState`] |
//! | `RDAT` | [`rdat::RuntimeData`] |
//! | `HASH` | [`ShaderHash`] |
//! | `VERS` | [`CompilerVersion`] |
//! | `ILDN` | [`DebugName`] |
//! | `SRCI` | `pdb::SourceInfo`, with the feature `pdb`; [`pdb::Pdb`] is the file that holds it |
//! | `RTS0` | in the crate `dxil-rootsig` |
//! | `PRIV` and any other | bytes: [`Part::data`] |

#![forbid(unsafe_code)]

mod bindings;
mod builder;
mod bytes;
mod container;
mod digest;
mod error;
mod fields;
mod hash;
mod part;
pub mod pdb;
mod program;
mod provenance;
pub mod psv;
pub mod rdat;
pub mod signature;

pub use builder::ContainerBuilder;
pub use container::Container;
pub use digest::{Digest, DigestStatus, sign};
pub use error::{Error, ErrorKind};
pub use hash::ShaderHash;
pub use part::{Part, PartKind};
pub use program::Program;
pub use provenance::{CompilerVersion, DebugName};
