//! Reads and writes of whole elements of textures and typed buffers, at integer coordinates.

use dxil_core::ShaderModel;
use dxil_ir::{Builder, Context, IntoValue, Type, Value};
use dxil_ops::BuilderExt;

use super::require_type;
use crate::handle::require_model;
use crate::symbol::component_type;
use crate::values::{List, members, padded, scalars};
use crate::words::{Encoding, number, undef};
use crate::{Operands, ResourceHandle, Values};

/// A typed store always writes four words.
const ALL_WORDS: u8 = 0b1111;

/// A read of one element, from [`ResourceHandle::fetch`]. Nothing is emitted until [`emit`](Self::emit).
#[derive(Debug)]
#[must_use = "call `emit`"]
pub struct Fetch<'b, 'a> {
    b: &'b mut Builder<'a>,
    handle: ResourceHandle,
    address: List,
    level_or_sample: Option<Value>,
    offset: Option<List>,
}

impl Fetch<'_, '_> {
    /// Reads this level of a read-only texture, not level 0.
    #[track_caller]
    pub fn level(self, level: impl IntoValue) -> Self {
        self.handle.require(self.b, self.handle.has_levels(), "have levels");
        Self { level_or_sample: Some(level.into_value(self.b.context())), ..self }
    }

    /// Reads this sample of a multisample texture, not sample 0.
    #[track_caller]
    pub fn sample(self, sample: impl IntoValue) -> Self {
        self.handle.require(self.b, self.handle.info.is_multisample(), "have samples");
        Self { level_or_sample: Some(sample.into_value(self.b.context())), ..self }
    }

    /// Moves the read by up to 8 texels along each axis of a read-only texture.
    pub fn offset(self, offset: impl Operands) -> Self {
        Self { offset: Some(scalars(self.b, offset)), ..self }
    }

    /// Emits the read, and gives the element's components.
    #[track_caller]
    pub fn emit(mut self) -> Values {
        let cx = self.b.context();
        let (ty, count) = self.handle.components(cx);
        self.try_emit(ty, count).unwrap_or_else(|| Values::undefined(cx, ty, count))
    }

    #[track_caller]
    fn try_emit(&mut self, ty: Type, count: u32) -> Option<Values> {
        let (b, handle) = (&mut *self.b, &self.handle);
        let cx = b.context();
        let encoding = handle.texel_encoding(b, &self.address)?;
        let [x, y, z] = padded(&self.address, undef(cx));
        let mut offsets = [undef(cx); 3];
        if let Some(offset) = &self.offset {
            handle.require(b, !handle.info.is_uav(), "be read with an offset")?;
            offsets = handle.offsets(b, offset)?;
        }
        let ([dx, dy, dz], word_type) = (offsets, encoding.word_type(cx, ty));
        let loaded = if handle.geometry().is_texture {
            let is_chosen = handle.has_levels() || handle.info.is_multisample();
            let level =
                self.level_or_sample.unwrap_or(if is_chosen { number(cx, 0) } else { undef(cx) });
            b.dx().texture_load(word_type, handle.value, level, x, y, z, dx, dy, dz)
        } else {
            b.dx().buffer_load(word_type, handle.value, x, y)
        };
        let words = members(b, loaded, count * encoding.words_per_scalar());
        Some(Values::new(encoding.unpack(b, ty, &words), Some(loaded)))
    }
}

impl ResourceHandle {
    /// Starts a read of one element of a texture or a typed buffer: `image.fetch(&mut b, (x, y)).emit()`.
    pub fn fetch<'b, 'a>(&self, b: &'b mut Builder<'a>, address: impl Operands) -> Fetch<'b, 'a> {
        let address = scalars(b, address);
        Fetch { b, handle: *self, address, level_or_sample: None, offset: None }
    }

    /// Writes one sample of a multisample UAV (shader model 6.7).
    #[track_caller]
    pub fn store_sample(
        &self,
        b: &mut Builder<'_>,
        address: impl Operands,
        sample: impl IntoValue,
        values: impl Operands,
    ) {
        let cx = b.context();
        self.require(b, self.info.is_multisample(), "have samples");
        let (address, values) = (scalars(b, address), scalars(b, values));
        self.store_texel(b, &address, Some(sample.into_value(cx)), &values);
    }

    #[track_caller]
    pub(super) fn store_texel(
        &self,
        b: &mut Builder<'_>,
        address: &[Value],
        sample: Option<Value>,
        values: &[Value],
    ) -> Option<()> {
        let cx = b.context();
        self.require(b, self.info.is_uav(), "be written")?;
        let encoding = self.texel_encoding(b, address)?;
        let (ty, count) = self.components(cx);
        self.require_count(b, values, count as usize, "component")?;
        require_type(b, values, ty)?;
        let words = encoding.pack(b, ty, values);
        // The validator allows no `undef` here, so the first component fills the rest.
        let filler = |index: usize| words[index % encoding.words_per_scalar() as usize];
        let [v0, v1, v2, v3] =
            std::array::from_fn(|index| words.get(index).copied().unwrap_or_else(|| filler(index)));
        let [x, y, z] = padded(address, undef(cx));
        if self.info.is_multisample() {
            require_model(b, self.model, ShaderModel::V6_7, "writing a multisample texture")?;
            let sample = sample.unwrap_or_else(|| number(cx, 0));
            b.dx().texture_store_sample(self.value, x, y, z, v0, v1, v2, v3, ALL_WORDS, sample);
        } else if self.geometry().is_texture {
            b.dx().texture_store(self.value, x, y, z, v0, v1, v2, v3, ALL_WORDS);
        } else {
            b.dx().buffer_store(self.value, x, y, v0, v1, v2, v3, ALL_WORDS);
        }
        Some(())
    }

    /// The type and the number of an element's components. A resource with none, whose access fails, gets four.
    pub(super) fn components(&self, cx: &Context) -> (Type, u32) {
        let of = |element: crate::TypedElement| {
            (component_type(cx, element.component()), element.count().into())
        };
        self.info.element.map_or((cx.f32(), 4), of)
    }

    /// Checks an access at integer coordinates, and returns the encoding of its components.
    #[track_caller]
    fn texel_encoding(&self, b: &mut Builder<'_>, address: &[Value]) -> Option<Encoding> {
        let cx = b.context();
        self.require(
            b,
            self.info.is_typed() && !self.geometry().is_cube,
            "be addressed by texels",
        )?;
        self.require_address(b, address)?;
        let (ty, count) = self.components(cx);
        let encoding = Encoding::of(cx, ty, false);
        let fits = (1..=4).contains(&(count * encoding.words_per_scalar()));
        self.require(b, fits, "have an element of no components, or of more than four words")?;
        Some(encoding)
    }

    /// An op's three offset operands.
    #[track_caller]
    pub(super) fn offsets(&self, b: &mut Builder<'_>, offset: &[Value]) -> Option<[Value; 3]> {
        self.require_count(b, offset, self.geometry().offsets(), "offset")?;
        Some(padded(offset, undef(b.context())))
    }
}
