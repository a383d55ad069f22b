//! A resource's metadata record, read and written.

use dxil_core::{ComponentType, Escaped, FeedbackType, ResourceClass, ResourceKind, SamplerKind};
use dxil_ir::{Context, Metadata};
use smallvec::{SmallVec, smallvec};

use crate::error::{Error, ErrorKind, Result};
use crate::resource::Symbol;
use crate::{Binding, Resource, ResourceInfo, TypedElement, UavFlags, symbol};

/// The fields that every record starts with. Those of its class follow, and then its tags.
const COMMON_FIELDS: [&str; 6] = ["id", "symbol", "name", "space", "lower bound", "size"];
pub(crate) const NAME_FIELD: usize = 2;

const fn class_fields(class: ResourceClass) -> Option<&'static [&'static str]> {
    Some(match class {
        ResourceClass::SRV => &["kind", "sample count"],
        ResourceClass::UAV => &["kind", "globally coherent", "has counter", "rasterizer ordered"],
        ResourceClass::CBUFFER => &["size in bytes"],
        ResourceClass::SAMPLER => &["sampler type"],
        _ => return None,
    })
}

mod tag {
    pub(super) const COMPONENT: u32 = 0;
    pub(super) const STRIDE: u32 = 1;
    pub(super) const FEEDBACK: u32 = 2;
    pub(super) const ATOMIC64: u32 = 3;
    pub(super) const REORDER_COHERENT: u32 = 4;
    /// On a constant buffer: a `tbuffer` that is not yet an SRV.
    pub(super) const IS_TBUFFER: u32 = 0;
}

impl Resource {
    /// The record, as `!dx.resources` lists it.
    pub fn to_metadata(&self, cx: &Context) -> Metadata {
        let number = |value: u32| Some(cx.md_constant(value));
        let flag = |value: bool| Some(cx.md_constant(value));
        let info = &self.info;
        let has = |flags| info.flags.contains(flags);

        let mut fields: SmallVec<[_; 12]> = smallvec![
            number(self.id),
            Some(cx.md_constant(self.symbol(cx))),
            Some(cx.md_string(&self.name))
        ];
        fields.extend(self.binding.to_raw().map(number));
        match info.class {
            ResourceClass::SRV => fields.extend([info.kind.raw(), info.sample_count].map(number)),
            ResourceClass::UAV => {
                fields.push(number(info.kind.raw()));
                let flags = [
                    has(UavFlags::GLOBALLY_COHERENT),
                    info.counter,
                    has(UavFlags::RASTERIZER_ORDERED),
                ];
                fields.extend(flags.map(flag));
            }
            ResourceClass::CBUFFER => fields.push(number(info.size)),
            _ => fields.push(number(info.sampler.raw())),
        }

        let known = if info.is_cbuffer() {
            &[(info.kind == ResourceKind::TBUFFER).then(|| (tag::IS_TBUFFER, flag(true)))][..]
        } else {
            &[
                info.stored_component.map(|component| (tag::COMPONENT, number(component.raw()))),
                info.stride.map(|stride| (tag::STRIDE, number(stride))),
                info.feedback.map(|feedback| (tag::FEEDBACK, number(feedback.raw()))),
                info.atomic64.then(|| (tag::ATOMIC64, number(1))),
                has(UavFlags::REORDER_COHERENT).then(|| (tag::REORDER_COHERENT, flag(true))),
            ]
        };
        let tags = known.iter().flatten().chain(&self.unknown_tags);
        let tags: SmallVec<[_; 8]> = tags.flat_map(|&(tag, value)| [number(tag), value]).collect();
        fields.push((!tags.is_empty()).then(|| cx.md_tuple(tags)));
        cx.md_tuple(fields)
    }

    /// Reads a record of `class`. Only its form is checked: values that no valid shader has, such as an
    /// unknown kind or a counter on a texture, are kept for a validator to report.
    ///
    /// # Errors
    ///
    /// If the record has the wrong number of fields, or one of them is the wrong kind of metadata.
    pub fn from_metadata(cx: &Context, class: ResourceClass, record: Metadata) -> Result<Self> {
        Self::read(cx, class, Some(record), None)
    }

    /// Reads a record. An error names it by its `position` in its list, and by its name if it has one.
    pub(crate) fn read(
        cx: &Context,
        class: ResourceClass,
        record: Option<Metadata>,
        position: Option<usize>,
    ) -> Result<Self> {
        let fields = cx.as_md_tuple(record);
        let resource = fields
            .ok_or_else(|| "it is not a tuple".into())
            .and_then(|fields| read_fields(cx, class, fields));
        resource.map_err(|fault| {
            let position = position.map(|position| format!(" {position}")).unwrap_or_default();
            let name = fields.and_then(|fields| cx.as_md_string(*fields.get(NAME_FIELD)?));
            let name =
                name.filter(|name| !name.is_empty()).map(|name| format!(" (`{}`)", Escaped(name)));
            Error::new(
                ErrorKind::Malformed,
                format!("{class} record{position}{}: {fault}", name.unwrap_or_default()),
            )
        })
    }
}

/// An integer of any width, cut to 32 bits as DXC's reader does.
fn as_number(cx: &Context, field: Option<Metadata>) -> Option<u32> {
    cx.as_md_uint(field).map(|number| number as u32)
}

fn read_fields(
    cx: &Context,
    class: ResourceClass,
    fields: &[Option<Metadata>],
) -> Result<Resource, String> {
    let own = class_fields(class).ok_or("the class is unknown")?;
    let count = COMMON_FIELDS.len() + own.len() + 1;
    if fields.len() != count {
        return Err(format!("it has {} fields, not {count}", fields.len()));
    }
    let wrong = |position: usize, expected: &str| {
        let name = COMMON_FIELDS.iter().chain(own).nth(position).unwrap_or(&"tags");
        format!("field {position} ({name}) is not {expected}")
    };
    let number = |position: usize| {
        as_number(cx, fields[position]).ok_or_else(|| wrong(position, "an integer"))
    };
    let own_number = |position: usize| number(COMMON_FIELDS.len() + position);

    let id = number(0)?;
    let symbol = cx.as_md_constant(fields[1]).ok_or_else(|| wrong(1, "a constant"))?;
    let name = cx.as_md_string(fields[NAME_FIELD]).ok_or_else(|| wrong(NAME_FIELD, "a string"))?;
    let binding = Binding::new(number(3)?, number(4)?).array(number(5)?);
    let mut info = match class {
        ResourceClass::CBUFFER => ResourceInfo::cbuffer(own_number(0)?),
        ResourceClass::SAMPLER => ResourceInfo::sampler(SamplerKind::from_raw(own_number(0)?)),
        _ => ResourceInfo::bare(class, ResourceKind::from_raw(own_number(0)?)),
    };
    if class == ResourceClass::SRV {
        info.sample_count = own_number(1)?;
    } else if class == ResourceClass::UAV {
        info.flags.set(UavFlags::GLOBALLY_COHERENT, own_number(1)? != 0);
        info.counter = own_number(2)? != 0;
        info.flags.set(UavFlags::RASTERIZER_ORDERED, own_number(3)? != 0);
    }

    let not_pairs = || wrong(count - 1, "null or a list of tags and values");
    let tags = fields[count - 1]
        .map_or(Some(&[][..]), |tags| cx.as_md_tuple(tags))
        .ok_or_else(not_pairs)?;
    let (pairs, []) = tags.as_chunks() else { return Err(not_pairs()) };
    let mut unknown_tags = Vec::new();
    for &[tag, value] in pairs {
        let tag = as_number(cx, tag).ok_or_else(not_pairs)?;
        let number = || {
            as_number(cx, value).ok_or_else(|| format!("the value of tag {tag} is not an integer"))
        };
        match (class, tag) {
            (ResourceClass::SRV | ResourceClass::UAV, tag::COMPONENT) => {
                info.stored_component = Some(ComponentType::from_raw(number()?));
            }
            (ResourceClass::SRV | ResourceClass::UAV, tag::STRIDE) => info.stride = Some(number()?),
            (ResourceClass::UAV, tag::FEEDBACK) => {
                info.feedback = Some(FeedbackType::from_raw(number()?))
            }
            (ResourceClass::UAV, tag::ATOMIC64) => info.atomic64 = number()? != 0,
            (ResourceClass::UAV, tag::REORDER_COHERENT) => {
                info.flags.set(UavFlags::REORDER_COHERENT, number()? != 0)
            }
            (ResourceClass::CBUFFER, tag::IS_TBUFFER) => {
                info.kind =
                    if number()? == 0 { ResourceKind::CBUFFER } else { ResourceKind::TBUFFER };
            }
            _ => unknown_tags.push((tag, value)),
        }
    }

    if info.is_typed() {
        info.element = Some(TypedElement::new(info.stored_component.unwrap_or_default(), 1));
    }
    symbol::complete(cx, symbol, &mut info);
    Ok(Resource {
        id,
        symbol: Symbol::Given(symbol),
        unknown_tags,
        ..Resource::new(name, binding, info)
    })
}
