//! What a resource is, apart from where it is bound.

use dxil_core::{ComponentType, FeedbackType, ResourceClass, ResourceKind, SamplerKind};

/// The element of a texture or a typed buffer: `float4` is `TypedElement::new(ComponentType::F32, 4)`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct TypedElement {
    component: ComponentType,
    count: u8,
}

impl TypedElement {
    /// An element of `count` components.
    pub const fn new(component: ComponentType, count: u8) -> Self {
        Self { component, count }
    }

    /// The type of each component.
    pub const fn component(self) -> ComponentType {
        self.component
    }

    /// How many components there are.
    pub const fn count(self) -> u8 {
        self.count
    }
}

/// The kinds of resource that have an element and are not multisample.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
#[allow(missing_docs, reason = "each is named as in HLSL")]
pub enum TypedKind {
    Buffer,
    Texture1D,
    Texture1DArray,
    Texture2D,
    Texture2DArray,
    Texture3D,
    TextureCube,
    TextureCubeArray,
}

impl TypedKind {
    const fn kind(self) -> ResourceKind {
        match self {
            Self::Buffer => ResourceKind::TYPED_BUFFER,
            Self::Texture1D => ResourceKind::TEXTURE_1D,
            Self::Texture1DArray => ResourceKind::TEXTURE_1D_ARRAY,
            Self::Texture2D => ResourceKind::TEXTURE_2D,
            Self::Texture2DArray => ResourceKind::TEXTURE_2D_ARRAY,
            Self::Texture3D => ResourceKind::TEXTURE_3D,
            Self::TextureCube => ResourceKind::TEXTURE_CUBE,
            Self::TextureCubeArray => ResourceKind::TEXTURE_CUBE_ARRAY,
        }
    }
}

bitflags::bitflags! {
    /// The coherence and ordering of a UAV's writes.
    #[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
    pub struct UavFlags: u32 {
        /// Barriers publish writes to the whole device, not only to the thread group.
        const GLOBALLY_COHERENT = 1;
        /// Pixels that overlap access it in the order of their primitives.
        const RASTERIZER_ORDERED = 2;
        /// Barriers publish writes across shader execution reordering (shader model 6.9).
        const REORDER_COHERENT = 4;
    }
}

/// A resource's class, its kind and the parameters of that kind.
///
/// Each constructor takes only what its kind can have. One that was read from a module keeps what
/// the module says, even if a validator would refuse it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct ResourceInfo {
    pub(crate) class: ResourceClass,
    pub(crate) kind: ResourceKind,
    pub(crate) element: Option<TypedElement>,
    /// The component type as the format stores it, which may not be the element's.
    pub(crate) stored_component: Option<ComponentType>,
    pub(crate) sample_count: u32,
    pub(crate) stride: Option<u32>,
    pub(crate) alignment_log2: u8,
    pub(crate) size: u32,
    pub(crate) feedback: Option<FeedbackType>,
    pub(crate) sampler: SamplerKind,
    pub(crate) flags: UavFlags,
    pub(crate) counter: bool,
    pub(crate) atomic64: bool,
}

impl ResourceInfo {
    pub(crate) const fn bare(class: ResourceClass, kind: ResourceKind) -> Self {
        Self {
            class,
            kind,
            element: None,
            stored_component: None,
            sample_count: 0,
            stride: None,
            alignment_log2: 0,
            size: 0,
            feedback: None,
            sampler: SamplerKind::DEFAULT,
            flags: UavFlags::empty(),
            counter: false,
            atomic64: false,
        }
    }

    const fn with_element(kind: ResourceKind, element: TypedElement, sample_count: u32) -> Self {
        use ComponentType as C;
        // Views have no such formats, so these are stored as 32-bit words.
        let stored = match element.component {
            C::I64 | C::U64 | C::F64 | C::SNORM_F64 | C::UNORM_F64 => C::U32,
            C::PACKED_S8X32 | C::PACKED_U8X32 => C::U32,
            other => other,
        };
        Self {
            element: Some(element),
            stored_component: Some(stored),
            sample_count,
            ..Self::bare(ResourceClass::SRV, kind)
        }
    }

    const fn writable(self, flags: UavFlags) -> Self {
        Self { class: ResourceClass::UAV, flags, ..self }
    }

    /// A read-only texture or typed buffer.
    pub const fn typed(kind: TypedKind, element: TypedElement) -> Self {
        Self::with_element(kind.kind(), element, 0)
    }

    /// A `ByteAddressBuffer`.
    pub const fn raw_buffer() -> Self {
        Self::bare(ResourceClass::SRV, ResourceKind::RAW_BUFFER)
    }

    /// A `StructuredBuffer` whose elements are `stride` bytes apart.
    ///
    /// `alignment` is that of a struct or a matrix in bytes. DXC gives a scalar or a vector none: pass 1.
    pub const fn structured_buffer(stride: u32, alignment: u32) -> Self {
        // The properties have four bits for it.
        let alignment_log2 =
            if alignment == 0 { 0 } else { (alignment | 1 << 15).trailing_zeros() };
        Self {
            stride: Some(stride),
            alignment_log2: alignment_log2 as u8,
            ..Self::bare(ResourceClass::SRV, ResourceKind::STRUCTURED_BUFFER)
        }
    }

    /// A `Texture2DMS`. A `sample_count` of 0 leaves the count open.
    pub const fn texture_2d_ms(element: TypedElement, sample_count: u8) -> Self {
        Self::with_element(ResourceKind::TEXTURE_2D_MS, element, sample_count as u32)
    }

    /// A `Texture2DMSArray`. A `sample_count` of 0 leaves the count open.
    pub const fn texture_2d_ms_array(element: TypedElement, sample_count: u8) -> Self {
        Self::with_element(ResourceKind::TEXTURE_2D_MS_ARRAY, element, sample_count as u32)
    }

    /// A `tbuffer` of `size` bytes.
    pub const fn tbuffer(size: u32) -> Self {
        let stored_component = Some(ComponentType::U32);
        Self { size, stored_component, ..Self::bare(ResourceClass::SRV, ResourceKind::TBUFFER) }
    }

    /// A `RaytracingAccelerationStructure`.
    pub const fn acceleration_structure() -> Self {
        let bare = Self::bare(ResourceClass::SRV, ResourceKind::ACCELERATION_STRUCTURE);
        Self { stored_component: Some(ComponentType::I32), ..bare }
    }

    /// A writable texture or typed buffer. Direct3D has no writable cubes.
    pub const fn rw_typed(kind: TypedKind, element: TypedElement, flags: UavFlags) -> Self {
        Self::typed(kind, element).writable(flags)
    }

    /// An `RWByteAddressBuffer`.
    pub const fn rw_raw_buffer(flags: UavFlags) -> Self {
        Self::raw_buffer().writable(flags)
    }

    /// An `RWStructuredBuffer` without a counter; see [`structured_buffer`](Self::structured_buffer).
    pub const fn rw_structured_buffer(stride: u32, alignment: u32, flags: UavFlags) -> Self {
        Self::structured_buffer(stride, alignment).writable(flags)
    }

    /// An `RWStructuredBuffer` with a counter, which is also what append and consume buffers are.
    pub const fn counted_buffer(stride: u32, alignment: u32, flags: UavFlags) -> Self {
        Self { counter: true, ..Self::rw_structured_buffer(stride, alignment, flags) }
    }

    /// An `RWTexture2DMS` (shader model 6.7). It cannot be rasterizer ordered, so that flag is dropped.
    pub const fn rw_texture_2d_ms(
        element: TypedElement,
        sample_count: u8,
        flags: UavFlags,
    ) -> Self {
        Self::texture_2d_ms(element, sample_count)
            .writable(flags.difference(UavFlags::RASTERIZER_ORDERED))
    }

    /// An `RWTexture2DMSArray`; see [`rw_texture_2d_ms`](Self::rw_texture_2d_ms).
    pub const fn rw_texture_2d_ms_array(
        element: TypedElement,
        sample_count: u8,
        flags: UavFlags,
    ) -> Self {
        let kind = ResourceKind::TEXTURE_2D_MS_ARRAY;
        Self { kind, ..Self::rw_texture_2d_ms(element, sample_count, flags) }
    }

    /// A `FeedbackTexture2D`.
    pub const fn feedback_texture_2d(feedback: FeedbackType) -> Self {
        let bare = Self::bare(ResourceClass::UAV, ResourceKind::FEEDBACK_TEXTURE_2D);
        Self { feedback: Some(feedback), ..bare }
    }

    /// A `FeedbackTexture2DArray`.
    pub const fn feedback_texture_2d_array(feedback: FeedbackType) -> Self {
        Self {
            kind: ResourceKind::FEEDBACK_TEXTURE_2D_ARRAY,
            ..Self::feedback_texture_2d(feedback)
        }
    }

    /// A constant buffer whose last member ends at byte `size`.
    pub const fn cbuffer(size: u32) -> Self {
        Self { size, ..Self::bare(ResourceClass::CBUFFER, ResourceKind::CBUFFER) }
    }

    /// A sampler.
    pub const fn sampler(sampler: SamplerKind) -> Self {
        Self { sampler, ..Self::bare(ResourceClass::SAMPLER, ResourceKind::SAMPLER) }
    }

    /// This resource, marked as the target of a 64-bit atomic or not. Only a UAV takes the mark.
    #[must_use]
    pub const fn with_atomic64(self, used: bool) -> Self {
        Self { atomic64: used && self.is_uav(), ..self }
    }

    /// This resource with a counter, if it can have one.
    pub(crate) const fn with_counter(self) -> Self {
        Self { counter: self.counter || (self.is_uav() && self.is_struct()), ..self }
    }

    /// The resource class.
    pub const fn class(&self) -> ResourceClass {
        self.class
    }

    /// The resource kind.
    pub const fn kind(&self) -> ResourceKind {
        self.kind
    }

    /// A typed resource's element, as it was declared.
    pub const fn element(&self) -> Option<TypedElement> {
        self.element
    }

    /// The component type that the format stores.
    ///
    /// It is `U32` for 64-bit and packed elements and for a `tbuffer`, and `I32` for an acceleration structure.
    pub const fn stored_component(&self) -> Option<ComponentType> {
        self.stored_component
    }

    /// The declared number of samples, or 0.
    pub const fn sample_count(&self) -> u32 {
        self.sample_count
    }

    /// The bytes from one element of a structured buffer to the next.
    pub const fn stride(&self) -> Option<u32> {
        self.stride
    }

    /// The alignment of a structured buffer's element in bytes; 1 for any other resource.
    pub const fn alignment(&self) -> u32 {
        1 << self.alignment_log2
    }

    /// The size of a constant buffer or a `tbuffer` in bytes. A `tbuffer`'s record lacks it, and reads as 0.
    pub const fn size(&self) -> Option<u32> {
        if matches!(self.kind, ResourceKind::CBUFFER | ResourceKind::TBUFFER) {
            Some(self.size)
        } else {
            None
        }
    }

    /// What a feedback texture records.
    pub const fn feedback_type(&self) -> Option<FeedbackType> {
        self.feedback
    }

    /// A sampler's kind.
    pub const fn sampler_kind(&self) -> Option<SamplerKind> {
        if self.is_sampler() { Some(self.sampler) } else { None }
    }

    /// A UAV's flags; empty for any other class.
    pub const fn uav_flags(&self) -> UavFlags {
        self.flags
    }

    /// Whether it has a counter.
    pub const fn has_counter(&self) -> bool {
        self.counter
    }

    /// Whether it is marked as the target of a 64-bit atomic.
    pub const fn has_atomic64(&self) -> bool {
        self.atomic64
    }

    /// Whether it is a UAV.
    pub const fn is_uav(&self) -> bool {
        matches!(self.class, ResourceClass::UAV)
    }

    /// Whether it is a constant buffer.
    pub const fn is_cbuffer(&self) -> bool {
        matches!(self.class, ResourceClass::CBUFFER)
    }

    /// Whether it is a sampler.
    pub const fn is_sampler(&self) -> bool {
        matches!(self.class, ResourceClass::SAMPLER)
    }

    /// Whether it is a structured buffer.
    pub const fn is_struct(&self) -> bool {
        matches!(self.kind, ResourceKind::STRUCTURED_BUFFER)
    }

    /// Whether it is a typed buffer or a texture other than a feedback texture.
    pub const fn is_typed(&self) -> bool {
        self.kind.is_typed()
    }

    /// Whether it is a feedback texture.
    pub const fn is_feedback(&self) -> bool {
        self.kind.is_feedback()
    }

    /// Whether it is a multisample texture.
    pub const fn is_multisample(&self) -> bool {
        self.kind.is_multisample()
    }
}
