//! Accesses that go through a sampler: samples, gathers, levels of detail and sampler feedback.

use dxil_core::{ResourceKind, SamplerKind, ShaderModel};
use dxil_ir::{Builder, IntoValue, Type, Value};
use dxil_ops::{BuilderExt, Op};
use smallvec::SmallVec;

use crate::handle::{ensure, require_model};
use crate::values::{List, members, padded, scalars};
use crate::words::number;
use crate::{Operands, ResourceHandle, Values};

/// How the level to read is chosen.
#[derive(Clone, Debug, Default)]
enum Level {
    #[default]
    Implicit,
    Bias(Value),
    Exact(Value),
    Gradient(List, List),
}

/// What samples, gathers and feedback have in common.
#[derive(Debug)]
struct Request<'b, 'a> {
    b: &'b mut Builder<'a>,
    texture: ResourceHandle,
    sampler: ResourceHandle,
    coordinates: List,
    offset: Option<List>,
    reference: Option<Value>,
    level: Level,
    clamp: Option<Value>,
}

/// An op's operands, which all of these ops take in the same order.
type Arguments = SmallVec<[Value; 20]>;

impl<'b, 'a> Request<'b, 'a> {
    fn new(
        b: &'b mut Builder<'a>,
        texture: &ResourceHandle,
        sampler: ResourceHandle,
        coordinates: impl Operands,
    ) -> Self {
        let coordinates = scalars(b, coordinates);
        Self {
            b,
            texture: *texture,
            sampler,
            coordinates,
            offset: None,
            reference: None,
            level: Level::Implicit,
            clamp: None,
        }
    }

    fn undef(&self) -> Value {
        self.b.context().undef(self.b.context().f32()).into()
    }

    /// The texture, the sampler and the coordinates.
    #[track_caller]
    fn start(&mut self) -> Option<Arguments> {
        self.texture.require(self.b, self.texture.has_levels(), "be sampled")?;
        self.texture.require_address(self.b, &self.coordinates)?;
        self.sampler.require(self.b, self.sampler.info.is_sampler(), "be a sampler")?;
        let compares = self.sampler.info.sampler == SamplerKind::COMPARISON;
        let message = match compares {
            true => "a comparison sampler needs a reference to compare with",
            false => "only a comparison sampler can compare with a reference",
        };
        ensure(self.b, compares == self.reference.is_some(), message)?;
        let mut arguments = Arguments::from_slice(&[self.texture.value, self.sampler.value]);
        arguments.extend(padded::<4>(&self.coordinates, self.undef()));
        Some(arguments)
    }

    #[track_caller]
    fn offsets(&mut self) -> Option<[Value; 3]> {
        let zeros = [number(self.b.context(), 0); 3];
        self.texture.offsets(
            self.b,
            self.offset.as_deref().unwrap_or(&zeros[..self.texture.geometry().offsets()]),
        )
    }

    /// The operands that choose the level, and the clamp where the op has one.
    #[track_caller]
    fn push_level(&mut self, arguments: &mut Arguments) -> Option<()> {
        match &self.level {
            Level::Implicit => {}
            Level::Bias(bias) => arguments.push(*bias),
            Level::Exact(level) => {
                ensure(self.b, self.clamp.is_none(), "a read of one level has no clamp")?;
                arguments.push(*level);
                return Some(());
            }
            Level::Gradient(x, y) => {
                let axes = self.texture.geometry().axes;
                for gradient in [x, y] {
                    self.texture.require_count(self.b, gradient, axes, "gradient component")?;
                    arguments.extend(padded::<3>(gradient, self.undef()));
                }
            }
        }
        arguments.push(self.clamp.unwrap_or_else(|| self.undef()));
        Some(())
    }

    #[track_caller]
    fn call(&mut self, op: Op, overload: &[Type], arguments: &[Value]) -> Option<Value> {
        if let Some(info) = op.info() {
            require_model(self.b, self.texture.model, info.shader_model(), format_args!("`{op}`"))?;
        }
        Some(self.b.dx().call(op, overload, arguments))
    }
}

/// Setters that several kinds of request have.
macro_rules! setters {
    (levels) => {
        /// Adds `bias` to the level that derivatives select.
        pub fn bias(mut self, bias: impl IntoValue) -> Self {
            self.request.level = Level::Bias(bias.into_value(self.request.b.context()));
            self
        }

        /// Uses this level, a `float`, and takes no derivatives.
        pub fn level(mut self, level: impl IntoValue) -> Self {
            self.request.level = Level::Exact(level.into_value(self.request.b.context()));
            self
        }

        /// Selects the level from the coordinates' change per pixel along x and y, and takes no derivatives.
        pub fn gradient(mut self, x: impl Operands, y: impl Operands) -> Self {
            let b = &mut *self.request.b;
            self.request.level = Level::Gradient(scalars(b, x), scalars(b, y));
            self
        }

        /// Uses no level that is finer than this one, a `float`.
        pub fn clamp(mut self, level: impl IntoValue) -> Self {
            self.request.clamp = Some(level.into_value(self.request.b.context()));
            self
        }
    };
    (texels) => {
        /// Moves the read by some texels along each axis. A cube has no offsets.
        pub fn offset(mut self, offset: impl Operands) -> Self {
            self.request.offset = Some(scalars(self.request.b, offset));
            self
        }

        /// Compares texels with `reference`, a `float`, by way of a comparison sampler.
        pub fn compare(mut self, reference: impl IntoValue) -> Self {
            self.request.reference = Some(reference.into_value(self.request.b.context()));
            self
        }
    };
}

/// A filtered read, from [`ResourceHandle::sample`]. Nothing is emitted until [`emit`](Self::emit).
///
/// A comparison needs shader model 6.7 for a level other than the constant 0, and 6.8 for a bias or gradients.
#[derive(Debug)]
#[must_use = "call `emit`"]
pub struct Sample<'b, 'a> {
    request: Request<'b, 'a>,
}

impl Sample<'_, '_> {
    setters!(levels);
    setters!(texels);

    /// Emits the read, and gives the element's components, or the one result of a comparison.
    #[track_caller]
    pub fn emit(mut self) -> Values {
        let cx = self.request.b.context();
        let (ty, count) = self.request.texture.components(cx);
        let (ty, count) =
            if self.request.reference.is_some() { (cx.f32(), 1) } else { (ty, count) };
        self.try_emit(ty, count).unwrap_or_else(|| Values::undefined(cx, ty, count))
    }

    #[track_caller]
    fn try_emit(&mut self, ty: Type, count: u32) -> Option<Values> {
        let request = &mut self.request;
        let (cx, texture) = (request.b.context(), request.texture);
        let mut arguments = request.start()?;
        if request.reference.is_some() {
            let is_float = cx.float_bits(texture.components(cx).0).is_some();
            let has_depths = texture.info.kind != ResourceKind::TEXTURE_3D && is_float;
            texture.require(request.b, has_depths, "be sampled with a comparison")?;
        } else if cx.int_bits(ty).is_some() {
            require_model(request.b, texture.model, ShaderModel::V6_7, "sampling integers")?;
        }
        arguments.extend(request.offsets()?);
        arguments.extend(request.reference);
        request.push_level(&mut arguments)?;
        let op = match (&request.level, request.reference.is_some()) {
            (Level::Implicit, false) => Op::SAMPLE,
            (Level::Bias(_), false) => Op::SAMPLE_BIAS,
            (Level::Exact(_), false) => Op::SAMPLE_LEVEL,
            (Level::Gradient(..), false) => Op::SAMPLE_GRAD,
            (Level::Implicit, true) => Op::SAMPLE_CMP,
            (Level::Bias(_), true) => Op::SAMPLE_CMP_BIAS,
            (Level::Exact(level), true) if cx.as_float(*level) == Some(0.0) => {
                arguments.pop();
                Op::SAMPLE_CMP_LEVEL_ZERO
            }
            (Level::Exact(_), true) => Op::SAMPLE_CMP_LEVEL,
            (Level::Gradient(..), true) => Op::SAMPLE_CMP_GRAD,
        };
        let sampled = request.call(op, &[ty], &arguments)?;
        Some(Values::new(members(request.b, sampled, count), Some(sampled)))
    }
}

/// A read of the four texels that bilinear filtering would blend, from [`ResourceHandle::gather`]. Nothing is
/// emitted until [`emit`](Self::emit).
#[derive(Debug)]
#[must_use = "call `emit`"]
pub struct Gather<'b, 'a> {
    request: Request<'b, 'a>,
    channel: u32,
    raw: Option<Type>,
}

impl Gather<'_, '_> {
    setters!(texels);

    /// Reads this channel of each texel, from 0 for red, which is the default, to 3 for alpha.
    pub fn channel(self, channel: u32) -> Self {
        Self { channel, ..self }
    }

    /// Reads the bits of each whole texel, as an `i16`, an `i32` or an `i64` (shader model 6.7).
    pub fn raw(self, ty: Type) -> Self {
        Self { raw: Some(ty), ..self }
    }

    /// Emits the read, and gives a value for each of the four texels.
    #[track_caller]
    pub fn emit(mut self) -> Values {
        let cx = self.request.b.context();
        let ty = self.raw.unwrap_or(self.request.texture.components(cx).0);
        self.try_emit(ty).unwrap_or_else(|| Values::undefined(cx, ty, 4))
    }

    #[track_caller]
    fn try_emit(&mut self, ty: Type) -> Option<Values> {
        let request = &mut self.request;
        let (cx, texture) = (request.b.context(), request.texture);
        let mut arguments = request.start()?;
        let is_2d = texture.geometry().is_cube || texture.geometry().axes == 2;
        texture.require(request.b, is_2d, "be gathered")?;
        texture.require(request.b, self.channel < 4, "have a channel above 3")?;
        arguments.extend_from_slice(&request.offsets()?[..2]);
        let op = match (self.raw, request.reference) {
            (Some(_), reference) => {
                let message = "a raw gather has no channel and no comparison";
                ensure(request.b, self.channel == 0 && reference.is_none(), message)?;
                Op::TEXTURE_GATHER_RAW
            }
            (None, reference) => {
                arguments.extend([number(cx, self.channel)].into_iter().chain(reference));
                if reference.is_some() { Op::TEXTURE_GATHER_CMP } else { Op::TEXTURE_GATHER }
            }
        };
        let gathered = request.call(op, &[ty], &arguments)?;
        Some(Values::new(members(request.b, gathered, 4), Some(gathered)))
    }
}

/// A sampler feedback write, from [`ResourceHandle::write_feedback`]. Nothing is emitted until
/// [`emit`](Self::emit).
#[derive(Debug)]
#[must_use = "call `emit`"]
pub struct Feedback<'b, 'a> {
    request: Request<'b, 'a>,
    map: ResourceHandle,
}

impl Feedback<'_, '_> {
    setters!(levels);

    /// Emits the write.
    #[track_caller]
    pub fn emit(mut self) {
        self.try_emit();
    }

    #[track_caller]
    fn try_emit(&mut self) -> Option<Value> {
        let request = &mut self.request;
        self.map.require(request.b, self.map.info.is_feedback(), "take sampler feedback")?;
        let is_alike = self.map.geometry() == request.texture.geometry();
        self.map.require(request.b, is_alike, "take feedback for a texture of another shape")?;
        let mut arguments = request.start()?;
        arguments.insert(0, self.map.value);
        request.push_level(&mut arguments)?;
        let op = match request.level {
            Level::Implicit => Op::WRITE_SAMPLER_FEEDBACK,
            Level::Bias(_) => Op::WRITE_SAMPLER_FEEDBACK_BIAS,
            Level::Exact(_) => Op::WRITE_SAMPLER_FEEDBACK_LEVEL,
            Level::Gradient(..) => Op::WRITE_SAMPLER_FEEDBACK_GRAD,
        };
        request.call(op, &[], &arguments)
    }
}

impl ResourceHandle {
    /// Starts a filtered read of a texture: `albedo.sample(&mut b, linear, (u, v)).level(0.0f32).emit()`.
    pub fn sample<'b, 'a>(
        &self,
        b: &'b mut Builder<'a>,
        sampler: Self,
        coordinates: impl Operands,
    ) -> Sample<'b, 'a> {
        Sample { request: Request::new(b, self, sampler, coordinates) }
    }

    /// Starts a gather from a 2D texture, a cube or an array of either.
    pub fn gather<'b, 'a>(
        &self,
        b: &'b mut Builder<'a>,
        sampler: Self,
        coordinates: impl Operands,
    ) -> Gather<'b, 'a> {
        Gather { request: Request::new(b, self, sampler, coordinates), channel: 0, raw: None }
    }

    /// Starts a write, to this feedback texture, of what a sample of `texture` would read (shader model 6.5).
    pub fn write_feedback<'b, 'a>(
        &self,
        b: &'b mut Builder<'a>,
        texture: Self,
        sampler: Self,
        coordinates: impl Operands,
    ) -> Feedback<'b, 'a> {
        Feedback { request: Request::new(b, &texture, sampler, coordinates), map: *self }
    }

    /// The level that a sample at `coordinates`, which leave out an array's layer, would read.
    #[track_caller]
    pub fn level_of_detail(
        &self,
        b: &mut Builder<'_>,
        sampler: Self,
        coordinates: impl Operands,
    ) -> Value {
        self.calculate_lod(b, sampler, coordinates, true)
    }

    /// The [`level_of_detail`](Self::level_of_detail) before it is clamped to the levels that there are.
    #[track_caller]
    pub fn unclamped_level_of_detail(
        &self,
        b: &mut Builder<'_>,
        sampler: Self,
        coordinates: impl Operands,
    ) -> Value {
        self.calculate_lod(b, sampler, coordinates, false)
    }

    #[track_caller]
    fn calculate_lod(
        &self,
        b: &mut Builder<'_>,
        sampler: Self,
        coordinates: impl Operands,
        clamped: bool,
    ) -> Value {
        let (cx, coordinates) = (b.context(), &scalars(b, coordinates));
        self.require(b, self.has_levels(), "be sampled");
        sampler.require(b, sampler.info.is_sampler(), "be a sampler");
        self.require_count(b, coordinates, self.geometry().axes, "coordinate");
        let [x, y, z] = padded(coordinates, cx.undef(cx.f32()));
        b.dx().calculate_lod(self.value, sampler.value, x, y, z, clamped)
    }
}
