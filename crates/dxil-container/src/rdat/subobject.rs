//! The ray tracing subobjects, which live in `RDAT` alone.

use dxil_core::{HitGroupType, RaytracingPipelineFlags, StateObjectFlags, SubobjectKind};

/// A named piece of a ray tracing state object.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Subobject {
    /// The name that it is exported under.
    pub name: String,
    /// What it holds.
    pub data: SubobjectData,
}

impl Subobject {
    /// Gives `data` a name.
    pub fn new(name: impl Into<String>, data: SubobjectData) -> Self {
        Self { name: name.into(), data }
    }
}

/// What a [`Subobject`] holds. Direct3D adds kinds and never fields, so the variants are closed.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum SubobjectData {
    /// The flags of the whole state object.
    StateObjectConfig(StateObjectFlags),
    /// A root signature for all shaders, as an `RTS0` part would hold it.
    GlobalRootSignature(Vec<u8>),
    /// A root signature for a shader record, as an `RTS0` part would hold it.
    LocalRootSignature(Vec<u8>),
    /// Applies a subobject to some exports.
    Association {
        /// The subobject's name.
        subobject: String,
        /// The names of the exports; with none, the subobject is the default.
        exports: Vec<String>,
    },
    /// The largest payload and attributes.
    ShaderConfig {
        /// The size of the largest payload.
        max_payload_bytes: u32,
        /// The size of the largest attributes.
        max_attribute_bytes: u32,
    },
    /// The limits of the pipeline.
    PipelineConfig {
        /// How deep `TraceRay` may nest.
        max_recursion_depth: u32,
    },
    /// The shaders that handle a hit. An empty name stands for no shader.
    HitGroup {
        /// The geometry that it handles.
        geometry: HitGroupType,
        /// The any-hit shader.
        any_hit: String,
        /// The closest-hit shader.
        closest_hit: String,
        /// The intersection shader.
        intersection: String,
    },
    /// The limits and flags of the pipeline.
    PipelineConfig1 {
        /// How deep `TraceRay` may nest.
        max_recursion_depth: u32,
        /// What holds for every ray.
        flags: RaytracingPipelineFlags,
    },
}

impl SubobjectData {
    /// The format's number for this variant.
    pub fn kind(&self) -> SubobjectKind {
        match self {
            Self::StateObjectConfig(_) => SubobjectKind::STATE_OBJECT_CONFIG,
            Self::GlobalRootSignature(_) => SubobjectKind::GLOBAL_ROOT_SIGNATURE,
            Self::LocalRootSignature(_) => SubobjectKind::LOCAL_ROOT_SIGNATURE,
            Self::Association { .. } => SubobjectKind::SUBOBJECT_TO_EXPORTS_ASSOCIATION,
            Self::ShaderConfig { .. } => SubobjectKind::RAYTRACING_SHADER_CONFIG,
            Self::PipelineConfig { .. } => SubobjectKind::RAYTRACING_PIPELINE_CONFIG,
            Self::HitGroup { .. } => SubobjectKind::HIT_GROUP,
            Self::PipelineConfig1 { .. } => SubobjectKind::RAYTRACING_PIPELINE_CONFIG1,
        }
    }

    /// The variant of a kind, with nothing filled in.
    pub(super) fn blank(kind: SubobjectKind) -> Option<Self> {
        let blanks = [
            Self::StateObjectConfig(StateObjectFlags::empty()),
            Self::GlobalRootSignature(Vec::new()),
            Self::LocalRootSignature(Vec::new()),
            Self::Association { subobject: String::new(), exports: Vec::new() },
            Self::ShaderConfig { max_payload_bytes: 0, max_attribute_bytes: 0 },
            Self::PipelineConfig { max_recursion_depth: 0 },
            Self::HitGroup {
                geometry: HitGroupType::TRIANGLE,
                any_hit: String::new(),
                closest_hit: String::new(),
                intersection: String::new(),
            },
            Self::PipelineConfig1 {
                max_recursion_depth: 0,
                flags: RaytracingPipelineFlags::empty(),
            },
        ];
        blanks.into_iter().find(|blank| blank.kind() == kind)
    }
}
