//! Fixed-size records whose layout is stated once, for reading and for writing.
//!
//! A record type has a `layout` function that names each field's [`Slot`]. Run over
//! [`Fields::reading`] it fills the fields in; run over [`Fields::writing`] it stores them.

use crate::bytes::too_large;
use crate::error::Result;

/// Room for the largest record.
const CAPACITY: usize = 64;

/// A value that a record holds in 32 bits or fewer.
pub(crate) trait Word: Copy {
    fn from_word(word: u32) -> Self;
    fn to_word(self) -> u32;
}

macro_rules! impl_word {
    ($from:ident, $to:ident: $($name:ty),* $(,)?) => {$(
        impl $crate::fields::Word for $name {
            fn from_word(word: u32) -> Self {
                Self::$from(word)
            }

            fn to_word(self) -> u32 {
                self.$to()
            }
        }
    )*};
}
pub(crate) use impl_word;

impl_word!(from, into: u32);
impl_word! {
    from_raw, raw:
    dxil_core::ComponentType, dxil_core::HitGroupType, dxil_core::InputPrimitive, dxil_core::InterpolationMode,
    dxil_core::MeshOutputTopology, dxil_core::NodeLaunchType, dxil_core::PrimitiveTopology,
    dxil_core::ResourceClass, dxil_core::ResourceKind, dxil_core::SemanticKind, dxil_core::ShaderKind,
    dxil_core::SubobjectKind, dxil_core::TessellatorDomain, dxil_core::TessellatorOutputPrimitive,
}
impl_word! {
    from_bits_retain, bits:
    dxil_core::NodeIoFlags, dxil_core::RaytracingPipelineFlags, dxil_core::StateObjectFlags,
}

impl Word for bool {
    fn from_word(word: u32) -> Self {
        word != 0
    }

    fn to_word(self) -> u32 {
        self.into()
    }
}

/// Where a field is in its record.
#[derive(Clone, Copy)]
pub(crate) struct Slot {
    pub(crate) offset: usize,
    shift: u32,
    width: u32,
}

/// `width` bits, from bit `shift` of the byte at `offset`.
pub(crate) const fn bits(offset: usize, shift: u32, width: u32) -> Slot {
    Slot { offset, shift, width }
}

pub(crate) const fn byte(offset: usize) -> Slot {
    bits(offset, 0, 8)
}

pub(crate) const fn half(offset: usize) -> Slot {
    bits(offset, 0, 16)
}

pub(crate) const fn word(offset: usize) -> Slot {
    bits(offset, 0, 32)
}

/// The bytes of one record.
pub(crate) struct Fields {
    bytes: [u8; CAPACITY],
    /// What is being written, or `None` when reading.
    writing: Option<&'static str>,
    /// A value that did not fit its slot.
    overflow: Option<u32>,
}

impl Fields {
    /// Records grow at their end from version to version. Fields that `record` lacks read as zero.
    pub(crate) fn reading(record: &[u8]) -> Self {
        let mut bytes = [0; CAPACITY];
        let len = record.len().min(CAPACITY);
        bytes[..len].copy_from_slice(&record[..len]);
        Self { bytes, writing: None, overflow: None }
    }

    /// `what` names a field of the record in an error.
    pub(crate) fn writing(what: &'static str) -> Self {
        Self { bytes: [0; CAPACITY], writing: Some(what), overflow: None }
    }

    #[inline]
    pub(crate) fn field<T: Word>(&mut self, slot: Slot, value: &mut T) {
        *value = self.exchange(slot, *value);
    }

    pub(crate) fn get<T: Word>(&self, slot: Slot) -> T {
        T::from_word(self.window(slot) >> slot.shift & u32::MAX >> (32 - slot.width))
    }

    /// Stores `value` if writing, and returns what the slot holds.
    #[inline]
    pub(crate) fn exchange<T: Word>(&mut self, slot: Slot, value: T) -> T {
        if self.writing.is_none() {
            return self.get(slot);
        }
        let word = value.to_word();
        if u64::from(word) >> slot.width == 0 {
            let window = self.window(slot) | word << slot.shift;
            self.bytes[slot.offset..][..4].copy_from_slice(&window.to_le_bytes());
        } else {
            self.overflow = Some(word);
        }
        value
    }

    /// The four bytes that `slot` starts in.
    fn window(&self, slot: Slot) -> u32 {
        let bytes = self.bytes[slot.offset..].first_chunk().expect("slots are within CAPACITY");
        u32::from_le_bytes(*bytes)
    }

    /// The first `size` bytes of what was written, unless a value did not fit its slot.
    pub(crate) fn finish(&self, size: usize) -> Result<&[u8]> {
        match self.overflow.zip(self.writing) {
            Some((value, what)) => Err(too_large(value, what)),
            None => Ok(&self.bytes[..size]),
        }
    }
}
