//! `!dx.dxrPayloadAnnotations`: a tag, and then each payload type with the qualifiers of its fields.

use dxil_core::names;
use dxil_ir::record::{Field, Tagged};
use dxil_ir::{Context, Metadata, Module, TypeKind};

use super::{read_each, tag_and_pairs};
use crate::{PayloadAccess, PayloadQualifiers, Result, malformed};

const STRUCTS_TAG: u32 = 0;
const ACCESS_TAG: u32 = 0;

/// Reads the payload access qualifiers of a module.
///
/// # Errors
///
/// If a node is malformed, or does not have a qualifier for each field of its struct.
pub fn read_payloads(cx: &Context, module: &Module) -> Result<Vec<PayloadQualifiers>> {
    let mut payloads = Vec::new();
    read_each(cx, module, names::PAYLOAD_ANNOTATIONS, |node| {
        let (tag, pairs) = tag_and_pairs(node)?;
        if tag != STRUCTS_TAG {
            return Err(malformed!("the tag is {tag}, not {STRUCTS_TAG}"));
        }
        for &[ty, fields] in pairs {
            let fields = Field::new(cx, fields, "list of qualifiers");
            payloads.push(read_payload(Field::new(cx, ty, "payload"), fields)?);
        }
        Ok(())
    })?;
    Ok(payloads)
}

fn read_payload(ty: Field<'_>, fields: Field<'_>) -> Result<PayloadQualifiers> {
    let cx = ty.cx;
    let mut payload = PayloadQualifiers::new(cx.constant_type(ty.constant()?), []);
    let TypeKind::Struct { fields: types, .. } = cx.type_kind(payload.ty) else {
        return Err(ty.is_not("a struct").into());
    };
    let fields = fields.items("qualifier")?;
    if fields.len() != types.len() {
        let name = payload.ty.display(cx);
        return Err(malformed!(
            "`{name}` has {} fields but {} qualifiers",
            types.len(),
            fields.len()
        ));
    }
    for (position, field) in fields.enumerate() {
        let mut access = 0;
        for property in field.tagged()? {
            match property? {
                (ACCESS_TAG, value) => access = Field::new(cx, value, "access mask").u32()?,
                (tag, value) => payload.other_properties.push((position, tag, value)),
            }
        }
        payload.fields.push(PayloadAccess::from_bits_retain(access));
    }
    Ok(payload)
}

/// The one node of `!dx.dxrPayloadAnnotations`, or `None` if there are no payloads.
pub fn write_payloads(cx: &Context, payloads: &[PayloadQualifiers]) -> Option<Metadata> {
    let pairs = payloads.iter().flat_map(|payload| {
        let mut others = payload.other_properties.iter().peekable();
        let fields = payload.fields.iter().enumerate().map(|(position, access)| {
            let mut list = Tagged::new(cx);
            list.constant(ACCESS_TAG, access.bits());
            while let Some(&(_, tag, value)) = others.next_if(|other| other.0 == position) {
                list.node(tag, value);
            }
            list.finish()
        });
        [cx.md_constant(cx.undef(payload.ty)), cx.md_tuple(fields)]
    });
    (!payloads.is_empty())
        .then(|| cx.md_tuple([cx.md_constant(STRUCTS_TAG)].into_iter().chain(pairs)))
}
