//! `!dx.dxrPayloadAnnotations`: a tag, and then each payload type with the qualifiers of its fields.

use dxil_ir::{Context, Metadata, TypeKind};

use super::record::{Field, Tagged};
use crate::error::{Result, malformed};
use crate::{PayloadAccess, PayloadQualifiers};

const STRUCTS_TAG: u32 = 0;
const ACCESS_TAG: u32 = 0;

pub(super) fn read(node: Field<'_>) -> Result<Vec<PayloadQualifiers>> {
    let items: Vec<_> = node.items("tag")?.collect();
    let Some((tag, (pairs, []))) = items.split_first().map(|(tag, rest)| (tag, rest.as_chunks()))
    else {
        return Err(node.is_not("a tag and then pairs of a type and its qualifiers"));
    };
    match tag.u32()? {
        STRUCTS_TAG => pairs.iter().map(|&[ty, fields]| read_payload(ty, fields)).collect(),
        tag => Err(malformed!("the tag is {tag}, not {STRUCTS_TAG}")),
    }
}

fn read_payload(ty: Field<'_>, fields: Field<'_>) -> Result<PayloadQualifiers> {
    let (cx, ty) = (ty.cx, ty.named("payload"));
    let mut payload = PayloadQualifiers::new(cx.constant_type(ty.constant()?), []);
    let TypeKind::Struct { fields: types, .. } = cx.type_kind(payload.ty) else {
        return Err(ty.is_not("a struct"));
    };
    let fields = fields.named("list of qualifiers").items("qualifier")?;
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

pub(super) fn write(cx: &Context, payloads: &[PayloadQualifiers]) -> Option<Metadata> {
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
