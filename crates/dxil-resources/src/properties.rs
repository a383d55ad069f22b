//! The two words that `dx.op.annotateHandle` attaches to a handle. DXC declares them in
//! `include/dxc/DXIL/DxilResourceProperties.h`.

use dxil_core::{ComponentType, FeedbackType, ResourceClass, ResourceKind, SamplerKind};
use dxil_ir::{Constant, Context};
use dxil_ops::DxType;

use crate::words::int_fields;
use crate::{ResourceInfo, TypedElement, UavFlags};

const ALIGNMENT_SHIFT: u32 = 8;
const ALIGNMENT_MASK: u32 = 0xf;
const UAV: u32 = 1 << 12;
/// A UAV has a counter, or a sampler compares.
const COUNTER_OR_COMPARISON: u32 = 1 << 15;
const FLAGS: [(UavFlags, u32); 3] = [
    (UavFlags::RASTERIZER_ORDERED, 1 << 13),
    (UavFlags::GLOBALLY_COHERENT, 1 << 14),
    (UavFlags::REORDER_COHERENT, 1 << 16),
];

impl ResourceInfo {
    /// The two property words. They leave out the 64-bit atomics mark, and `Mono` is a default sampler.
    pub fn to_words(&self) -> [u32; 2] {
        let bit = |set: bool, bit: u32| if set { bit } else { 0 };
        let first = self.kind.raw() & 0xff
            | u32::from(self.alignment_log2) << ALIGNMENT_SHIFT
            | bit(self.is_uav(), UAV)
            | bit(self.counter || self.sampler == SamplerKind::COMPARISON, COUNTER_OR_COMPARISON)
            | FLAGS.iter().map(|&(flag, mask)| bit(self.flags.contains(flag), mask)).sum::<u32>();
        let second = if self.is_typed() {
            let component = self.stored_component.map_or(0, ComponentType::raw);
            let count = self.element.map_or(0, TypedElement::count);
            u32::from_le_bytes([component as u8, count, self.sample_count as u8, 0])
        } else if self.is_feedback() {
            self.feedback.map_or(0, FeedbackType::raw)
        } else if self.is_struct() {
            self.stride.unwrap_or(0)
        } else {
            self.size().unwrap_or(0)
        };
        [first, second]
    }

    /// The resource that two property words describe. Bits that have no meaning are ignored.
    pub fn from_words([first, second]: [u32; 2]) -> Self {
        let kind = ResourceKind::from_raw(first & 0xff);
        let marked = first & COUNTER_OR_COMPARISON != 0;
        let mut info = match kind {
            ResourceKind::CBUFFER => Self::cbuffer(second),
            ResourceKind::TBUFFER => Self::tbuffer(second),
            ResourceKind::ACCELERATION_STRUCTURE => Self::acceleration_structure(),
            ResourceKind::SAMPLER if marked => Self::sampler(SamplerKind::COMPARISON),
            ResourceKind::SAMPLER => Self::sampler(SamplerKind::DEFAULT),
            ResourceKind::STRUCTURED_BUFFER => {
                Self::structured_buffer(second, 1 << (first >> ALIGNMENT_SHIFT & ALIGNMENT_MASK))
            }
            _ => Self::bare(ResourceClass::SRV, kind),
        };
        if kind.is_typed() {
            let [component, count, samples, _] = second.to_le_bytes();
            let component = ComponentType::from_raw(component.into());
            info.element = Some(TypedElement::new(component, count));
            info.stored_component = Some(component);
            info.sample_count = samples.into();
        } else if kind.is_feedback() {
            info.feedback = Some(FeedbackType::from_raw(second));
        }
        if first & UAV != 0 && info.class == ResourceClass::SRV {
            info.class = ResourceClass::UAV;
            info.counter = marked;
            info.flags =
                FLAGS.iter().filter(|(_, mask)| first & mask != 0).map(|(flag, _)| *flag).collect();
        }
        info
    }

    /// The words as the `%dx.types.ResourceProperties` operand of `annotateHandle`.
    pub fn to_constant(&self, cx: &Context) -> Constant {
        DxType::ResourceProperties.constant(cx, &self.to_words())
    }

    /// Reads the operand of `annotateHandle`, or gives `None` if it is not a struct of two integers.
    pub fn from_constant(cx: &Context, properties: Constant) -> Option<Self> {
        int_fields(cx, properties).map(Self::from_words)
    }
}
