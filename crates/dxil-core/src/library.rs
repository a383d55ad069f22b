//! The enums and flags of work graph nodes and ray tracing subobjects.

crate::wire_enum! {
    /// How a work graph node turns records into threads.
    pub struct NodeLaunchType(u32) {
        INVALID = 0 => "Invalid",
        BROADCASTING = 1 => "Broadcasting",
        COALESCING = 2 => "Coalescing",
        THREAD = 3 => "Thread",
    }
}

bitflags::bitflags! {
    /// The kind of a node's input or output.
    #[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
    pub struct NodeIoFlags: u32 {
        /// The node reads it.
        const INPUT = 1 << 0;
        /// The node writes it.
        const OUTPUT = 1 << 1;
        /// Its records can be written.
        const READ_WRITE = 1 << 2;
        /// Its records hold no data.
        const EMPTY_RECORD = 1 << 3;
        /// An array of outputs.
        const NODE_ARRAY = 1 << 4;
        /// One record a thread.
        const THREAD_RECORD = 1 << 5;
        /// Records that a group shares.
        const GROUP_RECORD = 1 << 6;
        /// One record a dispatch. It is both bits above, so it is also the mask of the three.
        const DISPATCH_RECORD = 0x60;
        /// The record has `[NodeTrackRWInputSharing]`.
        const TRACK_RW_INPUT_SHARING = 1 << 8;
        /// The record is `globallycoherent`.
        const GLOBALLY_COHERENT = 1 << 9;
    }
}

crate::wire_enum! {
    /// The kind of a ray tracing subobject.
    pub struct SubobjectKind(u32) {
        STATE_OBJECT_CONFIG = 0 => "StateObjectConfig",
        GLOBAL_ROOT_SIGNATURE = 1 => "GlobalRootSignature",
        LOCAL_ROOT_SIGNATURE = 2 => "LocalRootSignature",
        SUBOBJECT_TO_EXPORTS_ASSOCIATION = 8 => "SubobjectToExportsAssociation",
        RAYTRACING_SHADER_CONFIG = 9 => "RaytracingShaderConfig",
        RAYTRACING_PIPELINE_CONFIG = 10 => "RaytracingPipelineConfig",
        HIT_GROUP = 11 => "HitGroup",
        RAYTRACING_PIPELINE_CONFIG1 = 12 => "RaytracingPipelineConfig1",
    }
}

crate::wire_enum! {
    /// The geometry that a hit group handles.
    pub struct HitGroupType(u32) {
        TRIANGLE = 0 => "Triangle",
        PROCEDURAL_PRIMITIVE = 1 => "ProceduralPrimitive",
    }
}

bitflags::bitflags! {
    /// The flags of a `StateObjectConfig` subobject.
    #[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
    pub struct StateObjectFlags: u32 {
        /// The state object may use what another defines.
        const ALLOW_LOCAL_DEPENDENCIES_ON_EXTERNAL_DEFINITIONS = 1 << 0;
        /// Another state object may use what this one defines.
        const ALLOW_EXTERNAL_DEPENDENCIES_ON_LOCAL_DEFINITIONS = 1 << 1;
        /// The state object may grow after it is made.
        const ALLOW_STATE_OBJECT_ADDITIONS = 1 << 2;
    }
}

bitflags::bitflags! {
    /// The flags of a `RaytracingPipelineConfig1` subobject.
    #[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
    pub struct RaytracingPipelineFlags: u32 {
        /// Every ray skips triangles.
        const SKIP_TRIANGLES = 1 << 8;
        /// Every ray skips procedural primitives.
        const SKIP_PROCEDURAL_PRIMITIVES = 1 << 9;
        /// Opacity micromaps may be used.
        const ALLOW_OPACITY_MICROMAPS = 1 << 10;
    }
}
