//! The enums and flag sets of a root signature, named as its text names them.

use std::str::FromStr;

use dxil_core::{ResourceClass, ShaderKind, wire_enum};

use crate::{Error, Result, Rule};

wire_enum! {
    /// A root signature version.
    pub struct Version(u32) {
        V1_0 = 1 => "1.0",
        /// Adds flags on root descriptors and ranges.
        V1_1 = 2 => "1.1",
        /// Adds flags on static samplers. DXC neither writes nor validates it.
        V1_2 = 3 => "1.2",
    }
}

impl FromStr for Version {
    type Err = Error;

    /// Reads `1.0`, `1.1` or `1.2`, also with the underscore of DXC's `rootsig_1_1`.
    fn from_str(text: &str) -> Result<Self> {
        let dotted = text.trim_start_matches("rootsig_").replace('_', ".");
        let known = Self::KNOWN.iter().find(|version| version.name() == Some(&dotted));
        let message = "a root signature's version is 1.0, 1.1 or 1.2";
        known.copied().ok_or_else(|| Error::new(Rule::UnknownValue, message))
    }
}

wire_enum! {
    /// The stages that see a parameter or a static sampler.
    pub struct Visibility(u32) {
        ALL = 0 => "SHADER_VISIBILITY_ALL",
        VERTEX = 1 => "SHADER_VISIBILITY_VERTEX",
        HULL = 2 => "SHADER_VISIBILITY_HULL",
        DOMAIN = 3 => "SHADER_VISIBILITY_DOMAIN",
        GEOMETRY = 4 => "SHADER_VISIBILITY_GEOMETRY",
        PIXEL = 5 => "SHADER_VISIBILITY_PIXEL",
        AMPLIFICATION = 6 => "SHADER_VISIBILITY_AMPLIFICATION",
        MESH = 7 => "SHADER_VISIBILITY_MESH",
    }
}

/// The stages that have a visibility of their own, and the flag that denies each one root access.
const STAGES: [(ShaderKind, Visibility, RootFlags); 7] = [
    (ShaderKind::VERTEX, Visibility::VERTEX, RootFlags::DENY_VERTEX_SHADER_ROOT_ACCESS),
    (ShaderKind::HULL, Visibility::HULL, RootFlags::DENY_HULL_SHADER_ROOT_ACCESS),
    (ShaderKind::DOMAIN, Visibility::DOMAIN, RootFlags::DENY_DOMAIN_SHADER_ROOT_ACCESS),
    (ShaderKind::GEOMETRY, Visibility::GEOMETRY, RootFlags::DENY_GEOMETRY_SHADER_ROOT_ACCESS),
    (ShaderKind::PIXEL, Visibility::PIXEL, RootFlags::DENY_PIXEL_SHADER_ROOT_ACCESS),
    (
        ShaderKind::AMPLIFICATION,
        Visibility::AMPLIFICATION,
        RootFlags::DENY_AMPLIFICATION_SHADER_ROOT_ACCESS,
    ),
    (ShaderKind::MESH, Visibility::MESH, RootFlags::DENY_MESH_SHADER_ROOT_ACCESS),
];

impl Visibility {
    /// The narrowest visibility that reaches `stage`: `ALL` for compute, ray tracing and nodes.
    pub fn of(stage: ShaderKind) -> Self {
        STAGES.iter().find(|row| row.0 == stage).map_or(Self::ALL, |row| row.1)
    }
}

wire_enum! {
    /// How a static sampler filters.
    ///
    /// The four `MIN_MAG_ANISOTROPIC_MIP_POINT` filters exist in Direct3D 12 but not in the text form.
    pub struct Filter(u32) {
        MIN_MAG_MIP_POINT = 0x0 => "FILTER_MIN_MAG_MIP_POINT",
        MIN_MAG_POINT_MIP_LINEAR = 0x1 => "FILTER_MIN_MAG_POINT_MIP_LINEAR",
        MIN_POINT_MAG_LINEAR_MIP_POINT = 0x4 => "FILTER_MIN_POINT_MAG_LINEAR_MIP_POINT",
        MIN_POINT_MAG_MIP_LINEAR = 0x5 => "FILTER_MIN_POINT_MAG_MIP_LINEAR",
        MIN_LINEAR_MAG_MIP_POINT = 0x10 => "FILTER_MIN_LINEAR_MAG_MIP_POINT",
        MIN_LINEAR_MAG_POINT_MIP_LINEAR = 0x11 => "FILTER_MIN_LINEAR_MAG_POINT_MIP_LINEAR",
        MIN_MAG_LINEAR_MIP_POINT = 0x14 => "FILTER_MIN_MAG_LINEAR_MIP_POINT",
        MIN_MAG_MIP_LINEAR = 0x15 => "FILTER_MIN_MAG_MIP_LINEAR",
        MIN_MAG_ANISOTROPIC_MIP_POINT = 0x54 => "FILTER_MIN_MAG_ANISOTROPIC_MIP_POINT",
        ANISOTROPIC = 0x55 => "FILTER_ANISOTROPIC",
        COMPARISON_MIN_MAG_MIP_POINT = 0x80 => "FILTER_COMPARISON_MIN_MAG_MIP_POINT",
        COMPARISON_MIN_MAG_POINT_MIP_LINEAR = 0x81 => "FILTER_COMPARISON_MIN_MAG_POINT_MIP_LINEAR",
        COMPARISON_MIN_POINT_MAG_LINEAR_MIP_POINT = 0x84 => "FILTER_COMPARISON_MIN_POINT_MAG_LINEAR_MIP_POINT",
        COMPARISON_MIN_POINT_MAG_MIP_LINEAR = 0x85 => "FILTER_COMPARISON_MIN_POINT_MAG_MIP_LINEAR",
        COMPARISON_MIN_LINEAR_MAG_MIP_POINT = 0x90 => "FILTER_COMPARISON_MIN_LINEAR_MAG_MIP_POINT",
        COMPARISON_MIN_LINEAR_MAG_POINT_MIP_LINEAR = 0x91 => "FILTER_COMPARISON_MIN_LINEAR_MAG_POINT_MIP_LINEAR",
        COMPARISON_MIN_MAG_LINEAR_MIP_POINT = 0x94 => "FILTER_COMPARISON_MIN_MAG_LINEAR_MIP_POINT",
        COMPARISON_MIN_MAG_MIP_LINEAR = 0x95 => "FILTER_COMPARISON_MIN_MAG_MIP_LINEAR",
        COMPARISON_MIN_MAG_ANISOTROPIC_MIP_POINT = 0xd4 => "FILTER_COMPARISON_MIN_MAG_ANISOTROPIC_MIP_POINT",
        COMPARISON_ANISOTROPIC = 0xd5 => "FILTER_COMPARISON_ANISOTROPIC",
        MINIMUM_MIN_MAG_MIP_POINT = 0x100 => "FILTER_MINIMUM_MIN_MAG_MIP_POINT",
        MINIMUM_MIN_MAG_POINT_MIP_LINEAR = 0x101 => "FILTER_MINIMUM_MIN_MAG_POINT_MIP_LINEAR",
        MINIMUM_MIN_POINT_MAG_LINEAR_MIP_POINT = 0x104 => "FILTER_MINIMUM_MIN_POINT_MAG_LINEAR_MIP_POINT",
        MINIMUM_MIN_POINT_MAG_MIP_LINEAR = 0x105 => "FILTER_MINIMUM_MIN_POINT_MAG_MIP_LINEAR",
        MINIMUM_MIN_LINEAR_MAG_MIP_POINT = 0x110 => "FILTER_MINIMUM_MIN_LINEAR_MAG_MIP_POINT",
        MINIMUM_MIN_LINEAR_MAG_POINT_MIP_LINEAR = 0x111 => "FILTER_MINIMUM_MIN_LINEAR_MAG_POINT_MIP_LINEAR",
        MINIMUM_MIN_MAG_LINEAR_MIP_POINT = 0x114 => "FILTER_MINIMUM_MIN_MAG_LINEAR_MIP_POINT",
        MINIMUM_MIN_MAG_MIP_LINEAR = 0x115 => "FILTER_MINIMUM_MIN_MAG_MIP_LINEAR",
        MINIMUM_MIN_MAG_ANISOTROPIC_MIP_POINT = 0x154 => "FILTER_MINIMUM_MIN_MAG_ANISOTROPIC_MIP_POINT",
        MINIMUM_ANISOTROPIC = 0x155 => "FILTER_MINIMUM_ANISOTROPIC",
        MAXIMUM_MIN_MAG_MIP_POINT = 0x180 => "FILTER_MAXIMUM_MIN_MAG_MIP_POINT",
        MAXIMUM_MIN_MAG_POINT_MIP_LINEAR = 0x181 => "FILTER_MAXIMUM_MIN_MAG_POINT_MIP_LINEAR",
        MAXIMUM_MIN_POINT_MAG_LINEAR_MIP_POINT = 0x184 => "FILTER_MAXIMUM_MIN_POINT_MAG_LINEAR_MIP_POINT",
        MAXIMUM_MIN_POINT_MAG_MIP_LINEAR = 0x185 => "FILTER_MAXIMUM_MIN_POINT_MAG_MIP_LINEAR",
        MAXIMUM_MIN_LINEAR_MAG_MIP_POINT = 0x190 => "FILTER_MAXIMUM_MIN_LINEAR_MAG_MIP_POINT",
        MAXIMUM_MIN_LINEAR_MAG_POINT_MIP_LINEAR = 0x191 => "FILTER_MAXIMUM_MIN_LINEAR_MAG_POINT_MIP_LINEAR",
        MAXIMUM_MIN_MAG_LINEAR_MIP_POINT = 0x194 => "FILTER_MAXIMUM_MIN_MAG_LINEAR_MIP_POINT",
        MAXIMUM_MIN_MAG_MIP_LINEAR = 0x195 => "FILTER_MAXIMUM_MIN_MAG_MIP_LINEAR",
        MAXIMUM_MIN_MAG_ANISOTROPIC_MIP_POINT = 0x1d4 => "FILTER_MAXIMUM_MIN_MAG_ANISOTROPIC_MIP_POINT",
        MAXIMUM_ANISOTROPIC = 0x1d5 => "FILTER_MAXIMUM_ANISOTROPIC",
    }
}

impl Filter {
    const REDUCTION_MASK: u32 = 0x180;

    pub(crate) fn is_comparison(self) -> bool {
        self.0 & Self::REDUCTION_MASK == Self::COMPARISON_MIN_MAG_MIP_POINT.0
    }

    /// The same filter without its comparison, minimum or maximum.
    pub(crate) fn plain(self) -> Self {
        Self(self.0 & !Self::REDUCTION_MASK)
    }

    pub(crate) fn has_keyword(self) -> bool {
        self.plain() != Self::MIN_MAG_ANISOTROPIC_MIP_POINT
    }
}

wire_enum! {
    /// What a static sampler does with a coordinate outside the texture.
    pub struct AddressMode(u32) {
        WRAP = 1 => "TEXTURE_ADDRESS_WRAP",
        MIRROR = 2 => "TEXTURE_ADDRESS_MIRROR",
        CLAMP = 3 => "TEXTURE_ADDRESS_CLAMP",
        BORDER = 4 => "TEXTURE_ADDRESS_BORDER",
        MIRROR_ONCE = 5 => "TEXTURE_ADDRESS_MIRROR_ONCE",
    }
}

wire_enum! {
    /// The test that a comparison filter applies.
    pub struct ComparisonFunc(u32) {
        NONE = 0 => "COMPARISON_NONE",
        NEVER = 1 => "COMPARISON_NEVER",
        LESS = 2 => "COMPARISON_LESS",
        EQUAL = 3 => "COMPARISON_EQUAL",
        LESS_EQUAL = 4 => "COMPARISON_LESS_EQUAL",
        GREATER = 5 => "COMPARISON_GREATER",
        NOT_EQUAL = 6 => "COMPARISON_NOT_EQUAL",
        GREATER_EQUAL = 7 => "COMPARISON_GREATER_EQUAL",
        ALWAYS = 8 => "COMPARISON_ALWAYS",
    }
}

wire_enum! {
    /// The colour that [`AddressMode::BORDER`] gives.
    pub struct BorderColor(u32) {
        TRANSPARENT_BLACK = 0 => "STATIC_BORDER_COLOR_TRANSPARENT_BLACK",
        OPAQUE_BLACK = 1 => "STATIC_BORDER_COLOR_OPAQUE_BLACK",
        OPAQUE_WHITE = 2 => "STATIC_BORDER_COLOR_OPAQUE_WHITE",
        OPAQUE_BLACK_UINT = 3 => "STATIC_BORDER_COLOR_OPAQUE_BLACK_UINT",
        OPAQUE_WHITE_UINT = 4 => "STATIC_BORDER_COLOR_OPAQUE_WHITE_UINT",
    }
}

bitflags::bitflags! {
    /// Options of the whole signature.
    #[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
    pub struct RootFlags: u32 {
        /// The pipeline may have an input layout.
        const ALLOW_INPUT_ASSEMBLER_INPUT_LAYOUT = 0x1;
        /// The vertex shader sees no binding.
        const DENY_VERTEX_SHADER_ROOT_ACCESS = 0x2;
        /// The hull shader sees no binding.
        const DENY_HULL_SHADER_ROOT_ACCESS = 0x4;
        /// The domain shader sees no binding.
        const DENY_DOMAIN_SHADER_ROOT_ACCESS = 0x8;
        /// The geometry shader sees no binding.
        const DENY_GEOMETRY_SHADER_ROOT_ACCESS = 0x10;
        /// The pixel shader sees no binding.
        const DENY_PIXEL_SHADER_ROOT_ACCESS = 0x20;
        /// The pipeline may use stream output.
        const ALLOW_STREAM_OUTPUT = 0x40;
        /// The arguments come from a shader record.
        const LOCAL_ROOT_SIGNATURE = 0x80;
        /// The amplification shader sees no binding.
        const DENY_AMPLIFICATION_SHADER_ROOT_ACCESS = 0x100;
        /// The mesh shader sees no binding.
        const DENY_MESH_SHADER_ROOT_ACCESS = 0x200;
        /// Shaders may index `ResourceDescriptorHeap`.
        const CBV_SRV_UAV_HEAP_DIRECTLY_INDEXED = 0x400;
        /// Shaders may index `SamplerDescriptorHeap`.
        const SAMPLER_HEAP_DIRECTLY_INDEXED = 0x800;
    }

    /// When the data behind a root descriptor may change.
    #[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
    pub struct DescriptorFlags: u32 {
        /// At any time.
        const DATA_VOLATILE = 0x2;
        /// Not while the descriptor is set during execution.
        const DATA_STATIC_WHILE_SET_AT_EXECUTE = 0x4;
        /// Not after the descriptor is recorded in a command list.
        const DATA_STATIC = 0x8;
    }

    /// When the descriptors of a range, and the data behind them, may change.
    #[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
    pub struct RangeFlags: u32 {
        /// The descriptors may change until the command list is submitted.
        const DESCRIPTORS_VOLATILE = 0x1;
        /// The data may change at any time.
        const DATA_VOLATILE = 0x2;
        /// The data does not change while the table is set during execution.
        const DATA_STATIC_WHILE_SET_AT_EXECUTE = 0x4;
        /// The data does not change after the table is recorded in a command list.
        const DATA_STATIC = 0x8;
        /// The descriptors are static, but buffer accesses stay bounds-checked.
        const DESCRIPTORS_STATIC_KEEPING_BUFFER_BOUNDS_CHECKS = 0x10000;
    }

    /// Options of a static sampler, from version 1.2.
    #[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
    pub struct SamplerFlags: u32 {
        /// The border colour is made of integers.
        const UINT_BORDER_COLOR = 0x1;
        /// Coordinates count texels.
        const NON_NORMALIZED_COORDINATES = 0x2;
    }
}

impl RootFlags {
    /// The flag that denies `stage` root access, or no flag if the stage has none.
    pub(crate) fn denying(stage: ShaderKind) -> Self {
        STAGES.iter().find(|row| row.0 == stage).map_or(Self::empty(), |row| row.2)
    }
}

impl DescriptorFlags {
    /// What omitted flags mean on a root descriptor of `class`. Version 1.0 allows nothing else.
    pub fn default_for(class: ResourceClass, version: Version) -> Self {
        if version == Version::V1_0 || class == ResourceClass::UAV {
            Self::DATA_VOLATILE
        } else {
            Self::DATA_STATIC_WHILE_SET_AT_EXECUTE
        }
    }
}

impl RangeFlags {
    pub(crate) const DATA: Self = Self::from_bits_retain(DescriptorFlags::all().bits());

    /// What omitted flags mean on a range of `class`. Version 1.0 allows nothing else.
    pub fn default_for(class: ResourceClass, version: Version) -> Self {
        let mut flags = match class {
            ResourceClass::SAMPLER => Self::empty(),
            _ => Self::from_bits_retain(DescriptorFlags::default_for(class, version).bits()),
        };
        flags.set(Self::DESCRIPTORS_VOLATILE, version == Version::V1_0);
        flags
    }
}
