//! Direct3D's own numbers for system values and types, and how DXIL's map to them.

use dxil_core::{ComponentType, SemanticKind, TessellatorDomain, ValidatorVersion};

dxil_core::wire_enum! {
    /// The system value of a row: `D3D_NAME`.
    pub struct SystemValue(u32) {
        UNDEFINED = 0 => "Undefined",
        POSITION = 1 => "Position",
        CLIP_DISTANCE = 2 => "ClipDistance",
        CULL_DISTANCE = 3 => "CullDistance",
        RENDER_TARGET_ARRAY_INDEX = 4 => "RenderTargetArrayIndex",
        VIEWPORT_ARRAY_INDEX = 5 => "ViewPortArrayIndex",
        VERTEX_ID = 6 => "VertexID",
        PRIMITIVE_ID = 7 => "PrimitiveID",
        INSTANCE_ID = 8 => "InstanceID",
        IS_FRONT_FACE = 9 => "IsFrontFace",
        SAMPLE_INDEX = 10 => "SampleIndex",
        QUAD_EDGE_TESS_FACTOR = 11 => "FinalQuadEdgeTessfactor",
        QUAD_INSIDE_TESS_FACTOR = 12 => "FinalQuadInsideTessfactor",
        TRI_EDGE_TESS_FACTOR = 13 => "FinalTriEdgeTessfactor",
        TRI_INSIDE_TESS_FACTOR = 14 => "FinalTriInsideTessfactor",
        LINE_DETAIL_TESS_FACTOR = 15 => "FinalLineDetailTessfactor",
        LINE_DENSITY_TESS_FACTOR = 16 => "FinalLineDensityTessfactor",
        BARYCENTRICS = 23 => "Barycentrics",
        SHADING_RATE = 24 => "ShadingRate",
        CULL_PRIMITIVE = 25 => "CullPrimitive",
        TARGET = 64 => "Target",
        DEPTH = 65 => "Depth",
        COVERAGE = 66 => "Coverage",
        DEPTH_GREATER_EQUAL = 67 => "DepthGE",
        DEPTH_LESS_EQUAL = 68 => "DepthLE",
        STENCIL_REF = 69 => "StencilRef",
        INNER_COVERAGE = 70 => "InnerCoverage",
    }
}

impl SystemValue {
    /// The value of an element's `row`, counted from its first. The row and the domain matter only for
    /// tessellation factors.
    pub fn of(kind: SemanticKind, domain: TessellatorDomain, row: u32) -> Self {
        match kind {
            SemanticKind::POSITION => Self::POSITION,
            SemanticKind::CLIP_DISTANCE => Self::CLIP_DISTANCE,
            SemanticKind::CULL_DISTANCE => Self::CULL_DISTANCE,
            SemanticKind::RENDER_TARGET_ARRAY_INDEX => Self::RENDER_TARGET_ARRAY_INDEX,
            SemanticKind::VIEWPORT_ARRAY_INDEX => Self::VIEWPORT_ARRAY_INDEX,
            SemanticKind::VERTEX_ID => Self::VERTEX_ID,
            SemanticKind::PRIMITIVE_ID => Self::PRIMITIVE_ID,
            SemanticKind::INSTANCE_ID => Self::INSTANCE_ID,
            SemanticKind::IS_FRONT_FACE => Self::IS_FRONT_FACE,
            SemanticKind::SAMPLE_INDEX => Self::SAMPLE_INDEX,
            SemanticKind::TESS_FACTOR => match domain {
                TessellatorDomain::QUAD => Self::QUAD_EDGE_TESS_FACTOR,
                TessellatorDomain::TRI => Self::TRI_EDGE_TESS_FACTOR,
                TessellatorDomain::ISOLINE if row == 0 => Self::LINE_DENSITY_TESS_FACTOR,
                TessellatorDomain::ISOLINE => Self::LINE_DETAIL_TESS_FACTOR,
                _ => Self::UNDEFINED,
            },
            SemanticKind::INSIDE_TESS_FACTOR => match domain {
                TessellatorDomain::QUAD => Self::QUAD_INSIDE_TESS_FACTOR,
                TessellatorDomain::TRI => Self::TRI_INSIDE_TESS_FACTOR,
                _ => Self::UNDEFINED,
            },
            SemanticKind::BARYCENTRICS => Self::BARYCENTRICS,
            SemanticKind::SHADING_RATE => Self::SHADING_RATE,
            SemanticKind::CULL_PRIMITIVE => Self::CULL_PRIMITIVE,
            SemanticKind::TARGET => Self::TARGET,
            SemanticKind::DEPTH => Self::DEPTH,
            SemanticKind::COVERAGE => Self::COVERAGE,
            SemanticKind::DEPTH_GREATER_EQUAL => Self::DEPTH_GREATER_EQUAL,
            SemanticKind::DEPTH_LESS_EQUAL => Self::DEPTH_LESS_EQUAL,
            SemanticKind::STENCIL_REF => Self::STENCIL_REF,
            SemanticKind::INNER_COVERAGE => Self::INNER_COVERAGE,
            _ => Self::UNDEFINED,
        }
    }
}

dxil_core::wire_enum! {
    /// The type of a row's components: `D3D_REGISTER_COMPONENT_TYPE`.
    pub struct RegisterType(u32) {
        UNKNOWN = 0 => "Unknown",
        UINT32 = 1 => "UInt32",
        SINT32 = 2 => "SInt32",
        FLOAT32 = 3 => "Float32",
        UINT16 = 4 => "UInt16",
        SINT16 = 5 => "SInt16",
        FLOAT16 = 6 => "Float16",
        UINT64 = 7 => "UInt64",
        SINT64 = 8 => "SInt64",
        FLOAT64 = 9 => "Float64",
    }
}
crate::fields::impl_word!(from_raw, raw: RegisterType);

impl RegisterType {
    /// The type that DXC gives a component. A boolean is unknown before validator 1.5.
    pub fn of(component: ComponentType, validator: ValidatorVersion) -> Self {
        match component {
            ComponentType::I1 if validator.at_least(ValidatorVersion::V1_5) => Self::UINT32,
            ComponentType::U32 => Self::UINT32,
            ComponentType::I32 => Self::SINT32,
            ComponentType::F32 => Self::FLOAT32,
            ComponentType::U16 => Self::UINT16,
            ComponentType::I16 => Self::SINT16,
            ComponentType::F16 => Self::FLOAT16,
            ComponentType::U64 => Self::UINT64,
            ComponentType::I64 => Self::SINT64,
            ComponentType::F64 => Self::FLOAT64,
            _ => Self::UNKNOWN,
        }
    }
}

dxil_core::wire_enum! {
    /// The precision that a driver may lower a row to: `D3D_MIN_PRECISION`.
    pub struct MinPrecision(u32) {
        DEFAULT = 0 => "Default",
        FLOAT16 = 1 => "Float16",
        FLOAT2_8 = 2 => "Float2_8",
        SINT16 = 4 => "SInt16",
        UINT16 = 5 => "UInt16",
        ANY16 = 0xf0 => "Any16",
        ANY10 = 0xf1 => "Any10",
    }
}

impl MinPrecision {
    /// The precision of a component in a shader whose 16-bit types are minimum precisions, not native.
    pub fn of(component: ComponentType) -> Self {
        match component {
            ComponentType::F16 => Self::FLOAT16,
            ComponentType::I16 => Self::SINT16,
            ComponentType::U16 => Self::UINT16,
            _ => Self::DEFAULT,
        }
    }
}
