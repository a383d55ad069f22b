//! The ray tracing stages, and the qualifiers of their payloads.

use dxil_core::ShaderKind;
use dxil_ir::{Metadata, Type};

/// The properties of one of the six ray tracing stages.
///
/// A payload or attributes type is a named struct. The entry point's function takes a pointer to each.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct RayTracing {
    /// The size of a hit or miss shader's payload, or of a callable shader's parameter. Emitting raises it
    /// to that of the function's first parameter.
    pub payload_bytes: u32,
    /// The size of a hit shader's attributes. Emitting raises it to that of the second parameter.
    pub attribute_bytes: u32,
    kind: ShaderKind,
    /// What the function will point to, until `add_entry` makes it.
    pub(crate) params: Vec<Type>,
}

impl RayTracing {
    pub(crate) fn new(kind: ShaderKind, params: &[Type]) -> Self {
        Self { payload_bytes: 0, attribute_bytes: 0, kind, params: params.to_vec() }
    }

    /// A ray generation shader.
    pub fn generation() -> Self {
        Self::new(ShaderKind::RAY_GENERATION, &[])
    }

    /// An intersection shader.
    pub fn intersection() -> Self {
        Self::new(ShaderKind::INTERSECTION, &[])
    }

    /// An any-hit shader.
    pub fn any_hit(payload: Type, attributes: Type) -> Self {
        Self::new(ShaderKind::ANY_HIT, &[payload, attributes])
    }

    /// A closest-hit shader.
    pub fn closest_hit(payload: Type, attributes: Type) -> Self {
        Self::new(ShaderKind::CLOSEST_HIT, &[payload, attributes])
    }

    /// A miss shader.
    pub fn miss(payload: Type) -> Self {
        Self::new(ShaderKind::MISS, &[payload])
    }

    /// A callable shader.
    pub fn callable(parameter: Type) -> Self {
        Self::new(ShaderKind::CALLABLE, &[parameter])
    }

    /// Which of the six it is.
    pub fn kind(&self) -> ShaderKind {
        self.kind
    }

    /// Whether the stage takes hit attributes.
    pub fn has_attributes(&self) -> bool {
        matches!(self.kind, ShaderKind::ANY_HIT | ShaderKind::CLOSEST_HIT)
    }

    /// Whether the stage takes a payload, or a callable shader's parameter.
    pub fn has_payload(&self) -> bool {
        self.has_attributes() || matches!(self.kind, ShaderKind::MISS | ShaderKind::CALLABLE)
    }
}

bitflags::bitflags! {
    /// Who reads and who writes a field of a ray payload.
    #[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
    pub struct PayloadAccess: u32 {
        /// `read(caller)`.
        const CALLER_READ = 1 << 0;
        /// `write(caller)`.
        const CALLER_WRITE = 1 << 1;
        /// `read(closesthit)`.
        const CLOSEST_HIT_READ = 1 << 4;
        /// `write(closesthit)`.
        const CLOSEST_HIT_WRITE = 1 << 5;
        /// `read(miss)`.
        const MISS_READ = 1 << 8;
        /// `write(miss)`.
        const MISS_WRITE = 1 << 9;
        /// `read(anyhit)`.
        const ANY_HIT_READ = 1 << 12;
        /// `write(anyhit)`.
        const ANY_HIT_WRITE = 1 << 13;
    }
}

/// The access qualifiers of one payload type.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct PayloadQualifiers {
    /// The struct.
    pub ty: Type,
    /// The access to each of its fields.
    pub fields: Vec<PayloadAccess>,
    /// The tags that this release does not know, after the position of their field, in its order.
    pub(crate) other_properties: Vec<(usize, u32, Metadata)>,
}

impl PayloadQualifiers {
    /// Qualifies each field of the struct `ty`.
    pub fn new(ty: Type, fields: impl IntoIterator<Item = PayloadAccess>) -> Self {
        Self { ty, fields: fields.into_iter().collect(), other_properties: Vec::new() }
    }

    /// Whether its metadata has a tag or a bit that this release does not know.
    pub fn has_unknown_properties(&self) -> bool {
        let unknown = |access: &PayloadAccess| !PayloadAccess::all().contains(*access);
        !self.other_properties.is_empty() || self.fields.iter().any(unknown)
    }
}
