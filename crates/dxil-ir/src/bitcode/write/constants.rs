//! Writes a block of constants.

use super::numbering::{Counted, is_data};
use super::{Writer, bits_for};
use crate::bitcode::abbreviation::Encoding::{Array, Char6, Fixed, Literal};
use crate::bitcode::abbreviation::is_char6;
use crate::bitcode::codes::{self, block, constant, encode_signed};
use crate::bitcode::shared::SharedAbbreviations;
use crate::bitcode::stream_writer::Abbreviation;
use crate::eval::sign_extend;
use crate::inst::Operation;
use crate::{Constant, ConstantExpr, ConstantKind, Type, TypeKind};

/// The abbreviations that only the module's block of constants has.
#[derive(Clone, Copy)]
struct Lists {
    aggregate: Abbreviation<3>,
    string: Abbreviation<3>,
    c_string_7: Abbreviation<3>,
    c_string_6: Abbreviation<3>,
}

impl Writer<'_> {
    /// Writes the constants from position `start` on.
    pub(super) fn write_constants(&mut self, start: usize, is_module: bool) {
        let end = self.numbers.constants.len();
        if start == end {
            return;
        }
        let open = self.out.enter(block::CONSTANTS, 4, SharedAbbreviations::CONSTANTS);
        let lists = is_module.then(|| Lists {
            aggregate: self.out.define([
                Literal(constant::AGGREGATE),
                Array,
                Fixed(bits_for(end as u64)),
            ]),
            string: self.out.define([Literal(constant::STRING), Array, Fixed(8)]),
            c_string_7: self.out.define([Literal(constant::C_STRING), Array, Fixed(7)]),
            c_string_6: self.out.define([Literal(constant::C_STRING), Array, Char6]),
        });
        let (mut current, mut bits) = (None, 0);
        for position in start..end {
            let Counted { constant, ty, .. } = self.numbers.constants[position];
            if current.replace(ty) != Some(ty) {
                self.out.abbreviated(self.shared.set_type(), [constant::SET_TYPE, self.ty(ty)]);
                bits = self.cx.int_bits(ty).unwrap_or(0);
            }
            match self.cx.constant_kind(constant) {
                ConstantKind::Null
                | ConstantKind::Int(0)
                | ConstantKind::Float(0)
                | ConstantKind::WideInt([0, 0]) => {
                    self.out.record(constant::NULL, &[]);
                }
                ConstantKind::Undef => self.out.record(constant::UNDEF, &[]),
                ConstantKind::Int(value) => {
                    self.out.abbreviated(
                        self.shared.integer(),
                        [constant::INTEGER, encode_signed(sign_extend(value, bits))],
                    );
                }
                ConstantKind::WideInt(words) => {
                    let len = if words[1] == 0 { 1 } else { 2 };
                    self.out.record(
                        constant::WIDE_INTEGER,
                        &words.map(|word| encode_signed(word as i64))[..len],
                    );
                }
                ConstantKind::Float(value) => self.out.record(constant::FLOAT, &[value]),
                ConstantKind::Aggregate(members) if is_data(self.cx, ty, members) => {
                    self.write_data(ty, members, lists)
                }
                ConstantKind::Aggregate(members) => {
                    self.fields.extend(members.iter().map(|&member| self.numbers.constant(member)));
                    self.write_list(constant::AGGREGATE, lists.map(|lists| lists.aggregate));
                }
                ConstantKind::Expr(expr) => self.write_expression(ty, expr),
                ConstantKind::Variable(_) | ConstantKind::Function(_) => {
                    unreachable!("globals are numbered first")
                }
            }
        }
        self.out.leave(open);
    }

    fn write_list(&mut self, code: u64, abbreviation: Option<Abbreviation<3>>) {
        let Some(abbreviation) = abbreviation else { return self.flush(code) };
        self.out.abbreviated_list(abbreviation, &[code], &self.fields);
        self.fields.clear();
    }

    fn write_data(&mut self, ty: Type, members: &[Constant], lists: Option<Lists>) {
        let cx = self.cx;
        self.fields.extend(members.iter().map(|&member| match cx.constant_kind(member) {
            ConstantKind::Int(bits) | ConstantKind::Float(bits) => bits,
            _ => 0,
        }));
        if !matches!(cx.type_kind(ty), TypeKind::Array { element, .. } if element == cx.i8()) {
            return self.flush(constant::DATA);
        }
        let bytes: Vec<u8> = self.fields.iter().map(|&byte| byte as u8).collect();
        let Some(text) = bytes.strip_suffix(&[0]).filter(|text| !text.contains(&0)) else {
            return self.write_list(constant::STRING, lists.map(|lists| lists.string));
        };
        self.fields.pop();
        let lists = lists.filter(|_| text.is_ascii());
        self.write_list(
            constant::C_STRING,
            lists.map(|lists| if is_char6(text) { lists.c_string_6 } else { lists.c_string_7 }),
        );
    }

    fn write_expression(&mut self, ty: Type, expr: ConstantExpr<'_>) {
        let Self { cx, numbers, out, fields, .. } = self;
        let parts: smallvec::SmallVec<[Constant; 4]> = ConstantKind::Expr(expr).parts().collect();
        let first = cx.constant_type(parts[0]);
        // Each record's code, the operands that follow their types, and the fields before and after the operands.
        let (code, typed, before, after) = match expr.op {
            Operation::Cast(op) => {
                let record =
                    [constant::CAST, op.code(), numbers.ty(first), numbers.constant(parts[0])];
                return out.abbreviated(self.shared.constant_cast(), record);
            }
            Operation::Binary(op, flags) => {
                let (code, flags) = codes::encode_binary(op, flags);
                (constant::BINARY, 0..0, Some(code), (flags != 0).then_some(flags))
            }
            Operation::GetElementPtr { in_bounds } => {
                let code = if in_bounds { constant::IN_BOUNDS_GEP } else { constant::GEP };
                (code, 0..parts.len(), cx.pointee(first).map(|pointee| numbers.ty(pointee)), None)
            }
            Operation::Select => (constant::SELECT, 0..0, None, None),
            Operation::ExtractElement => (constant::EXTRACT_ELEMENT, 0..2, None, None),
            Operation::InsertElement => (constant::INSERT_ELEMENT, 2..3, None, None),
            Operation::ShuffleVector if first == ty => (constant::SHUFFLE, 0..0, None, None),
            Operation::ShuffleVector => (constant::RESIZING_SHUFFLE, 0..1, None, None),
            Operation::ICmp(predicate) => (constant::COMPARE, 0..1, None, Some(predicate.code())),
            Operation::FCmp(predicate, _) => {
                (constant::COMPARE, 0..1, None, Some(predicate.code()))
            }
            op => unreachable!("`{}` is no constant expression", op.keyword()),
        };
        fields.extend(before);
        for (position, &part) in parts.iter().enumerate() {
            fields.extend(typed.contains(&position).then(|| numbers.ty(cx.constant_type(part))));
            fields.push(numbers.constant(part));
        }
        fields.extend(after);
        self.flush(code);
    }
}
