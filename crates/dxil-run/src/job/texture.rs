//! Textures, and where each texel lies.

use dxil::limits::MAX_RUN_BYTES;

use super::number::to_bytes;
use super::{Format, Number};

/// A texture. It starts as zeros unless it is given [texels](Self::with_texels).
///
/// Texels have no padding. From the outermost, their order is: mip level, layer or depth, row, column, sample.
/// A UAV is a view of the first level.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Texture {
    pub(crate) format: Format,
    size: [u32; 3],
    pub(crate) layers: u32,
    pub(crate) levels: u32,
    pub(crate) samples: u32,
    pub(crate) bytes: Vec<u8>,
}

impl Texture {
    /// A texture of this width and height. A 1D texture has a height of 1.
    pub fn new(format: Format, width: u32, height: u32) -> Self {
        let size = [width, height, 1];
        Self { format, size, layers: 1, levels: 1, samples: 1, bytes: Vec::new() }
    }

    /// With the depth of a 3D texture.
    #[must_use]
    pub fn with_depth(self, depth: u32) -> Self {
        Self { size: [self.size[0], self.size[1], depth], ..self }
    }

    /// With the layers of an array. A cube takes six: +X, -X, +Y, -Y, +Z and -Z.
    #[must_use]
    pub fn with_layers(self, layers: u32) -> Self {
        Self { layers, ..self }
    }

    /// With this many mip levels, the largest included.
    #[must_use]
    pub fn with_mip_levels(self, levels: u32) -> Self {
        Self { levels, ..self }
    }

    /// With this many samples in each texel.
    #[must_use]
    pub fn with_samples(self, samples: u32) -> Self {
        Self { samples, ..self }
    }

    /// With the texels of every level, already in the texture's format.
    #[must_use]
    pub fn with_texels<T: Number>(self, texels: &[T]) -> Self {
        Self { bytes: to_bytes(texels), ..self }
    }

    /// Checks the sizes, and fills a texture that has no texels with zeros.
    pub(crate) fn prepare(&mut self) -> Result<(), String> {
        if self.size.contains(&0) || [self.layers, self.levels, self.samples].contains(&0) {
            return Err("has a size of 0".into());
        }
        let most_levels = self.size.iter().fold(0, |all, size| all | size).ilog2() + 1;
        if self.levels > most_levels {
            return Err(format!("has {} mip levels, and room for {most_levels}", self.levels));
        }
        let texels = (0..self.levels).map(|level| self.texels_in(level));
        let needed = texels.fold(0, usize::saturating_add).saturating_mul(self.format.size());
        if needed > MAX_RUN_BYTES {
            return Err(format!("takes more than {MAX_RUN_BYTES} bytes"));
        } else if self.bytes.is_empty() {
            self.bytes = vec![0; needed];
        } else if self.bytes.len() != needed {
            return Err(format!("is given {} bytes, and takes {needed}", self.bytes.len()));
        }
        Ok(())
    }

    /// The width, height and depth of a level.
    pub(crate) fn level_size(&self, level: u32) -> [u32; 3] {
        self.size.map(|size| size.checked_shr(level).unwrap_or(0).max(1))
    }

    fn texels_in(&self, level: u32) -> usize {
        let factors = self.level_size(level).into_iter().chain([self.layers, self.samples]);
        factors.fold(1, |texels, factor| texels.saturating_mul(factor as usize))
    }

    /// The position of a texel among all, if it is inside the texture.
    pub(crate) fn index(&self, level: u32, layer: u32, at: [u32; 3], sample: u32) -> Option<usize> {
        if level >= self.levels {
            return None;
        }
        let [width, height, depth] = self.level_size(level);
        let digits = [
            (layer, self.layers),
            (at[2], depth),
            (at[1], height),
            (at[0], width),
            (sample, self.samples),
        ];
        let mut index = 0;
        for (digit, count) in digits {
            if digit >= count {
                return None;
            }
            index = index * count as usize + digit as usize;
        }
        Some(index + (0..level).map(|level| self.texels_in(level)).sum::<usize>())
    }
}
