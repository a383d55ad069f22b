//! The enums that describe resources and signature elements, in metadata and in container parts alike.

crate::wire_enum! {
    /// Whether a resource is an SRV, a UAV, a constant buffer or a sampler.
    pub struct ResourceClass(u32) {
        SRV = 0 => "SRV",
        UAV = 1 => "UAV",
        CBUFFER = 2 => "CBuffer",
        SAMPLER = 3 => "Sampler",
    }
}

impl ResourceClass {
    /// The letter of the class's registers in HLSL: `t`, `u`, `b` or `s`.
    pub const fn register_letter(self) -> Option<char> {
        match self {
            Self::SRV => Some('t'),
            Self::UAV => Some('u'),
            Self::CBUFFER => Some('b'),
            Self::SAMPLER => Some('s'),
            _ => None,
        }
    }
}

crate::wire_enum! {
    /// A resource's dimension, or its kind of buffer.
    pub struct ResourceKind(u32) {
        INVALID = 0 => "Invalid",
        TEXTURE_1D = 1 => "Texture1D",
        TEXTURE_2D = 2 => "Texture2D",
        TEXTURE_2D_MS = 3 => "Texture2DMS",
        TEXTURE_3D = 4 => "Texture3D",
        TEXTURE_CUBE = 5 => "TextureCube",
        TEXTURE_1D_ARRAY = 6 => "Texture1DArray",
        TEXTURE_2D_ARRAY = 7 => "Texture2DArray",
        TEXTURE_2D_MS_ARRAY = 8 => "Texture2DMSArray",
        TEXTURE_CUBE_ARRAY = 9 => "TextureCubeArray",
        TYPED_BUFFER = 10 => "TypedBuffer",
        RAW_BUFFER = 11 => "RawBuffer",
        STRUCTURED_BUFFER = 12 => "StructuredBuffer",
        CBUFFER = 13 => "CBuffer",
        SAMPLER = 14 => "Sampler",
        TBUFFER = 15 => "TBuffer",
        ACCELERATION_STRUCTURE = 16 => "RTAccelerationStructure",
        FEEDBACK_TEXTURE_2D = 17 => "FeedbackTexture2D",
        FEEDBACK_TEXTURE_2D_ARRAY = 18 => "FeedbackTexture2DArray",
    }
}

impl ResourceKind {
    /// Whether the resource has an element type: a texture (not a feedback texture) or a typed buffer.
    pub const fn is_typed(self) -> bool {
        Self::TEXTURE_1D.0 <= self.0 && self.0 <= Self::TYPED_BUFFER.0
    }

    /// Whether this is a multisample texture or an array of them.
    pub const fn is_multisample(self) -> bool {
        matches!(self, Self::TEXTURE_2D_MS | Self::TEXTURE_2D_MS_ARRAY)
    }

    /// Whether this is a sampler feedback texture or an array of them.
    pub const fn is_feedback(self) -> bool {
        matches!(self, Self::FEEDBACK_TEXTURE_2D | Self::FEEDBACK_TEXTURE_2D_ARRAY)
    }
}

crate::wire_enum! {
    /// The scalar type of a typed resource's element or of a signature element.
    pub struct ComponentType(u32) {
        INVALID = 0 => "Invalid",
        I1 = 1 => "I1",
        I16 = 2 => "I16",
        U16 = 3 => "U16",
        I32 = 4 => "I32",
        U32 = 5 => "U32",
        I64 = 6 => "I64",
        U64 = 7 => "U64",
        F16 = 8 => "F16",
        F32 = 9 => "F32",
        F64 = 10 => "F64",
        SNORM_F16 = 11 => "SNormF16",
        UNORM_F16 = 12 => "UNormF16",
        SNORM_F32 = 13 => "SNormF32",
        UNORM_F32 = 14 => "UNormF32",
        SNORM_F64 = 15 => "SNormF64",
        UNORM_F64 = 16 => "UNormF64",
        PACKED_S8X32 = 17 => "PackedS8x32",
        PACKED_U8X32 = 18 => "PackedU8x32",
        I8 = 19 => "I8",
        U8 = 20 => "U8",
        F8_E4M3FN = 21 => "F8_E4M3FN",
        F8_E5M2 = 22 => "F8_E5M2",
    }
}

crate::wire_enum! {
    /// What a sampler does with the texels that it reads.
    pub struct SamplerKind(u32) {
        DEFAULT = 0 => "Default",
        COMPARISON = 1 => "Comparison",
        MONO = 2 => "Mono",
    }
}

crate::wire_enum! {
    /// What a sampler feedback texture records.
    pub struct FeedbackType(u32) {
        MIN_MIP = 0 => "MinMip",
        MIP_REGION_USED = 1 => "MipRegionUsed",
    }
}
