//! The vocabulary that the `dxil` crates share: shader kinds, versions and wire enums.
//!
//! ```
//! use dxil_core::{ShaderKind, ShaderModel, ValidatorVersion};
//!
//! let model: ShaderModel = "6.6".parse()?;
//! assert!(model >= ShaderModel::V6_2);
//! assert_eq!(model.default_validator(), ValidatorVersion::V1_8);
//! assert_eq!(ShaderKind::COMPUTE.profile_prefix(), Some("cs"));
//! # Ok::<(), dxil_core::ParseVersionError>(())
//! ```
//!
//! A wire enum is a newtype with named constants, so a number from a later DXIL survives a round trip.

#![forbid(unsafe_code)]

mod budget;
mod error;
mod escape;
mod features;
mod kind;
mod library;
pub mod limits;
pub mod names;
mod primitive;
mod resource;
mod semantic;
mod severity;
mod sort;
mod version;
mod wire_enum;

pub use budget::{Budget, BudgetExceeded};
pub use escape::Escaped;
pub use features::FeatureFlags;
pub use kind::ShaderKind;
pub use library::{
    HitGroupType, NodeIoFlags, NodeLaunchType, RaytracingPipelineFlags, StateObjectFlags,
    SubobjectKind,
};
pub use primitive::{
    InputPrimitive, MeshOutputTopology, PrimitiveTopology, TessellatorDomain,
    TessellatorOutputPrimitive, TessellatorPartitioning,
};
pub use resource::{ComponentType, FeedbackType, ResourceClass, ResourceKind, SamplerKind};
pub use semantic::{InterpolationMode, SemanticKind};
pub use severity::Severity;
pub use sort::{sort_by, sort_by_key};
pub use version::{DxilVersion, ParseVersionError, ShaderModel, ValidatorVersion};
