//! Printing text in the spellings that DXC reads, with or without the defaults.

use std::fmt::{self, Display, Formatter};

use dxil_core::ResourceClass;

use crate::field::{Field, Record, Type, class_keyword};
use crate::{
    DescriptorRange, Error, Finding, Place, Result, RootConstants, RootDescriptor, RootElement,
    RootSignature, Rule, StaticSampler, Version, Visibility,
};

/// `f32::MAX` as Direct3D spells it. Rust's shorter spelling is above it as a double, and is refused.
const FLOAT_MAX: &str = "3.402823466e+38f";

impl RootSignature {
    /// The text that `Display` gives, if it parses back to this signature.
    ///
    /// # Errors
    ///
    /// If a value is unknown, or text cannot spell it: an infinite LOD, which `Display` prints as the
    /// greatest float, or a filter with no keyword, which it prints under its Direct3D 12 name.
    pub fn to_text(&self) -> Result<String> {
        let mut found = self.unknown_values();
        for (index, element) in self.elements.iter().enumerate() {
            let RootElement::StaticSampler(sampler) = element else { continue };
            let mut report = |what: &dyn Display| {
                let message = format!("root signature text cannot spell {what}");
                found.push(Finding::new(Rule::Inexpressible, message).at(Place::of(index)));
            };
            if !sampler.filter.has_keyword() {
                report(&sampler.filter);
            }
            let lods = [sampler.mip_lod_bias, sampler.min_lod, sampler.max_lod];
            if lods.into_iter().any(f32::is_infinite) {
                report(&"an infinite LOD");
            }
        }
        Error::unless_clean(found)?;
        Ok(self.to_string())
    }

    /// Prints like `Display`, but with every field of each element, as LLVM's dump does. Omitted flags show the
    /// value that they stand for, so the text parses to a signature with the same meaning.
    ///
    /// ```
    /// let signature: dxil_rootsig::RootSignature = "UAV(u0)".parse()?;
    /// assert_eq!(
    ///     signature.display_all_fields().to_string(),
    ///     "UAV(u0, space=0, visibility=SHADER_VISIBILITY_ALL, flags=DATA_VOLATILE)"
    /// );
    /// # Ok::<(), dxil_rootsig::Error>(())
    /// ```
    pub fn display_all_fields(&self) -> impl Display + use<> {
        let mut filled = self.clone();
        filled.fill_in_flags();
        fmt::from_fn(move |f| elements(f, &filled, Fields::All(filled.version)))
    }
}

/// Which fields are printed.
#[derive(Clone, Copy)]
enum Fields {
    NotDefault,
    /// All that this version has.
    All(Version),
}

fn elements(f: &mut Formatter<'_>, signature: &RootSignature, fields: Fields) -> fmt::Result {
    let separator = if f.alternate() { ",\n" } else { ", " };
    let mut list = List::new(separator);
    for element in &signature.elements {
        list.item(f, Shown(element, fields))?;
    }
    Ok(())
}

impl Display for RootSignature {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        // DXC refuses any `flags` in 1.0, even the implied ones.
        let plain = (self.version == Version::V1_0).then(|| {
            let mut plain = self.clone();
            plain.omit_implied_flags();
            plain
        });
        elements(f, plain.as_ref().unwrap_or(self), Fields::NotDefault)
    }
}

impl Display for RootElement {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        Shown(self, Fields::NotDefault).fmt(f)
    }
}

impl Display for DescriptorRange {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        Shown(self, Fields::NotDefault).fmt(f)
    }
}

struct Shown<T>(T, Fields);

impl Display for Shown<&RootElement> {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        let Self(element, fields) = *self;
        write!(f, "{}(", element.keyword())?;
        match element {
            RootElement::Flags(flags) => Value(Field::RootFlags, flags.bits()).fmt(f)?,
            RootElement::Constants(it) => {
                fields.write(f, ResourceClass::CBUFFER, it, &RootConstants::new(0, 0))?
            }
            RootElement::Descriptor(it) => {
                fields.write(f, it.class, it, &RootDescriptor::cbv(0))?
            }
            RootElement::StaticSampler(it) => {
                fields.write(f, ResourceClass::SAMPLER, it, &StaticSampler::new(0))?
            }
            RootElement::Table(table) => {
                let mut list = List::new(", ");
                for range in &table.ranges {
                    list.item(f, Shown(range, fields))?;
                }
                if table.visibility != Visibility::ALL || matches!(fields, Fields::All(_)) {
                    let name = Field::Visibility.name();
                    list.item(f, format_args!("{name}={}", table.visibility))?;
                }
            }
        }
        f.write_str(")")
    }
}

impl Display for Shown<&DescriptorRange> {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        let Self(range, fields) = *self;
        write!(f, "{}(", class_keyword(range.class))?;
        fields.write(f, range.class, range, &DescriptorRange::cbv(0))?;
        f.write_str(")")
    }
}

impl Fields {
    fn write<R: Record>(
        self,
        f: &mut Formatter<'_>,
        class: ResourceClass,
        record: &R,
        defaults: &R,
    ) -> fmt::Result {
        let mut list = List::new(", ");
        for &field in record.fields() {
            let Some(word) = record.get(field) else { continue };
            if field == Field::Register {
                list.item(f, format_args!("{}{word}", class.register_letter().unwrap_or('?')))?;
            } else if self.always_has(field) || defaults.get(field) != Some(word) {
                list.item(f, format_args!("{}={}", field.name(), Value(field, word)))?;
            }
        }
        Ok(())
    }

    fn always_has(self, field: Field) -> bool {
        match self {
            Self::NotDefault => field == Field::ConstantCount,
            Self::All(version) => field != Field::SamplerFlags || version >= Version::V1_2,
        }
    }
}

/// Writes a separator before each item but the first.
struct List {
    separator: &'static str,
    started: bool,
}

impl List {
    fn new(separator: &'static str) -> Self {
        Self { separator, started: false }
    }

    fn item(&mut self, f: &mut Formatter<'_>, item: impl Display) -> fmt::Result {
        let separator =
            if std::mem::replace(&mut self.started, true) { self.separator } else { "" };
        write!(f, "{separator}{item}")
    }
}

/// A field's word, displayed as text spells it.
pub(crate) struct Value(pub(crate) Field, pub(crate) u32);

impl Display for Value {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        let Self(field, word) = *self;
        match field.ty() {
            Type::IntegerOr(keyword) if word == u32::MAX => f.write_str(keyword),
            Type::Float => float(f, f32::from_bits(word)),
            Type::Enum(names) if let Some(name) = names.name_of(word) => f.write_str(name),
            Type::Flags(names) if word != 0 => {
                let mut list = List::new(" | ");
                for (name, _) in names.iter().filter(|(_, bit)| word & bit != 0) {
                    list.item(f, name)?;
                }
                match names.unknown_bits(word) {
                    0 => Ok(()),
                    unknown => list.item(f, format_args!("{unknown:#x}")),
                }
            }
            _ => write!(f, "{word}"),
        }
    }
}

fn float(f: &mut Formatter<'_>, value: f32) -> fmt::Result {
    if value.abs() >= f32::MAX {
        return write!(f, "{}{FLOAT_MAX}", if value < 0.0 { "-" } else { "" });
    }
    // The shortest spelling of a float may not survive being rounded to a double first.
    let short = format!("{value:?}");
    if short.parse::<f64>().is_ok_and(|double| double as f32 == value) {
        write!(f, "{short}f")
    } else {
        write!(f, "{:?}f", f64::from(value))
    }
}
