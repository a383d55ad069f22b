//! Samplers.

use dxil::rootsig::{
    AddressMode, BorderColor, ComparisonFunc, Filter, SamplerFlags, StaticSampler,
};

/// A sampler. The static samplers of a shader's root signature are bound already.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Sampler {
    /// The filter for minification, magnification and mip levels, and its reduction.
    pub filter: Filter,
    /// What lies past the edges, for U, V and W.
    pub address: [AddressMode; 3],
    /// What is added to each level of detail.
    pub mip_lod_bias: f32,
    /// The most samples that an anisotropic filter takes.
    pub max_anisotropy: u32,
    /// How `SampleCmp` and `GatherCmp` compare their reference with a texel.
    pub comparison: ComparisonFunc,
    /// The colour for [`AddressMode::BORDER`].
    pub border_color: [f32; 4],
    /// The lowest level of detail.
    pub min_lod: f32,
    /// The highest level of detail.
    pub max_lod: f32,
    /// Whether coordinates count texels, and not from 0 to 1.
    pub non_normalized: bool,
}

impl Sampler {
    /// A sampler with one address mode for every axis, a transparent black border, and every mip level.
    pub fn new(filter: Filter, address: AddressMode) -> Self {
        Self {
            filter,
            address: [address; 3],
            mip_lod_bias: 0.0,
            max_anisotropy: 16,
            comparison: ComparisonFunc::NEVER,
            border_color: [0.0; 4],
            min_lod: 0.0,
            max_lod: f32::MAX,
            non_normalized: false,
        }
    }

    /// With a comparison.
    #[must_use]
    pub fn with_comparison(self, comparison: ComparisonFunc) -> Self {
        Self { comparison, ..self }
    }
}

impl From<&StaticSampler> for Sampler {
    fn from(sampler: &StaticSampler) -> Self {
        Self {
            filter: sampler.filter,
            address: [sampler.address_u, sampler.address_v, sampler.address_w],
            mip_lod_bias: sampler.mip_lod_bias,
            max_anisotropy: sampler.max_anisotropy,
            comparison: sampler.comparison,
            border_color: match sampler.border_color {
                BorderColor::OPAQUE_WHITE | BorderColor::OPAQUE_WHITE_UINT => [1.0; 4],
                BorderColor::OPAQUE_BLACK | BorderColor::OPAQUE_BLACK_UINT => [0.0, 0.0, 0.0, 1.0],
                _ => [0.0; 4],
            },
            min_lod: sampler.min_lod,
            max_lod: sampler.max_lod,
            non_normalized: sampler.flags.contains(SamplerFlags::NON_NORMALIZED_COORDINATES),
        }
    }
}
