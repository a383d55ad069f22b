//! The formats of textures and typed buffers, with Direct3D's rules for converting them.

use std::fmt;

use dxil::ComponentType;
use dxil::ir::eval::{from_float, sign_extend, to_float, truncate};
use dxil::resources::TypedElement;

/// Red, green, blue and alpha as a shader sees them: 32-bit integers, or the bits of `float`s.
pub(crate) type Texel = [u32; 4];

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Encoding {
    Unorm,
    Srgb,
    Snorm,
    Uint,
    Sint,
    Float,
    /// Three mantissas, and then their exponent.
    SharedExponent,
}

/// The format of a texture or a typed buffer. The names are DXGI's.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Format {
    encoding: Encoding,
    /// Each field's channel and width, from the lowest bit. Any channel past alpha is not read.
    fields: &'static [(u8, u8)],
    name: &'static str,
}

const R: u8 = 0;
const G: u8 = 1;
const B: u8 = 2;
const A: u8 = 3;
const X: u8 = 4;

macro_rules! formats {
    ($($fields:tt: $($name:ident $encoding:ident),*;)*) => {
        impl Format {
            $($(
                #[doc = concat!("`DXGI_FORMAT_", stringify!($name), "`.")]
                pub const $name: Self =
                    Self { encoding: Encoding::$encoding, fields: &$fields, name: stringify!($name) };
            )*)*

            /// Every format.
            pub const ALL: &[Self] = &[$($(Self::$name,)*)*];
        }
    };
}

formats! {
    [(R, 8)]: R8_UNORM Unorm, R8_SNORM Snorm, R8_UINT Uint, R8_SINT Sint;
    [(R, 8), (G, 8)]: R8G8_UNORM Unorm, R8G8_SNORM Snorm, R8G8_UINT Uint, R8G8_SINT Sint;
    [(R, 8), (G, 8), (B, 8), (A, 8)]: R8G8B8A8_UNORM Unorm, R8G8B8A8_UNORM_SRGB Srgb,
        R8G8B8A8_SNORM Snorm, R8G8B8A8_UINT Uint, R8G8B8A8_SINT Sint;
    [(B, 8), (G, 8), (R, 8), (A, 8)]: B8G8R8A8_UNORM Unorm, B8G8R8A8_UNORM_SRGB Srgb;
    [(B, 8), (G, 8), (R, 8), (X, 8)]: B8G8R8X8_UNORM Unorm, B8G8R8X8_UNORM_SRGB Srgb;
    [(A, 8)]: A8_UNORM Unorm;
    [(R, 16)]: R16_UNORM Unorm, R16_SNORM Snorm, R16_UINT Uint, R16_SINT Sint, R16_FLOAT Float,
        D16_UNORM Unorm;
    [(R, 16), (G, 16)]: R16G16_UNORM Unorm, R16G16_SNORM Snorm, R16G16_UINT Uint, R16G16_SINT Sint,
        R16G16_FLOAT Float;
    [(R, 16), (G, 16), (B, 16), (A, 16)]: R16G16B16A16_UNORM Unorm, R16G16B16A16_SNORM Snorm,
        R16G16B16A16_UINT Uint, R16G16B16A16_SINT Sint, R16G16B16A16_FLOAT Float;
    [(R, 32)]: R32_UINT Uint, R32_SINT Sint, R32_FLOAT Float, D32_FLOAT Float;
    [(R, 32), (G, 32)]: R32G32_UINT Uint, R32G32_SINT Sint, R32G32_FLOAT Float;
    [(R, 32), (G, 32), (B, 32)]: R32G32B32_UINT Uint, R32G32B32_SINT Sint, R32G32B32_FLOAT Float;
    [(R, 32), (G, 32), (B, 32), (A, 32)]: R32G32B32A32_UINT Uint, R32G32B32A32_SINT Sint,
        R32G32B32A32_FLOAT Float;
    [(R, 10), (G, 10), (B, 10), (A, 2)]: R10G10B10A2_UNORM Unorm, R10G10B10A2_UINT Uint;
    [(R, 11), (G, 11), (B, 10)]: R11G11B10_FLOAT Float;
    [(R, 9), (G, 9), (B, 9), (X, 5)]: R9G9B9E5_SHAREDEXP SharedExponent;
    [(B, 5), (G, 6), (R, 5)]: B5G6R5_UNORM Unorm;
    [(B, 5), (G, 5), (R, 5), (A, 1)]: B5G5R5A1_UNORM Unorm;
    [(B, 4), (G, 4), (R, 4), (A, 4)]: B4G4R4A4_UNORM Unorm;
    [(R, 24), (X, 8)]: D24_UNORM_S8_UINT Unorm;
    [(R, 32), (X, 32)]: D32_FLOAT_S8X24_UINT Float;
}

/// A shared exponent's bias, and the bits of its mantissas.
const SHARED_EXPONENT_OFFSET: i32 = 15 + 9;

impl Format {
    /// The format with a name such as `R8G8B8A8_UNORM`.
    pub fn named(name: &str) -> Option<Self> {
        Self::ALL.iter().copied().find(|format| format.name == name)
    }

    /// The bytes of one texel.
    pub fn size(self) -> usize {
        self.fields.iter().map(|field| usize::from(field.1)).sum::<usize>() / 8
    }

    /// The format that holds what a shader declares, with 32 bits for each component.
    pub(crate) fn declared(element: Option<TypedElement>) -> Self {
        use ComponentType as C;
        let Some(element) = element else { return Self::R32_UINT };
        let (encoding, words) = match element.component() {
            C::I16 | C::I32 => (Encoding::Sint, 1),
            C::I1 | C::U16 | C::U32 | C::PACKED_S8X32 | C::PACKED_U8X32 => (Encoding::Uint, 1),
            C::I64 | C::U64 | C::F64 => (Encoding::Uint, 2),
            _ => (Encoding::Float, 1),
        };
        let fields = &Self::R32G32B32A32_UINT.fields
            [..usize::from(element.count().clamp(1, 4 / words) * words)];
        let found = Self::ALL.iter().find(|it| it.encoding == encoding && it.fields == fields);
        found.copied().unwrap_or(Self::R32_UINT)
    }

    pub(crate) fn has_channel(self, channel: usize) -> bool {
        self.fields.iter().any(|field| usize::from(field.0) == channel)
    }

    pub(crate) fn is_integer(self) -> bool {
        matches!(self.encoding, Encoding::Uint | Encoding::Sint)
    }

    pub(crate) fn is_signed_integer(self) -> bool {
        self.encoding == Encoding::Sint
    }

    pub(crate) fn is_unorm(self) -> bool {
        self.encoding == Encoding::Unorm
    }

    /// A texel with the channels that the format has, and 0, 0, 0 and 1 for the others.
    pub(crate) fn complete(self, texel: Texel) -> Texel {
        let mut complete = [0, 0, 0, if self.is_integer() { 1 } else { 1f32.to_bits() }];
        for &(channel, _) in self.fields.iter().filter(|field| field.0 != X) {
            complete[usize::from(channel)] = texel[usize::from(channel)];
        }
        complete
    }

    pub(crate) fn decode(self, bytes: &[u8]) -> Texel {
        let mut rest = bytes.iter().rfold(0u128, |high, &byte| high << 8 | u128::from(byte));
        let exponent = (rest >> 27) as i32 & 31;
        let mut texel = [0; 4];
        for &(channel, bits) in self.fields.iter().filter(|field| field.0 != X) {
            let (value, bits) = (truncate(rest as u64, bits.into()), u32::from(bits));
            let fraction = || value as f64 / largest(bits) as f64;
            let single = |number| from_float(number, 32);
            texel[usize::from(channel)] = match self.encoding {
                Encoding::Uint => value,
                Encoding::Sint => sign_extend(value, bits) as u64,
                Encoding::Srgb if channel != A => single(from_srgb(fraction())),
                Encoding::Unorm | Encoding::Srgb => single(fraction()),
                Encoding::Snorm => {
                    single((sign_extend(value, bits) as f64 / largest(bits - 1) as f64).max(-1.0))
                }
                Encoding::Float if bits == 32 => value,
                // The narrower floats are a `half` with no sign and a shorter mantissa.
                Encoding::Float => single(to_float(value << 15u32.saturating_sub(bits), 16)),
                Encoding::SharedExponent => {
                    single(libm::ldexp(value as f64, exponent - SHARED_EXPONENT_OFFSET))
                }
            } as u32;
            rest >>= bits;
        }
        self.complete(texel)
    }

    /// The texel's bytes, in the first [`size`](Self::size) of those that it gives.
    pub(crate) fn encode(self, texel: Texel) -> [u8; 16] {
        if self.encoding == Encoding::SharedExponent {
            return u128::from(with_shared_exponent(texel)).to_le_bytes();
        }
        let mut all = 0u128;
        for &(channel, bits) in self.fields.iter().rev() {
            let (word, bits) = (texel.get(usize::from(channel)).map_or(0, |&it| it), bits.into());
            let number = f64::from(f32::from_bits(word));
            // A NaN becomes zero in the last cast.
            let scaled = |number: f64, least, bits| {
                (number.clamp(least, 1.0) * largest(bits) as f64).round() as i64 as u64
            };
            let value = match self.encoding {
                Encoding::Uint => u64::from(word).min(largest(bits)),
                Encoding::Sint => {
                    let most = largest(bits - 1) as i64;
                    i64::from(word as i32).clamp(-most - 1, most) as u64
                }
                Encoding::Srgb if channel != A => scaled(to_srgb(number), 0.0, bits),
                Encoding::Snorm => scaled(number, -1.0, bits - 1),
                Encoding::Float if bits == 32 => word.into(),
                Encoding::Float if bits == 16 => from_float(number, 16),
                Encoding::Float if number <= 0.0 => 0,
                Encoding::Float => from_float(number, 16) >> (15 - bits),
                _ => scaled(number, 0.0, bits),
            };
            all = all << bits | u128::from(truncate(value, bits));
        }
        all.to_le_bytes()
    }
}

fn largest(bits: u32) -> u64 {
    truncate(u64::MAX, bits)
}

fn from_srgb(value: f64) -> f64 {
    if value <= 0.04045 { value / 12.92 } else { libm::pow((value + 0.055) / 1.055, 2.4) }
}

fn to_srgb(value: f64) -> f64 {
    if value <= 0.0031308 { value * 12.92 } else { 1.055 * libm::pow(value, 1.0 / 2.4) - 0.055 }
}

/// `R9G9B9E5_SHAREDEXP`, with the least exponent at which every mantissa fits.
fn with_shared_exponent([r, g, b, _]: Texel) -> u32 {
    let mantissas = |exponent| {
        let scale = libm::ldexp(1.0, SHARED_EXPONENT_OFFSET - exponent);
        [r, g, b].map(|word| (f64::from(f32::from_bits(word)) * scale).round() as u32)
    };
    let exponent = (0..31).find(|&it| mantissas(it).iter().all(|&m| m < 512)).unwrap_or(31);
    let [r, g, b] = mantissas(exponent).map(|mantissa| mantissa.min(511));
    r | g << 9 | b << 18 | (exponent as u32) << 27
}

impl fmt::Debug for Format {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.name)
    }
}
