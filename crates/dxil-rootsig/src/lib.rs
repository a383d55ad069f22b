//! Direct3D 12 root signatures, versions 1.0 to 1.2: text, LLVM metadata, the `RTS0` part and rules.
//!
//! ```
//! use dxil_rootsig::{DescriptorRange, DescriptorTable, RootDescriptor, RootSignature, Version};
//!
//! let parsed: RootSignature = "CBV(b0), DescriptorTable(SRV(t0, numDescriptors=4))".parse()?;
//! let built = RootSignature::new(Version::V1_1)
//!     .with(RootDescriptor::cbv(0))
//!     .with(DescriptorTable::new([DescriptorRange::srv(0).with_count(4)]));
//! assert_eq!(parsed, built);
//! assert_eq!(built.cost(), 3);
//!
//! let part = built.to_rts0()?;
//! assert_eq!(RootSignature::from_rts0(&part)?, built);
//! # Ok::<(), dxil_rootsig::Error>(())
//! ```
//!
//! Readers check the form, and [`RootSignature::validate`] checks the rules. Writing a part does both.
//!
//! The default feature `ir` adds the metadata form, and reads a shader's code for the rules that concern it.
//! Without it, `dxil-ir` is not compiled.

#![forbid(unsafe_code)]

mod bindings;
#[cfg(feature = "ir")]
mod code;
mod container;
mod convert;
mod coverage;
mod derive;
mod element;
mod error;
mod field;
mod finding;
#[cfg(feature = "ir")]
mod metadata;
mod rts0;
mod rule;
mod signature;
mod slot;
mod text;
mod validate;
mod values;

pub use bindings::{ShaderBinding, ShaderBindings};
pub use coverage::{Checker, Coverage, Location, verify_part};
pub use element::{
    DescriptorRange, DescriptorTable, RootConstants, RootDescriptor, RootElement, StaticSampler,
};
pub use error::Error;
use error::Result;
pub use finding::{Finding, Place};
#[cfg(feature = "ir")]
pub use metadata::MetadataLayout;
pub use rule::Rule;
pub use signature::RootSignature;
pub use text::{FileSpan, Hlsl, Parsed};
pub use values::{
    AddressMode, BorderColor, ComparisonFunc, DescriptorFlags, Filter, RangeFlags, RootFlags,
    SamplerFlags, Version, Visibility,
};
