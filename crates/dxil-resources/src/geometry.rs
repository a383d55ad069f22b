//! How many numbers address each kind of resource.

use dxil_core::ResourceKind as K;

/// The dimensionality of a kind of resource: how many coordinates, offsets and sizes its ops take.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Geometry {
    /// The coordinates within one layer, which is also the length of a gradient.
    pub axes: usize,
    /// It is a texture of any kind.
    pub is_texture: bool,
    /// It has layers.
    pub is_array: bool,
    /// It is addressed by a direction.
    pub is_cube: bool,
}

impl Geometry {
    /// A kind that cannot be addressed has no axes.
    pub fn of(kind: K) -> Self {
        let buffer = |axes| Self { axes, ..Self::default() };
        let texture = |axes, is_array| Self { axes, is_texture: true, is_array, is_cube: false };
        match kind {
            K::TYPED_BUFFER | K::RAW_BUFFER => buffer(1),
            K::STRUCTURED_BUFFER => buffer(2),
            K::TEXTURE_1D => texture(1, false),
            K::TEXTURE_1D_ARRAY => texture(1, true),
            K::TEXTURE_2D | K::TEXTURE_2D_MS | K::FEEDBACK_TEXTURE_2D => texture(2, false),
            K::TEXTURE_2D_ARRAY | K::TEXTURE_2D_MS_ARRAY | K::FEEDBACK_TEXTURE_2D_ARRAY => {
                texture(2, true)
            }
            K::TEXTURE_3D => texture(3, false),
            K::TEXTURE_CUBE => Self { is_cube: true, ..texture(3, false) },
            K::TEXTURE_CUBE_ARRAY => Self { is_cube: true, ..texture(3, true) },
            _ => Self::default(),
        }
    }

    /// The axes and any layer.
    pub fn coordinates(self) -> usize {
        self.axes + usize::from(self.is_array)
    }

    /// The texel offsets that an access may have.
    pub fn offsets(self) -> usize {
        if self.is_texture && !self.is_cube { self.axes } else { 0 }
    }

    /// The sizes that `getDimensions` gives.
    pub fn sizes(self) -> usize {
        if self.is_texture { self.coordinates() - usize::from(self.is_cube) } else { 1 }
    }
}
