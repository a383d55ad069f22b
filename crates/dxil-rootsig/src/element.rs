//! The elements of a root signature, each with its defaults.

use dxil_core::ResourceClass;

use crate::field::Field;
use crate::{
    AddressMode, BorderColor, ComparisonFunc, DescriptorFlags, Filter, RangeFlags, RootFlags,
    SamplerFlags, Visibility,
};

/// One item of a root signature's list. Each payload converts into it.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub enum RootElement {
    /// `RootFlags(..)`, at most once.
    Flags(RootFlags),
    /// `RootConstants(..)`.
    Constants(RootConstants),
    /// `CBV(..)`, `SRV(..)` or `UAV(..)`.
    Descriptor(RootDescriptor),
    /// `DescriptorTable(..)`.
    Table(DescriptorTable),
    /// `StaticSampler(..)`.
    StaticSampler(StaticSampler),
}

impl RootElement {
    /// Whether this takes a root parameter index: flags and static samplers do not.
    pub fn is_parameter(&self) -> bool {
        matches!(self, Self::Constants(_) | Self::Descriptor(_) | Self::Table(_))
    }

    /// The stages that see the element, or `None` for the root flags.
    pub fn visibility(&self) -> Option<Visibility> {
        self.record().get(Field::Visibility).map(Visibility::from_raw)
    }

    /// A table's ranges; no other element has any.
    pub fn ranges(&self) -> &[DescriptorRange] {
        if let Self::Table(table) = self { &table.ranges } else { &[] }
    }

    /// The DWORDs that the element's root argument takes.
    pub(crate) fn cost(&self) -> u64 {
        match self {
            Self::Constants(constants) => constants.count.into(),
            Self::Descriptor(_) => 2,
            Self::Table(_) => 1,
            Self::Flags(_) | Self::StaticSampler(_) => 0,
        }
    }
}

macro_rules! into_element {
    ($($variant:ident($payload:ty),)*) => {$(
        impl From<$payload> for RootElement {
            fn from(payload: $payload) -> Self {
                Self::$variant(payload)
            }
        }
    )*};
}

into_element! {
    Flags(RootFlags),
    Constants(RootConstants),
    Descriptor(RootDescriptor),
    Table(DescriptorTable),
    StaticSampler(StaticSampler),
}

/// Declares by-value setters, which stand in for the struct literal that `non_exhaustive` forbids.
macro_rules! setters {
    ($($method:ident($field:ident: $type:ty),)*) => {$(
        #[doc = concat!("Sets [`", stringify!($field), "`](Self::", stringify!($field), ").")]
        #[must_use]
        pub fn $method(mut self, $field: $type) -> Self {
            self.$field = $field.into();
            self
        }
    )*};
}

/// 32-bit values kept in the root arguments, which a shader reads as a constant buffer.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub struct RootConstants {
    /// The `b` register.
    pub register: u32,
    /// The register space; 0 by default.
    pub space: u32,
    /// How many values there are.
    pub count: u32,
    /// The stages that see them; all by default.
    pub visibility: Visibility,
}

impl RootConstants {
    /// `count` values at `b<register>`.
    pub fn new(register: u32, count: u32) -> Self {
        Self { register, space: 0, count, visibility: Visibility::ALL }
    }

    setters! {
        with_space(space: u32),
        with_visibility(visibility: Visibility),
    }
}

/// A buffer whose address is kept in the root arguments.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub struct RootDescriptor {
    /// Any class but the sampler.
    pub class: ResourceClass,
    /// The register.
    pub register: u32,
    /// The register space; 0 by default.
    pub space: u32,
    /// The stages that see it; all by default.
    pub visibility: Visibility,
    /// `None`, the default, is 0 in `RTS0` and [`DescriptorFlags::default_for`] in metadata.
    pub flags: Option<DescriptorFlags>,
}

impl RootDescriptor {
    /// A descriptor of `class` at `register`.
    pub fn new(class: ResourceClass, register: u32) -> Self {
        Self { class, register, space: 0, visibility: Visibility::ALL, flags: None }
    }

    /// `CBV(b<register>)`.
    pub fn cbv(register: u32) -> Self {
        Self::new(ResourceClass::CBUFFER, register)
    }

    /// `SRV(t<register>)`.
    pub fn srv(register: u32) -> Self {
        Self::new(ResourceClass::SRV, register)
    }

    /// `UAV(u<register>)`.
    pub fn uav(register: u32) -> Self {
        Self::new(ResourceClass::UAV, register)
    }

    setters! {
        with_space(space: u32),
        with_visibility(visibility: Visibility),
        with_flags(flags: DescriptorFlags),
    }
}

/// A run of a descriptor heap, divided into ranges.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub struct DescriptorTable {
    /// Either all samplers or none.
    pub ranges: Vec<DescriptorRange>,
    /// The stages that see the table; all by default.
    pub visibility: Visibility,
}

impl DescriptorTable {
    /// A table of `ranges`.
    pub fn new(ranges: impl IntoIterator<Item = DescriptorRange>) -> Self {
        Self { ranges: ranges.into_iter().collect(), visibility: Visibility::ALL }
    }

    setters! {
        with_visibility(visibility: Visibility),
    }

    /// Each range with its first slot, or `None` if it is appended to an unbounded range.
    pub(crate) fn placed_ranges(&self) -> impl Iterator<Item = (&DescriptorRange, Option<u64>)> {
        let mut next = Some(0u64);
        self.ranges.iter().map(move |range| {
            let start = match range.offset {
                DescriptorRange::APPEND => next,
                offset => Some(offset.into()),
            };
            // A range with no place restarts the count, so that one mistake is reported once.
            next = (!range.is_unbounded())
                .then(|| start.unwrap_or(0).saturating_add(range.count.into()));
            (range, start)
        })
    }
}

/// Consecutive registers that map to consecutive slots of a table.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub struct DescriptorRange {
    /// The resource class.
    pub class: ResourceClass,
    /// The first register.
    pub register: u32,
    /// The register space; 0 by default.
    pub space: u32,
    /// How many descriptors there are, or [`UNBOUNDED`](Self::UNBOUNDED); 1 by default.
    pub count: u32,
    /// The first slot in the table, or [`APPEND`](Self::APPEND), the default.
    pub offset: u32,
    /// `None`, the default, is 0 in `RTS0` and [`RangeFlags::default_for`] in metadata.
    pub flags: Option<RangeFlags>,
}

impl DescriptorRange {
    /// The count of a range that runs to the last register.
    pub const UNBOUNDED: u32 = u32::MAX;
    /// The offset of a range that starts where the one before it ends.
    pub const APPEND: u32 = u32::MAX;

    /// One descriptor of `class` at `register`.
    pub fn new(class: ResourceClass, register: u32) -> Self {
        Self { class, register, space: 0, count: 1, offset: Self::APPEND, flags: None }
    }

    /// `CBV(b<register>)`.
    pub fn cbv(register: u32) -> Self {
        Self::new(ResourceClass::CBUFFER, register)
    }

    /// `SRV(t<register>)`.
    pub fn srv(register: u32) -> Self {
        Self::new(ResourceClass::SRV, register)
    }

    /// `UAV(u<register>)`.
    pub fn uav(register: u32) -> Self {
        Self::new(ResourceClass::UAV, register)
    }

    /// `Sampler(s<register>)`.
    pub fn sampler(register: u32) -> Self {
        Self::new(ResourceClass::SAMPLER, register)
    }

    setters! {
        with_space(space: u32),
        with_count(count: u32),
        with_offset(offset: u32),
        with_flags(flags: RangeFlags),
    }

    /// Makes the range run to the last register.
    #[must_use]
    pub fn unbounded(self) -> Self {
        self.with_count(Self::UNBOUNDED)
    }

    /// Whether the range runs to the last register.
    pub fn is_unbounded(&self) -> bool {
        self.count == Self::UNBOUNDED
    }
}

/// A sampler that the signature itself describes. It costs no root argument.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct StaticSampler {
    /// The `s` register.
    pub register: u32,
    /// The register space; 0 by default.
    pub space: u32,
    /// The stages that see it; all by default.
    pub visibility: Visibility,
    /// Anisotropic by default.
    pub filter: Filter,
    /// Wrap by default.
    pub address_u: AddressMode,
    /// Wrap by default.
    pub address_v: AddressMode,
    /// Wrap by default.
    pub address_w: AddressMode,
    /// From -16 to 15.99; 0 by default.
    pub mip_lod_bias: f32,
    /// At most 16, the default.
    pub max_anisotropy: u32,
    /// Less-or-equal by default.
    pub comparison: ComparisonFunc,
    /// Opaque white by default.
    pub border_color: BorderColor,
    /// 0 by default.
    pub min_lod: f32,
    /// `f32::MAX` by default.
    pub max_lod: f32,
    /// None by default. Any flag needs version 1.2.
    pub flags: SamplerFlags,
}

impl StaticSampler {
    pub(crate) const MAX_ANISOTROPY: u32 = 16;

    /// The default sampler at `s<register>`.
    pub fn new(register: u32) -> Self {
        Self {
            register,
            space: 0,
            visibility: Visibility::ALL,
            filter: Filter::ANISOTROPIC,
            address_u: AddressMode::WRAP,
            address_v: AddressMode::WRAP,
            address_w: AddressMode::WRAP,
            mip_lod_bias: 0.0,
            max_anisotropy: Self::MAX_ANISOTROPY,
            comparison: ComparisonFunc::LESS_EQUAL,
            border_color: BorderColor::OPAQUE_WHITE,
            min_lod: 0.0,
            max_lod: f32::MAX,
            flags: SamplerFlags::empty(),
        }
    }

    setters! {
        with_space(space: u32),
        with_visibility(visibility: Visibility),
        with_filter(filter: Filter),
        with_address_u(address_u: AddressMode),
        with_address_v(address_v: AddressMode),
        with_address_w(address_w: AddressMode),
        with_mip_lod_bias(mip_lod_bias: f32),
        with_max_anisotropy(max_anisotropy: u32),
        with_comparison(comparison: ComparisonFunc),
        with_border_color(border_color: BorderColor),
        with_min_lod(min_lod: f32),
        with_max_lod(max_lod: f32),
        with_flags(flags: SamplerFlags),
    }
}
