//! Elements as records of named 32-bit fields, so that each form's layout is a list of fields.

use bitflags::Flags;
use dxil_core::ResourceClass;

use crate::{
    AddressMode, BorderColor, ComparisonFunc, DescriptorFlags, DescriptorRange, DescriptorTable,
    Filter, RangeFlags, RootConstants, RootDescriptor, RootElement, RootFlags, SamplerFlags,
    StaticSampler, Visibility,
};

/// The keyword of each resource class, at the root and in a table.
const CLASSES: [(ResourceClass, &str); 4] = [
    (ResourceClass::CBUFFER, "CBV"),
    (ResourceClass::SRV, "SRV"),
    (ResourceClass::UAV, "UAV"),
    (ResourceClass::SAMPLER, "Sampler"),
];

pub(crate) fn class_keyword(class: ResourceClass) -> &'static str {
    CLASSES.iter().find(|row| row.0 == class).map_or("UnknownClass", |row| row.1)
}

pub(crate) fn find_class(matches: impl Fn(&str) -> bool) -> Option<ResourceClass> {
    CLASSES.iter().find(|row| matches(row.1)).map(|row| row.0)
}

/// The keywords of an enum or a flag set: the `n`th and its value.
#[derive(Clone, Copy)]
pub(crate) struct Names(fn(usize) -> Option<(&'static str, u32)>);

impl Names {
    pub(crate) fn iter(self) -> impl Iterator<Item = (&'static str, u32)> {
        (0..).map_while(self.0)
    }

    pub(crate) fn name_of(self, value: u32) -> Option<&'static str> {
        self.iter().find(|known| known.1 == value).map(|known| known.0)
    }

    /// The bits of `word` that no flag names.
    pub(crate) fn unknown_bits(self, word: u32) -> u32 {
        self.iter().fold(word, |rest, (_, bit)| rest & !bit)
    }
}

/// The type of a field's 32-bit word.
#[derive(Clone, Copy)]
pub(crate) enum Type {
    Integer,
    /// An integer whose greatest value also has a keyword.
    IntegerOr(&'static str),
    Float,
    Enum(Names),
    Flags(Names),
}

macro_rules! enum_of {
    ($enum:ty) => {
        Type::Enum(Names(|n| {
            <$enum>::KNOWN.get(n).and_then(|value| Some((value.name()?, value.raw())))
        }))
    };
}

fn flags_of<F: Flags<Bits = u32>>() -> Type {
    Type::Flags(Names(|n| F::FLAGS.get(n).map(|flag| (flag.name(), flag.value().bits()))))
}

macro_rules! fields {
    ($($field:ident $name:literal $type:expr,)*) => {
        #[derive(Clone, Copy, Debug, PartialEq, Eq)]
        pub(crate) enum Field {
            $($field,)*
        }

        impl Field {
            /// The name in text, which messages about every form use.
            pub(crate) fn name(self) -> &'static str {
                match self {
                    $(Self::$field => $name,)*
                }
            }

            pub(crate) fn ty(self) -> Type {
                match self {
                    $(Self::$field => $type,)*
                }
            }
        }
    };
}

fields! {
    Register "register" Type::Integer,
    Space "space" Type::Integer,
    Visibility "visibility" enum_of!(Visibility),
    ConstantCount "num32BitConstants" Type::Integer,
    DescriptorCount "numDescriptors" Type::IntegerOr("unbounded"),
    Offset "offset" Type::IntegerOr("DESCRIPTOR_RANGE_OFFSET_APPEND"),
    RootFlags "flags" flags_of::<RootFlags>(),
    DescriptorFlags "flags" flags_of::<DescriptorFlags>(),
    RangeFlags "flags" flags_of::<RangeFlags>(),
    SamplerFlags "flags" flags_of::<SamplerFlags>(),
    Filter "filter" enum_of!(Filter),
    AddressU "addressU" enum_of!(AddressMode),
    AddressV "addressV" enum_of!(AddressMode),
    AddressW "addressW" enum_of!(AddressMode),
    MipLodBias "mipLODBias" Type::Float,
    MaxAnisotropy "maxAnisotropy" Type::Integer,
    Comparison "comparisonFunc" enum_of!(ComparisonFunc),
    BorderColor "borderColor" enum_of!(BorderColor),
    MinLod "minLOD" Type::Float,
    MaxLod "maxLOD" Type::Float,
}

impl Field {
    /// Says why `word` is not a valid value of this field, if it is not.
    pub(crate) fn fault(self, word: u32) -> Option<String> {
        let name = self.name();
        match self.ty() {
            Type::Float if f32::from_bits(word).is_nan() => Some(format!("`{name}` is NaN")),
            Type::Enum(names) if names.name_of(word).is_none() => {
                Some(format!("`{name}` has the unknown value {word}"))
            }
            Type::Flags(names) if names.unknown_bits(word) != 0 => {
                Some(format!("`{name}` has the unknown bits {:#x}", names.unknown_bits(word)))
            }
            _ => None,
        }
    }
}

/// A value that is stored in 32 bits. Only omitted flags have no word.
trait Word {
    fn to_word(&self) -> Option<u32>;
    fn from_word(word: u32) -> Self;
}

macro_rules! words {
    ($($($type:ty),* => $to:ident, $from:ident;)*) => {$($(
        impl Word for $type {
            fn to_word(&self) -> Option<u32> {
                Some(self.$to())
            }

            fn from_word(word: u32) -> Self {
                Self::$from(word)
            }
        }
    )*)*};
}

words! {
    u32 => to_owned, from;
    f32 => to_bits, from_bits;
    Visibility, Filter, AddressMode, ComparisonFunc, BorderColor => raw, from_raw;
    RootFlags, DescriptorFlags, RangeFlags, SamplerFlags => bits, from_bits_retain;
}

impl<T: Word> Word for Option<T> {
    fn to_word(&self) -> Option<u32> {
        self.as_ref()?.to_word()
    }

    fn from_word(word: u32) -> Self {
        Some(T::from_word(word))
    }
}

/// An element or a range, seen as fields.
pub(crate) trait Record {
    /// Every field, in the order in which text is printed.
    fn fields(&self) -> &'static [Field];
    /// `None` for omitted flags, and for a field of another record.
    fn get(&self, field: Field) -> Option<u32>;
    fn set(&mut self, field: Field, word: u32);
}

macro_rules! record {
    ($record:ty { $($field:ident: $member:ident),* $(,)? }) => {
        impl Record for $record {
            fn fields(&self) -> &'static [Field] {
                &[$(Field::$field),*]
            }

            fn get(&self, field: Field) -> Option<u32> {
                match field {
                    $(Field::$field => self.$member.to_word(),)*
                    _ => None,
                }
            }

            fn set(&mut self, field: Field, word: u32) {
                match field {
                    $(Field::$field => self.$member = Word::from_word(word),)*
                    _ => debug_assert!(false, "a layout lists {field:?} for the wrong record"),
                }
            }
        }
    };
}

record!(RootConstants {
    ConstantCount: count,
    Register: register,
    Space: space,
    Visibility: visibility,
});
record!(RootDescriptor {
    Register: register,
    Space: space,
    Visibility: visibility,
    DescriptorFlags: flags,
});
record!(DescriptorTable { Visibility: visibility });
record!(DescriptorRange {
    Register: register,
    DescriptorCount: count,
    Space: space,
    Offset: offset,
    RangeFlags: flags,
});
record!(StaticSampler {
    Register: register,
    Filter: filter,
    AddressU: address_u,
    AddressV: address_v,
    AddressW: address_w,
    MipLodBias: mip_lod_bias,
    MaxAnisotropy: max_anisotropy,
    Comparison: comparison,
    BorderColor: border_color,
    MinLod: min_lod,
    MaxLod: max_lod,
    Space: space,
    Visibility: visibility,
    SamplerFlags: flags,
});

impl Record for RootFlags {
    fn fields(&self) -> &'static [Field] {
        &[Field::RootFlags]
    }

    fn get(&self, field: Field) -> Option<u32> {
        (field == Field::RootFlags).then(|| self.bits())
    }

    fn set(&mut self, _: Field, word: u32) {
        *self = Self::from_bits_retain(word);
    }
}

/// A static sampler's fields in `RTS0` and in metadata alike. Older layouts lack the last.
pub(crate) const SAMPLER_LAYOUT: &[Field] = &[
    Field::Filter,
    Field::AddressU,
    Field::AddressV,
    Field::AddressW,
    Field::MipLodBias,
    Field::MaxAnisotropy,
    Field::Comparison,
    Field::BorderColor,
    Field::MinLod,
    Field::MaxLod,
    Field::Register,
    Field::Space,
    Field::Visibility,
    Field::SamplerFlags,
];

impl RootElement {
    pub(crate) fn record(&self) -> &dyn Record {
        match self {
            Self::Flags(flags) => flags,
            Self::Constants(constants) => constants,
            Self::Descriptor(descriptor) => descriptor,
            Self::Table(table) => table,
            Self::StaticSampler(sampler) => sampler,
        }
    }

    #[cfg(feature = "ir")]
    pub(crate) fn record_mut(&mut self) -> &mut dyn Record {
        match self {
            Self::Flags(flags) => flags,
            Self::Constants(constants) => constants,
            Self::Descriptor(descriptor) => descriptor,
            Self::Table(table) => table,
            Self::StaticSampler(sampler) => sampler,
        }
    }

    /// The element's keyword in text.
    pub(crate) fn keyword(&self) -> &'static str {
        match self {
            Self::Flags(_) => "RootFlags",
            Self::Constants(_) => "RootConstants",
            Self::Descriptor(descriptor) => class_keyword(descriptor.class),
            Self::Table(_) => "DescriptorTable",
            Self::StaticSampler(_) => "StaticSampler",
        }
    }

    /// One element of each kind with all its defaults, for a reader to fill in.
    pub(crate) fn blanks() -> [Self; 7] {
        [
            RootFlags::empty().into(),
            RootConstants::new(0, 0).into(),
            RootDescriptor::cbv(0).into(),
            RootDescriptor::srv(0).into(),
            RootDescriptor::uav(0).into(),
            DescriptorTable::new([]).into(),
            StaticSampler::new(0).into(),
        ]
    }
}
