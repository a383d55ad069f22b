//! Writes the tables of attributes and of types.

use super::{StructNames, Writer, signed_char, write_string_record};
use crate::bitcode::abbreviation::Encoding::{Array, Char6, Fixed, Literal, Vbr};
use crate::bitcode::abbreviation::is_char6;
use crate::bitcode::codes::{self, attribute, attribute_form, block, ty};
use crate::{AddressSpace, Attribute, TypeKind};

impl Writer<'_> {
    pub(super) fn write_attributes(&mut self) {
        let Self { cx, out, numbers, fields, .. } = self;
        if numbers.attribute_lists.is_empty() {
            return;
        }
        let open = out.enter(block::ATTRIBUTE_GROUPS, 3, 0);
        for (group, number) in numbers.attribute_groups.iter().zip(1..) {
            fields.extend([number, codes::encode_target(group[0].target)]);
            for stored in *group {
                match cx.load_attribute(stored) {
                    Attribute::Flag(kind) => {
                        fields.extend([attribute_form::FLAG, kind.raw().into()])
                    }
                    Attribute::Number(kind, number) => {
                        fields.extend([attribute_form::NUMBER, kind.raw().into(), number])
                    }
                    Attribute::Text(key, value) => {
                        fields.push(if value.is_empty() {
                            attribute_form::KEY
                        } else {
                            attribute_form::KEY_AND_VALUE
                        });
                        fields.extend(key.iter().copied().map(signed_char).chain([0]));
                        if !value.is_empty() {
                            fields.extend(value.iter().copied().map(signed_char).chain([0]));
                        }
                    }
                }
            }
            out.record(attribute::GROUP, fields);
            fields.clear();
        }
        out.leave(open);

        let open = out.enter(block::ATTRIBUTE_LISTS, 3, 0);
        for groups in &numbers.attribute_lists {
            fields.extend(groups.iter().copied().map(u64::from));
            out.record(attribute::LIST, fields);
            fields.clear();
        }
        out.leave(open);
    }

    pub(super) fn write_types(&mut self, struct_names: StructNames<'_, '_>) {
        let Self { cx, out, numbers, fields: parts, .. } = self;
        let number = Fixed(self.shared.type_bits);
        let open = out.enter(block::TYPES, 4, 0);
        let pointer = out.define([Literal(ty::POINTER), number, Literal(0)]);
        let function = out.define([Literal(ty::FUNCTION), Fixed(1), Array, number]);
        let literal_struct = out.define([Literal(ty::LITERAL_STRUCT), Fixed(1), Array, number]);
        let struct_name = out.define([Literal(ty::STRUCT_NAME), Array, Char6]);
        let named_struct = out.define([Literal(ty::NAMED_STRUCT), Fixed(1), Array, number]);
        let array = out.define([Literal(ty::ARRAY), Vbr(8), number]);
        out.record(ty::COUNT, &[numbers.types.len() as u64]);
        for &ty in &numbers.types {
            let kind = cx.type_kind(ty);
            parts.extend(kind.parts().map(|part| numbers.ty(part)));
            match kind {
                TypeKind::Void => out.record(ty::VOID, &[]),
                TypeKind::Label => out.record(ty::LABEL, &[]),
                TypeKind::Metadata => out.record(ty::METADATA, &[]),
                TypeKind::Int(bits) => out.record(ty::INTEGER, &[bits.into()]),
                TypeKind::Float(16) => out.record(ty::HALF, &[]),
                TypeKind::Float(32) => out.record(ty::FLOAT, &[]),
                TypeKind::Float(_) => out.record(ty::DOUBLE, &[]),
                TypeKind::Foreign(foreign) => out.record(foreign.raw().into(), &[]),
                TypeKind::Pointer { space: AddressSpace::DEFAULT, .. } => {
                    out.abbreviated(pointer, [ty::POINTER, parts[0], 0]);
                }
                TypeKind::Pointer { space, .. } => {
                    out.record(ty::POINTER, &[parts[0], space.raw().into()])
                }
                TypeKind::Array { len, .. } => out.abbreviated(array, [ty::ARRAY, len, parts[0]]),
                TypeKind::Vector { len, .. } => out.record(ty::VECTOR, &[len.into(), parts[0]]),
                TypeKind::Function { variadic, .. } => {
                    out.abbreviated_list(function, &[ty::FUNCTION, variadic.into()], parts);
                }
                TypeKind::Struct { name: None, packed, .. } => {
                    let head = [ty::LITERAL_STRUCT, packed.into()];
                    out.abbreviated_list(literal_struct, &head, parts);
                }
                TypeKind::Struct { name: Some(name), packed, opaque, .. } => {
                    let name = struct_names(ty).unwrap_or(name);
                    if !is_char6(name) {
                        write_string_record(out, ty::STRUCT_NAME, name);
                    } else if !name.is_empty() {
                        out.abbreviated_list(struct_name, &[ty::STRUCT_NAME], name);
                    }
                    if opaque {
                        out.record(ty::OPAQUE, &[0])
                    } else {
                        let head = [ty::NAMED_STRUCT, packed.into()];
                        out.abbreviated_list(named_struct, &head, parts)
                    }
                }
            }
            parts.clear();
        }
        out.leave(open);
    }
}
