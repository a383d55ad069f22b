//! Reads and writes a resource's metadata record.
//!
//! Follows `EmitDxilResourceBase` and `LoadDxilResourceBase` in DXC's `lib/DXIL/DxilMetadataHelper.cpp`.

use dxil_core::{ComponentType, Escaped, FeedbackType, ResourceClass, ResourceKind, SamplerKind};
use dxil_ir::record::{Field, RecordError, Tagged};
use dxil_ir::{Context, Metadata};
use smallvec::{SmallVec, smallvec};

use crate::error::{Error, ErrorKind, Result};
use crate::resource::Symbol;
use crate::{Binding, Resource, ResourceInfo, TypedElement, UavFlags, symbol};

/// The position of a record's name.
pub(crate) const NAME_FIELD: usize = 2;
/// The fields that every record starts with. Those of its class follow, and then its tags.
const COMMON_FIELDS: usize = 6;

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

        let mut tags = Tagged::new(cx);
        if info.is_cbuffer() {
            tags.unless_zero(tag::IS_TBUFFER, info.kind == ResourceKind::TBUFFER);
        } else {
            tags.node(tag::COMPONENT, info.stored_component.and_then(|it| number(it.raw())));
            tags.node(tag::STRIDE, info.stride.and_then(number));
            tags.node(tag::FEEDBACK, info.feedback.and_then(|it| number(it.raw())));
            tags.unless_zero(tag::ATOMIC64, u32::from(info.atomic64));
            tags.unless_zero(tag::REORDER_COHERENT, has(UavFlags::REORDER_COHERENT));
        }
        tags.extend(&self.unknown_tags);
        fields.push(tags.finish());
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
        read_fields(class, Field::new(cx, record, "record")).map_err(|fault| {
            let position = position.map(|position| format!(" {position}")).unwrap_or_default();
            let name =
                cx.as_md_tuple(record).and_then(|fields| cx.as_md_string(*fields.get(NAME_FIELD)?));
            let name =
                name.filter(|name| !name.is_empty()).map(|name| format!(" (`{}`)", Escaped(name)));
            let message = format!("{class} record{position}{}: {fault}", name.unwrap_or_default());
            Error::new(ErrorKind::Malformed, message).with_source(fault)
        })
    }
}

fn read_fields(class: ResourceClass, record: Field<'_>) -> Result<Resource, RecordError> {
    let cx = record.cx;
    let own_fields = match class {
        ResourceClass::SRV => 2,
        ResourceClass::UAV => 4,
        ResourceClass::CBUFFER | ResourceClass::SAMPLER => 1,
        _ => return Err(record.is_not("of a known class")),
    };
    let operands = record.exactly(COMMON_FIELDS + own_fields + 1)?;
    let own = |position: usize, name| Field::new(cx, operands[COMMON_FIELDS + position], name);

    let [id, symbol, name, space, register, count] =
        record.first_fields(["id", "symbol", "name", "space", "lower bound", "size"])?;
    let (id, symbol, name) = (id.u32()?, symbol.constant()?, name.bytes()?);
    let binding = Binding::new(space.u32()?, register.u32()?).array(count.u32()?);
    let mut info = match class {
        ResourceClass::CBUFFER => ResourceInfo::cbuffer(own(0, "size in bytes").u32()?),
        ResourceClass::SAMPLER => {
            ResourceInfo::sampler(SamplerKind::from_raw(own(0, "sampler type").u32()?))
        }
        _ => ResourceInfo::bare(class, ResourceKind::from_raw(own(0, "kind").u32()?)),
    };
    if class == ResourceClass::SRV {
        info.sample_count = own(1, "sample count").u32()?;
    } else if class == ResourceClass::UAV {
        info.flags.set(UavFlags::GLOBALLY_COHERENT, own(1, "globally coherent flag").u32()? != 0);
        info.counter = own(2, "counter flag").u32()? != 0;
        info.flags.set(UavFlags::RASTERIZER_ORDERED, own(3, "rasterizer ordered flag").u32()? != 0);
    }

    let mut unknown_tags = Vec::new();
    for property in own(own_fields, "property list").pairs()? {
        let (tag, value) = property?;
        let number = |name| value.named(name).u32();
        match (class, tag) {
            (ResourceClass::SRV | ResourceClass::UAV, tag::COMPONENT) => {
                info.stored_component = Some(ComponentType::from_raw(number("component type")?));
            }
            (ResourceClass::SRV | ResourceClass::UAV, tag::STRIDE) => {
                info.stride = Some(number("stride")?)
            }
            (ResourceClass::UAV, tag::FEEDBACK) => {
                info.feedback = Some(FeedbackType::from_raw(number("feedback type")?))
            }
            (ResourceClass::UAV, tag::ATOMIC64) => {
                info.atomic64 = number("64-bit atomics flag")? != 0
            }
            (ResourceClass::UAV, tag::REORDER_COHERENT) => {
                info.flags.set(UavFlags::REORDER_COHERENT, number("reorder coherent flag")? != 0)
            }
            (ResourceClass::CBUFFER, tag::IS_TBUFFER) => {
                let is_tbuffer = number("`tbuffer` flag")? != 0;
                info.kind = if is_tbuffer { ResourceKind::TBUFFER } else { ResourceKind::CBUFFER };
            }
            _ => unknown_tags.push((tag, value.value)),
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
