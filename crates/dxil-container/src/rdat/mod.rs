//! The `RDAT` part: what Direct3D reads about a library without decoding the bitcode.
//!
//! ```
//! use dxil_container::rdat::{Function, RuntimeData, Subobject, SubobjectData};
//! use dxil_core::{ShaderKind, ValidatorVersion};
//!
//! let mut data = RuntimeData::new(ValidatorVersion::V1_8);
//! let mut miss = Function::new("sky", ShaderKind::MISS);
//! miss.payload_bytes = 16;
//! data.functions.push(miss);
//! let sizes = SubobjectData::ShaderConfig { max_payload_bytes: 16, max_attribute_bytes: 8 };
//! data.subobjects.push(Subobject::new("sizes", sizes));
//!
//! assert_eq!(RuntimeData::parse(&data.to_bytes()?)?, data);
//! # Ok::<(), dxil_container::Error>(())
//! ```

mod codec;
mod function;
mod layout;
mod node;
mod read;
mod subobject;
mod write;

use std::ops::RangeInclusive;

pub(crate) use self::layout::BINDING;
pub(crate) use self::read::resource_records;
use dxil_core::{ResourceClass, ResourceKind, ValidatorVersion};

pub use self::function::{Function, FunctionFlags, RdatElement, Stage};
pub use self::node::{DispatchGridField, Node, NodeId, NodeIo};
pub use self::subobject::{Subobject, SubobjectData};

dxil_core::wire_enum! {
    /// The layout of an `RDAT` part. Each has room for all that the one before has.
    pub struct RdatVersion(u32) {
        /// Validator 1.3: resources and functions.
        V0 = 0 => "0",
        /// Validators 1.4 to 1.7: subobjects.
        V1 = 1 => "1",
        /// Validators 1.8 to 1.10: wave sizes and nodes.
        V2 = 2 => "2",
        /// No validator, in DXC 1.8: a [`Stage`] for each entry point.
        V3 = 3 => "3",
        /// No validator, in DXC 1.9: the same, with its tables renumbered.
        V4 = 4 => "4",
    }
}

impl RdatVersion {
    /// The layout that DXC writes for a validator. Before 1.3 it writes no such part.
    pub fn for_validator(validator: ValidatorVersion) -> Self {
        match validator {
            ValidatorVersion::UNBOUND => Self::V4,
            _ if validator.at_least(ValidatorVersion::V1_8) => Self::V2,
            _ if validator.at_least(ValidatorVersion::V1_4) => Self::V1,
            _ => Self::V0,
        }
    }
}

/// The `RDAT` part. What its [`version`](Self::version) has no room for is not written, and reads as
/// zero or empty. So to compare a model that was built with one that was read, write and read it first.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct RuntimeData {
    /// The layout. The part does not state it, so reading gives the latest one up to [`RdatVersion::V2`]
    /// that has the same bytes, and a later one only for a part that needs it.
    pub version: RdatVersion,
    /// The resources. DXC lists constant buffers, samplers, SRVs, then UAVs.
    pub resources: Vec<RdatResource>,
    /// Each name in any [`Function::dependencies`] once, in the order that the module declares them.
    /// This decides only the order of the part's strings.
    pub imports: Vec<String>,
    /// The functions that the module defines, in its order.
    pub functions: Vec<Function>,
    /// The ray tracing subobjects, from [`RdatVersion::V1`].
    pub subobjects: Vec<Subobject>,
}

impl RuntimeData {
    /// An empty library.
    pub fn new(validator: ValidatorVersion) -> Self {
        Self {
            version: RdatVersion::for_validator(validator),
            resources: Vec::new(),
            imports: Vec::new(),
            functions: Vec::new(),
            subobjects: Vec::new(),
        }
    }
}

/// A resource that a library declares.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct RdatResource {
    /// The name in the source.
    pub name: String,
    /// The resource class.
    pub class: ResourceClass,
    /// The resource kind.
    pub kind: ResourceKind,
    /// Its number among the resources of its class.
    pub id: u32,
    /// The register space.
    pub space: u32,
    /// The first register; `u32::MAX` if it has none yet.
    pub lower_bound: u32,
    /// The last register; `u32::MAX` for an unbounded array.
    pub upper_bound: u32,
    /// The properties of a UAV.
    pub flags: ResourceFlags,
}

impl RdatResource {
    /// A resource with the id 0 and no flags.
    pub fn new(
        name: impl Into<String>,
        class: ResourceClass,
        kind: ResourceKind,
        space: u32,
        registers: RangeInclusive<u32>,
    ) -> Self {
        let (lower_bound, upper_bound) = registers.into_inner();
        Self { name: name.into(), class, kind, space, lower_bound, upper_bound, ..Self::default() }
    }
}

bitflags::bitflags! {
    /// The properties of a [`RdatResource`].
    #[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
    pub struct ResourceFlags: u32 {
        /// It is `globallycoherent`.
        const GLOBALLY_COHERENT = 1 << 0;
        /// It has a counter.
        const COUNTER = 1 << 1;
        /// It is rasterizer-ordered.
        const RASTERIZER_ORDERED = 1 << 2;
        /// It is dynamically indexed. DXC never sets this.
        const DYNAMIC_INDEXING = 1 << 3;
        /// 64-bit atomics act on it.
        const USED_BY_ATOMIC64 = 1 << 4;
        /// It is `reordercoherent`.
        const REORDER_COHERENT = 1 << 5;
    }
}
