//! External textures: video frames of one to three planes, with a buffer that says how to crop, turn and convert
//! them. wgpu's `ExternalTextureDescriptor` documents its fields.

use dxil::ir::{Builder, IntPredicate, Value};
use dxil::lower::{Comparison, LowerExt, Overflow, Place, Sign, Ties};
use dxil::resources::ResourceHandle;
use naga::{Expression, ImageQuery};

use super::{Expr, Global, Lowering};
use crate::error::{Error, Result};

/// The members of naga's `NagaExternalTextureParams`.
#[derive(Clone, Copy)]
enum Param {
    YuvConversion,
    GamutConversion,
    SourceTransfer,
    DestinationTransfer,
    SampleTransform,
    LoadTransform,
    Size,
    PlaneCount,
}

struct Frame<'a> {
    planes: [ResourceHandle; 3],
    params: Place<'a>,
}

fn to_floats(b: &mut Builder<'_>, x: Value) -> Value {
    let ty = b.context().f32();
    b.math().convert(x, Sign::Unsigned, ty, Sign::Signed, Overflow::Undefined)
}

fn to_words(b: &mut Builder<'_>, x: Value) -> Value {
    let ty = b.context().i32();
    b.math().convert(x, Sign::Signed, ty, Sign::Unsigned, Overflow::Undefined)
}

fn plane_size(b: &mut Builder<'_>, plane: ResourceHandle) -> Value {
    let size = plane.size(b);
    b.math().vector(&size)
}

/// Applies a matrix whose last column is a translation.
fn transform(b: &mut Builder<'_>, matrix: Value, point: Value) -> Value {
    let one = b.value(1f32);
    let point = b.math().vector(&[point, one]);
    b.math().product(matrix, point)
}

impl Frame<'_> {
    fn param(&self, b: &mut Builder<'_>, param: Param) -> Value {
        self.params.member(b, param as u32).load(b)
    }

    /// A size of zero stands for that of the first plane.
    fn size(&self, b: &mut Builder<'_>) -> Value {
        let (cropped, whole) = (self.param(b, Param::Size), plane_size(b, self.planes[0]));
        let is_given = b.math().compare(Comparison::NotEqual, Sign::Unsigned, cropped, 0u32);
        let is_cropped = b.math().any(is_given);
        b.math().select(is_cropped, cropped, whole)
    }

    fn load(&self, b: &mut Builder<'_>, coordinates: Value) -> Value {
        let size = self.size(b);
        let last = b.math().sub(size, 1u32);
        let within = b.math().min(Sign::Unsigned, coordinates, last);
        let (matrix, within) = (self.param(b, Param::LoadTransform), to_floats(b, within));
        let turned = transform(b, matrix, within);
        let turned = b.math().round(Ties::ToEven, turned);
        let turned = to_words(b, turned);
        self.color(b, |b, index| {
            let mut texel = turned;
            if index > 0 {
                // Chroma may be subsampled. A float's quotient could come out just under a whole number.
                let (own, luma) =
                    (plane_size(b, self.planes[index]), plane_size(b, self.planes[0]));
                let scaled = b.math().mul(turned, own);
                texel = b.math().map([scaled, luma], |b, [scaled, luma]| b.udiv(scaled, luma));
            }
            let address = b.math().members(texel);
            let channels = self.planes[index].fetch(b, &address[..]).emit();
            b.math().vector(&channels)
        })
    }

    fn sample(&self, b: &mut Builder<'_>, sampler: ResourceHandle, coordinates: Value) -> Value {
        let matrix = self.param(b, Param::SampleTransform);
        let turned = transform(b, matrix, coordinates);
        // The transform may flip either axis.
        let [first, second] = [0f32, 1.0].map(|corner| {
            let corner = b.math().splat(corner, 2);
            transform(b, matrix, corner)
        });
        let low = b.math().min(Sign::Signed, first, second);
        let high = b.math().max(Sign::Signed, first, second);
        self.color(b, |b, index| {
            let size = plane_size(b, self.planes[index]);
            let size = to_floats(b, size);
            let half_texel = b.math().fdiv(0.5f32, size);
            let (low, high) = (b.math().add(low, half_texel), b.math().sub(high, half_texel));
            let within = b.math().clamp(Sign::Signed, turned, low, high);
            let within = b.math().members(within);
            let channels = self.planes[index].sample(b, sampler, &within[..]).level(0f32).emit();
            b.math().vector(&channels)
        })
    }

    /// One plane holds RGBA; two hold Y and UV; three hold Y, U and V. `read` gives a plane's four channels.
    fn color(&self, b: &mut Builder<'_>, read: impl Fn(&mut Builder<'_>, usize) -> Value) -> Value {
        let (first, count) = (read(b, 0), self.param(b, Param::PlaneCount));
        let (color, v) = (b.declare(b.type_of(first)), b.declare(b.context().f32()));
        b.set(color, first);
        let is_yuv = b.icmp(IntPredicate::Ne, count, 1u32);
        b.flow().begin_if(is_yuv);
        let second = read(b, 1);
        let interleaved = b.math().member(second, 1);
        b.set(v, interleaved);
        let has_third = b.icmp(IntPredicate::Ne, count, 2u32);
        b.flow().begin_if(has_third);
        let third = read(b, 2);
        let apart = b.math().member(third, 0);
        b.set(v, apart);
        b.flow().end_if();
        let yuv = [b.math().member(first, 0), b.math().member(second, 0), b.get(v)];
        let yuv = b.math().vector(&yuv);
        let converted = self.convert(b, yuv);
        b.set(color, converted);
        b.flow().end_if();
        b.get(color)
    }

    /// From YUV to RGBA in the destination's colour space.
    fn convert(&self, b: &mut Builder<'_>, yuv: Value) -> Value {
        let matrix = self.param(b, Param::YuvConversion);
        let encoded = transform(b, matrix, yuv);
        let encoded = b.math().swizzle(encoded, &[0, 1, 2]);
        let linear = self.transfer(b, Param::SourceTransfer).decode(b, encoded);
        let matrix = self.param(b, Param::GamutConversion);
        let linear = b.math().product(matrix, linear);
        let encoded = self.transfer(b, Param::DestinationTransfer).encode(b, linear);
        let opaque = b.value(1f32);
        b.math().vector(&[encoded, opaque])
    }

    fn transfer(&self, b: &mut Builder<'_>, param: Param) -> Transfer {
        let fields = self.param(b, param);
        let [scale, knee, gamma, slope] = [0, 1, 2, 3].map(|it| b.math().member(fields, it));
        Transfer { scale, knee, gamma, slope }
    }
}

/// A transfer function: `slope * x` below `knee`, and `scale * x^(1 / gamma) - (scale - 1)` from there on.
struct Transfer {
    scale: Value,
    knee: Value,
    gamma: Value,
    slope: Value,
}

impl Transfer {
    fn encode(&self, b: &mut Builder<'_>, linear: Value) -> Value {
        let straight = b.math().mul(linear, self.slope);
        let (power, offset) = (b.fdiv(1f32, self.gamma), b.fsub(self.scale, 1f32));
        let curved = b.math().pow(linear, power);
        let curved = b.math().mul(curved, self.scale);
        let curved = b.math().sub(curved, offset);
        let is_dark = b.math().compare(Comparison::Less, Sign::Signed, linear, self.knee);
        b.math().select(is_dark, straight, curved)
    }

    fn decode(&self, b: &mut Builder<'_>, encoded: Value) -> Value {
        let straight = b.math().fdiv(encoded, self.slope);
        let (knee, offset) = (b.fmul(self.slope, self.knee), b.fsub(self.scale, 1f32));
        let curved = b.math().add(encoded, offset);
        let curved = b.math().fdiv(curved, self.scale);
        let curved = b.math().pow(curved, self.gamma);
        let is_dark = b.math().compare(Comparison::Less, Sign::Signed, encoded, knee);
        b.math().select(is_dark, straight, curved)
    }
}

impl<'a> Lowering<'a, '_> {
    fn frame(&mut self, global: Global) -> Result<Frame<'a>> {
        let bound = self.input.resources.globals[global.index()];
        let parts = bound.and_then(|it| Some((it.resource, it.planes?)));
        let ty = self.input.module.special_types.external_texture_params;
        let ((params, planes), ty) =
            parts.zip(ty).ok_or_else(|| Error::invalid("an external texture has no parameters"))?;
        Ok(Frame {
            planes: planes.map(|plane| plane.handle(&mut self.b)),
            params: Place::new(params.handle(&mut self.b), self.input.types.layout(ty)?),
        })
    }

    /// Evaluates `expr`, which samples, loads from or measures an external texture.
    pub(super) fn read_external(&mut self, expr: Expr, global: Global) -> Result<Value> {
        let frame = self.frame(global)?;
        Ok(match self.function.expressions[expr] {
            Expression::ImageQuery { query: ImageQuery::Size { .. }, .. } => {
                frame.size(&mut self.b)
            }
            Expression::ImageLoad { coordinate, .. } => {
                let coordinates = self.word(coordinate)?;
                frame.load(&mut self.b, coordinates)
            }
            Expression::ImageSample { sampler, coordinate, clamp_to_edge: true, .. } => {
                let (sampler, coordinates) = (self.handle(sampler)?, self.value(coordinate)?);
                frame.sample(&mut self.b, sampler, coordinates)
            }
            _ => return Err(Error::invalid("an external texture is used as an ordinary one")),
        })
    }
}
