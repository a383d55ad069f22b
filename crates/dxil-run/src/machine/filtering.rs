//! Texture filtering, by section 7.18 of the Direct3D 11.3 functional specification, in double precision.

use dxil::ir::eval::from_float;
use dxil::resources::Geometry;
use smallvec::SmallVec;

use crate::job::Texel;
use crate::{AddressMode, ComparisonFunc, Sampler, Texture};

// The bits of a `D3D12_FILTER`.
const MIP_LINEAR: u32 = 0x1;
const MAG_LINEAR: u32 = 0x4;
const MIN_LINEAR: u32 = 0x10;
const ANISOTROPIC: u32 = 0x40;
const REDUCTION: u32 = 0x180;
const MINIMUM: u32 = 0x100;
const MAXIMUM: u32 = 0x180;

/// For each face of a cube, the axis and the sign of its S, its T and its normal.
const FACES: [[(usize, f64); 3]; 6] = [
    [(2, -1.0), (1, -1.0), (0, 1.0)],
    [(2, 1.0), (1, -1.0), (0, -1.0)],
    [(0, 1.0), (2, 1.0), (1, 1.0)],
    [(0, 1.0), (2, -1.0), (1, -1.0)],
    [(0, 1.0), (1, -1.0), (2, 1.0)],
    [(0, -1.0), (1, -1.0), (2, -1.0)],
];

/// The corners that a gather gives, in its order.
const GATHER_ORDER: [[i64; 2]; 4] = [[0, 1], [1, 1], [1, 0], [0, 0]];

/// What a pixel covers of a texture.
#[derive(Clone, Copy)]
pub(super) struct Footprint {
    pub(super) level: f64,
    /// How many samples an anisotropic filter takes, and the line that they lie on.
    probes: u32,
    line: [f64; 3],
}

/// One lane's look into a texture.
pub(super) struct Lookup<'a> {
    pub(super) texture: &'a Texture,
    pub(super) sampler: &'a Sampler,
    pub(super) geometry: Geometry,
    pub(super) coordinates: [f64; 4],
    pub(super) offsets: [i64; 3],
    pub(super) reference: Option<f64>,
}

/// A layer, and a point in it from 0 to 1.
#[derive(Clone, Copy)]
struct Point {
    layer: u32,
    at: [f64; 3],
}

/// Texels with their weights. `None` is the border.
type Taps = SmallVec<[(Option<usize>, f64); 16]>;

fn face_of(direction: [f64; 3]) -> usize {
    let [x, y, z] = direction.map(f64::abs);
    let axis = if z >= x && z >= y { 2 } else { usize::from(y >= x) };
    2 * axis + usize::from(direction[axis] < 0.0)
}

/// A vector along a face's S, T and normal.
fn on_face(face: usize, vector: [f64; 3]) -> [f64; 3] {
    FACES[face].map(|(axis, sign)| vector[axis] * sign)
}

/// The face that a direction points at, and the point on it.
fn project(direction: [f64; 3]) -> (usize, [f64; 3]) {
    let face = face_of(direction);
    let [s, t, normal] = on_face(face, direction);
    (face, [0.5 * s / normal + 0.5, 0.5 * t / normal + 0.5, 0.0])
}

/// The texel that an address mode gives for `at`, or `None` for the border.
fn address(mode: AddressMode, at: i64, size: i64) -> Option<i64> {
    let mirrored = |at: i64| if at < 0 { !at } else { at };
    match mode {
        AddressMode::WRAP => Some(at.rem_euclid(size)),
        AddressMode::MIRROR => Some(size - 1 - mirrored(at.rem_euclid(2 * size) - size)),
        AddressMode::MIRROR_ONCE => Some(mirrored(at).min(size - 1)),
        AddressMode::BORDER => (0..size).contains(&at).then_some(at),
        _ => Some(at.clamp(0, size - 1)),
    }
}

impl<'a> Lookup<'a> {
    /// The axes of a layer.
    fn axes(&self) -> usize {
        if self.geometry.is_cube { 2 } else { self.geometry.axes }
    }

    fn direction(&self) -> [f64; 3] {
        std::array::from_fn(|axis| self.coordinates[axis])
    }

    fn point(&self) -> Point {
        let faces = if self.geometry.is_cube { 6 } else { 1 };
        let mut layer = 0;
        if self.geometry.is_array {
            let index = self.coordinates[self.geometry.axes].round_ties_even() as u32;
            layer = index.min(self.texture.layers / faces - 1) * faces;
        }
        if self.geometry.is_cube {
            let (face, at) = project(self.direction());
            return Point { layer: layer + face as u32, at };
        }
        let size = if self.sampler.non_normalized { self.texture.level_size(0) } else { [1; 3] };
        Point {
            layer,
            at: std::array::from_fn(|axis| self.coordinates[axis] / f64::from(size[axis])),
        }
    }

    pub(super) fn at_level(&self, level: f64) -> Footprint {
        Footprint { level: level + f64::from(self.sampler.mip_lod_bias), probes: 1, line: [0.0; 3] }
    }

    pub(super) fn footprint(&self, mut gradients: [[f64; 3]; 2], bias: f64) -> Footprint {
        if self.geometry.is_cube {
            let face = face_of(self.direction());
            let [s, t, normal] = on_face(face, self.direction());
            gradients = gradients.map(|gradient| {
                let [ds, dt, dn] = on_face(face, gradient);
                [ds * normal - s * dn, dt * normal - t * dn, 0.0]
                    .map(|it| 0.5 * it / (normal * normal))
            });
        }
        let size = self.texture.level_size(0);
        let [x, y] = gradients.map(|gradient| {
            let texels = (0..self.axes()).map(|axis| gradient[axis] * f64::from(size[axis]));
            texels.map(|it| it * it).sum::<f64>().sqrt()
        });
        let (major, minor, line) = if x >= y { (x, y, gradients[0]) } else { (y, x, gradients[1]) };
        let mut ratio = 1.0;
        if self.sampler.filter.raw() & ANISOTROPIC != 0 && major > 1.0 {
            ratio = (major / minor.max(1.0)).min(self.sampler.max_anisotropy.clamp(1, 16).into());
        }
        Footprint {
            probes: ratio.ceil() as u32,
            line,
            ..self.at_level(libm::log2(major / ratio) + bias)
        }
    }

    pub(super) fn clamped(&self, level: f64, min_level: Option<f64>) -> f64 {
        let level = level.min(self.sampler.max_lod.into()).max(self.sampler.min_lod.into());
        min_level.map_or(level, |least| level.max(least))
    }

    pub(super) fn existing_level(&self, level: f64) -> f64 {
        level.max(0.0).min((self.texture.levels - 1).into())
    }

    pub(super) fn filter(&self, footprint: Footprint, min_level: Option<f64>) -> Texel {
        let (filter, level) = (self.sampler.filter.raw(), self.clamped(footprint.level, min_level));
        let is_integer = self.texture.format.is_integer();
        let is_linear =
            filter & if level > 0.0 { MIN_LINEAR } else { MAG_LINEAR } != 0 && !is_integer;
        let level = match self.existing_level(level) {
            level if filter & MIP_LINEAR != 0 && !is_integer => level,
            level => (level + 0.5).floor(),
        };
        let (centre, probes, mut taps) = (self.point(), f64::from(footprint.probes), Taps::new());
        for (level, weight) in
            [(level as u32, 1.0 - level.fract()), (level as u32 + 1, level.fract())]
        {
            for probe in (0..footprint.probes).filter(|_| weight > 0.0) {
                let mut point = centre;
                if footprint.probes > 1 {
                    let along = (f64::from(probe) + 0.5) / probes - 0.5;
                    point.at =
                        std::array::from_fn(|axis| centre.at[axis] + along * footprint.line[axis]);
                }
                self.add_taps(point, level, is_linear, weight / probes, &mut taps);
            }
        }
        if let [(only, _)] = taps[..] {
            return self.value(only, 0);
        }
        self.blend(&taps, 0)
    }

    /// The texel before a point, and how far the point is towards the next.
    fn corner(&self, point: Point, level: u32, is_linear: bool) -> ([i64; 3], [f64; 3]) {
        let size = self.texture.level_size(level);
        let (mut corner, mut fractions) = ([0; 3], [0.0; 3]);
        for axis in 0..self.axes() {
            // Far past any texture, but with room to add to. A NaN counts as 0.
            let at = (point.at[axis] * f64::from(size[axis])).clamp(-1e15, 1e15);
            let at = if at.is_nan() { 0.0 } else { at } - if is_linear { 0.5 } else { 0.0 };
            corner[axis] = at.floor() as i64 + self.offsets[axis];
            if is_linear {
                fractions[axis] = at - at.floor();
            } else if self.geometry.is_cube {
                corner[axis] = corner[axis].clamp(0, i64::from(size[axis]) - 1);
            }
        }
        (corner, fractions)
    }

    fn add_taps(&self, point: Point, level: u32, is_linear: bool, weight: f64, taps: &mut Taps) {
        let (corner, fractions) = self.corner(point, level, is_linear);
        for steps in 0..1 << self.axes() {
            let (mut at, mut weight) = (corner, weight);
            for axis in 0..self.axes() {
                let is_next = steps >> axis & 1 != 0;
                at[axis] += i64::from(is_next);
                weight *= if is_next { fractions[axis] } else { 1.0 - fractions[axis] };
            }
            if weight > 0.0 {
                self.add_texel(point.layer, level, at, weight, taps);
            }
        }
    }

    fn add_texel(&self, layer: u32, level: u32, mut at: [i64; 3], weight: f64, taps: &mut Taps) {
        let size = self.texture.level_size(level).map(i64::from);
        let index =
            |layer, at: [i64; 3]| self.texture.index(level, layer, at.map(|it| it as u32), 0);
        if !self.geometry.is_cube {
            for axis in 0..self.axes() {
                match address(self.sampler.address[axis], at[axis], size[axis]) {
                    Some(inside) => at[axis] = inside,
                    None => return taps.push((None, weight)),
                }
            }
            return taps.push((index(layer, at), weight));
        }
        let [x, y] = [0, 1].map(|axis| at[axis].clamp(0, size[axis] - 1));
        if (x, y) == (at[0], at[1]) {
            taps.push((index(layer, at), weight));
        } else if x != at[0] && y != at[1] {
            // Three texels meet at a cube's corner, and share the weight of the fourth.
            for at in [[x, y, 0], [at[0], y, 0], [x, at[1], 0]] {
                self.add_texel(layer, level, at, weight / 3.0, taps);
            }
        } else {
            // Past an edge lies the texel of the next face that this one's centre points at.
            let [s, t] = [0, 1].map(|axis| (2 * at[axis] + 1) as f64 / size[axis] as f64 - 1.0);
            let mut direction = [0.0; 3];
            for ((axis, sign), length) in FACES[layer as usize % 6].into_iter().zip([s, t, 1.0]) {
                direction[axis] = sign * length;
            }
            let (face, point) = project(direction);
            let at = std::array::from_fn(|axis| {
                ((point[axis] * size[axis] as f64) as i64).min(size[axis] - 1)
            });
            taps.push((index(layer - layer % 6 + face as u32, at), weight));
        }
    }

    fn bytes(&self, index: usize) -> &'a [u8] {
        let size = self.texture.format.size();
        &self.texture.bytes[index * size..][..size]
    }

    /// A texel or the border. With a reference, the outcome of comparing that with `channel`.
    fn value(&self, index: Option<usize>, channel: usize) -> Texel {
        let format = self.texture.format;
        let border = |it: f32| if format.is_integer() { it as u32 } else { it.to_bits() };
        let texel = match index {
            Some(index) => format.decode(self.bytes(index)),
            None => format.complete(self.sampler.border_color.map(border)),
        };
        let Some(reference) = self.reference else { return texel };
        let reference = if format.is_unorm() { reference.clamp(0.0, 1.0) } else { reference };
        let stored = f64::from(f32::from_bits(texel[channel]));
        let passes = match self.sampler.comparison {
            ComparisonFunc::LESS => reference < stored,
            ComparisonFunc::EQUAL => reference == stored,
            ComparisonFunc::LESS_EQUAL => reference <= stored,
            ComparisonFunc::GREATER => reference > stored,
            ComparisonFunc::NOT_EQUAL => reference != stored,
            ComparisonFunc::GREATER_EQUAL => reference >= stored,
            other => other == ComparisonFunc::ALWAYS,
        };
        [f32::from(u8::from(passes)).to_bits(); 4]
    }

    fn blend(&self, taps: &Taps, channel: usize) -> Texel {
        let reduction = self.sampler.filter.raw() & REDUCTION;
        let mut result = [if matches!(reduction, MINIMUM | MAXIMUM) { f64::NAN } else { 0.0 }; 4];
        for &(index, weight) in taps {
            for (sum, word) in result.iter_mut().zip(self.value(index, channel)) {
                let value = f64::from(f32::from_bits(word));
                *sum = match reduction {
                    MINIMUM => sum.min(value),
                    MAXIMUM => sum.max(value),
                    _ => *sum + weight * value,
                };
            }
        }
        result.map(|value| from_float(value, 32) as u32)
    }

    /// What stands at each corner of the square that a linear filter would blend.
    fn square(&self) -> [Taps; 4] {
        let point = self.point();
        let ([x, y, z], _) = self.corner(point, 0, true);
        GATHER_ORDER.map(|[right, down]| {
            let mut taps = Taps::new();
            self.add_texel(point.layer, 0, [x + right, y + down, z], 1.0, &mut taps);
            taps
        })
    }

    pub(super) fn gather(&self, channel: usize) -> Texel {
        self.square().map(|taps| match taps.len() == 1 || self.texture.format.is_integer() {
            true => self.value(taps[0].0, channel)[channel],
            false => self.blend(&taps, channel)[channel],
        })
    }

    pub(super) fn gather_bytes(&self) -> [&'a [u8]; 4] {
        self.square().map(|taps| taps[0].0.map_or(&[][..], |index| self.bytes(index)))
    }
}
