//! The accesses that several kinds of resource share. Each picks its op from the kind and the shader model.

mod constants;
mod raw;
mod sampling;
mod texels;

use dxil_core::{ResourceKind as K, ShaderModel};
use dxil_ir::{Builder, IntoValue, Type, Value};
use dxil_ops::{AtomicOpKind, BuilderExt, Op, OpCall};

pub use sampling::{Feedback, Gather, Sample};
pub use texels::Fetch;

use crate::handle::{ensure, require_model};
use crate::values::{members, padded, scalars};
use crate::words::{number, undef};
use crate::{Operands, ResourceHandle, Values};

/// Where the `Dimensions` struct has the number of levels or of samples.
const LEVELS_FIELD: u32 = 3;

impl ResourceHandle {
    /// Reads `count` scalars of type `ty` that follow each other in a raw, structured or constant buffer or
    /// a `tbuffer`. For a texture or a typed buffer, see [`fetch`](Self::fetch).
    ///
    /// An `i1` takes four bytes, as does a 16-bit type at minimum precision. From shader model 6.9, `ty` may
    /// be a vector in a raw or structured buffer.
    #[track_caller]
    pub fn load(
        &self,
        b: &mut Builder<'_>,
        address: impl Operands,
        ty: Type,
        count: u32,
    ) -> Values {
        let address = scalars(b, address);
        let values = match self.info.kind {
            K::CBUFFER | K::TBUFFER => self.load_constants(b, &address, ty, count),
            _ => self.load_raw(b, &address, ty, count),
        };
        values.unwrap_or_else(|| Values::undefined(b.context(), ty, count))
    }

    /// Writes to a UAV: any number of scalars of one type to a raw or structured buffer, laid out as for
    /// [`load`](Self::load), or a whole element to a texture or a typed buffer.
    ///
    /// Of a multisample texture it writes sample 0. From shader model 6.9, a vector goes whole into a raw or
    /// structured buffer.
    #[track_caller]
    pub fn store(&self, b: &mut Builder<'_>, address: impl Operands, values: impl Operands) {
        let address = scalars(b, address);
        let keeps_vectors = self.model >= ShaderModel::V6_9 && !self.info.is_typed();
        let values = if keeps_vectors { values.into_list(b.context()) } else { scalars(b, values) };
        if self.info.is_typed() {
            self.store_texel(b, &address, None, &values);
        } else {
            self.store_raw(b, &address, &values);
        }
    }

    /// Combines `value`, an `i32` or an `i64`, into a UAV atomically, and gives what was there.
    #[track_caller]
    pub fn atomic(
        &self,
        b: &mut Builder<'_>,
        op: AtomicOpKind,
        address: impl Operands,
        value: impl IntoValue,
    ) -> Value {
        let (address, value) = (scalars(b, address), value.into_value(b.context()));
        let [x, y, z] = self.atomic_address(b, &address, value).unwrap_or([undef(b.context()); 3]);
        b.dx().atomic_bin_op(self.value, op, x, y, z, value)
    }

    /// Writes `replacement` to a UAV atomically if `expected` is there, and gives what was there.
    #[track_caller]
    pub fn compare_exchange(
        &self,
        b: &mut Builder<'_>,
        address: impl Operands,
        expected: impl IntoValue,
        replacement: impl IntoValue,
    ) -> Value {
        let (address, expected) = (scalars(b, address), expected.into_value(b.context()));
        let [x, y, z] =
            self.atomic_address(b, &address, expected).unwrap_or([undef(b.context()); 3]);
        b.dx().atomic_compare_exchange(self.value, x, y, z, expected, replacement)
    }

    #[track_caller]
    fn atomic_address(
        &self,
        b: &mut Builder<'_>,
        address: &[Value],
        value: Value,
    ) -> Option<[Value; 3]> {
        let (cx, info) = (b.context(), &self.info);
        self.require(
            b,
            info.is_uav() && !info.is_feedback() && !info.is_multisample(),
            "do atomics",
        )?;
        let is_scalar = info.element.is_none_or(|element| element.count() == 1);
        self.require(b, is_scalar, "do atomics on an element of several components")?;
        self.require_address(b, address)?;
        if b.type_of(value) == cx.i64() {
            require_model(b, self.model, ShaderModel::V6_6, "a 64-bit atomic")?;
        }
        Some(padded(address, undef(cx)))
    }

    /// Adds one to the counter of a writable structured buffer, and gives the count from before.
    #[track_caller]
    pub fn increment_counter(&self, b: &mut Builder<'_>) -> Value {
        self.update_counter(b, 1)
    }

    /// Takes one from the counter of a writable structured buffer, and gives the new count.
    #[track_caller]
    pub fn decrement_counter(&self, b: &mut Builder<'_>) -> Value {
        self.update_counter(b, -1)
    }

    #[track_caller]
    fn update_counter(&self, b: &mut Builder<'_>, step: i8) -> Value {
        self.require(b, self.info.is_uav() && self.info.is_struct(), "have a counter");
        let cx = b.context();
        // As in DXC, only the annotation through which the counter is used has to mention it.
        let annotation =
            b.body().definition(self.value).and_then(|inst| OpCall::of(cx, b.module(), inst));
        let handle = match annotation.map(|call| (call.op(), call.operands())) {
            Some((Op::ANNOTATE_HANDLE, &[bare, _])) if !self.info.counter => {
                b.dx().annotate_handle(bare, self.info.with_counter().to_constant(cx))
            }
            _ => self.value,
        };
        b.dx().buffer_update_counter(handle, step)
    }

    /// The size: bytes for a raw buffer, elements for any other, and for a texture the texels of level 0
    /// along each axis, followed by the layers of an array.
    #[track_caller]
    pub fn size(&self, b: &mut Builder<'_>) -> Values {
        let dimensions = self.dimensions(b);
        Values::new(members(b, dimensions, self.geometry().sizes() as u32), None)
    }

    /// The [`size`](Self::size) of one level of a texture.
    #[track_caller]
    pub fn level_size(&self, b: &mut Builder<'_>, level: impl IntoValue) -> Values {
        self.require(b, self.has_levels(), "have levels");
        let dimensions = b.dx().get_dimensions(self.value, level);
        Values::new(members(b, dimensions, self.geometry().sizes() as u32), None)
    }

    /// How many levels a texture has.
    #[track_caller]
    pub fn level_count(&self, b: &mut Builder<'_>) -> Value {
        self.require(b, self.has_levels(), "have levels");
        let dimensions = self.dimensions(b);
        b.extract_value(dimensions, LEVELS_FIELD)
    }

    /// How many samples a multisample texture has in each texel.
    #[track_caller]
    pub fn sample_count(&self, b: &mut Builder<'_>) -> Value {
        self.require(b, self.info.is_multisample(), "have samples");
        let dimensions = self.dimensions(b);
        b.extract_value(dimensions, LEVELS_FIELD)
    }

    /// Where in a texel a multisample texture keeps a sample: x and y from its centre.
    #[track_caller]
    pub fn sample_position(&self, b: &mut Builder<'_>, sample: impl IntoValue) -> Values {
        self.require(b, self.info.is_multisample(), "have samples");
        let position = b.dx().texture_2dms_get_sample_position(self.value, sample);
        Values::new(members(b, position, 2), None)
    }

    #[track_caller]
    fn dimensions(&self, b: &mut Builder<'_>) -> Value {
        let (cx, geometry) = (b.context(), self.geometry());
        self.require(b, geometry.axes > 0 && !self.info.is_feedback(), "tell its size");
        let level = if geometry.is_texture && !self.info.is_multisample() {
            number(cx, 0)
        } else {
            undef(cx)
        };
        b.dx().get_dimensions(self.value, level)
    }

    fn has_levels(&self) -> bool {
        self.geometry().is_texture && !self.info.is_uav() && !self.info.is_multisample()
    }
}

/// Fails the builder for a type that no buffer holds.
#[track_caller]
fn scalar_bits(b: &mut Builder<'_>, ty: Type) -> Option<u32> {
    let (bits, name) = (crate::words::bits(b.context(), ty), ty.display(b.context()));
    let message =
        format_args!("a buffer holds `i1` and numbers of 16, 32 or 64 bits, not `{name}`");
    ensure(b, bits.is_some(), message).and(bits)
}

/// Fails the builder unless every value is a `ty`.
#[track_caller]
fn require_type(b: &mut Builder<'_>, values: &[Value], ty: Type) -> Option<()> {
    let cx = b.context();
    for (position, &value) in values.iter().enumerate() {
        let (expected, found) = (ty.display(cx), b.type_of(value).display(cx));
        let message =
            format_args!("value {position} of the store must be `{expected}`, not `{found}`");
        ensure(b, b.type_of(value) == ty, message)?;
    }
    Some(())
}
