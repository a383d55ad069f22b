//! The types that system values have.

use std::ops::RangeInclusive;

use dxil_core::{ComponentType as C, SemanticKind as K};

use super::COLUMNS;

/// A set of component types.
#[derive(Clone, Copy)]
pub(super) struct Family {
    pub(super) name: &'static str,
    types: &'static [C],
}

impl Family {
    pub(super) const FLOAT: Self = Self {
        name: "a float type",
        types: &[C::F16, C::SNORM_F16, C::UNORM_F16, C::F32, C::SNORM_F32, C::UNORM_F32],
    };
    const F32: Self = Self { name: "F32", types: &[C::F32] };
    const UNSIGNED: Self = Self { name: "U16 or U32", types: &[C::U16, C::U32] };
    const U32: Self = Self { name: "U32", types: &[C::U32] };
    const WORD: Self = Self { name: "I32 or U32", types: &[C::I32, C::U32] };
    const BOOL: Self = Self { name: "I1", types: &[C::I1] };
    const FLAG: Self = Self { name: "I1 or U32", types: &[C::I1, C::U32] };

    pub(super) fn holds(self, component: C) -> bool {
        self.types.contains(&component)
    }
}

/// The types and the counts of columns that a system value may have, or `None` for any.
pub(super) fn system_shape(kind: K) -> Option<(Family, RangeInclusive<u8>)> {
    Some(match kind {
        K::POSITION => (Family::FLOAT, COLUMNS..=COLUMNS),
        K::CLIP_DISTANCE | K::CULL_DISTANCE => (Family::FLOAT, 1..=COLUMNS),
        K::BARYCENTRICS => (Family::FLOAT, 3..=3),
        K::DEPTH
        | K::DEPTH_LESS_EQUAL
        | K::DEPTH_GREATER_EQUAL
        | K::TESS_FACTOR
        | K::INSIDE_TESS_FACTOR => (Family::FLOAT, 1..=1),
        K::DOMAIN_LOCATION => (Family::F32, 1..=3),
        K::DISPATCH_THREAD_ID | K::GROUP_ID | K::GROUP_THREAD_ID => (Family::U32, 1..=3),
        K::IS_FRONT_FACE => (Family::FLAG, 1..=1),
        K::CULL_PRIMITIVE => (Family::BOOL, 1..=1),
        K::VERTEX_ID
        | K::INSTANCE_ID
        | K::RENDER_TARGET_ARRAY_INDEX
        | K::VIEWPORT_ARRAY_INDEX
        | K::STENCIL_REF
        | K::SHADING_RATE => (Family::UNSIGNED, 1..=1),
        K::START_VERTEX_LOCATION => (Family::WORD, 1..=1),
        K::ARBITRARY | K::TARGET => return None,
        _ => (Family::U32, 1..=1),
    })
}

/// Whether an element may have more than one row.
pub(super) fn may_be_array(kind: K) -> bool {
    matches!(
        kind,
        K::ARBITRARY | K::CLIP_DISTANCE | K::CULL_DISTANCE | K::TESS_FACTOR | K::INSIDE_TESS_FACTOR
    )
}
