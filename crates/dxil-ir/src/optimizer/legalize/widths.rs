//! Integer promotion: arithmetic on `i8`, and on other widths that DXIL lacks, moves to `i32` or `i64`.
//!
//! Each narrow value gets a promoted one whose high bits are zero. The narrow ones are then dead code.

use crate::body::NewInst;
use crate::body::edit::Replacements;
use crate::eval::truncate;
use crate::inst::Operation;
use crate::optimizer::cursor::Cursor;
use crate::{BinaryOp, Body, CastOp, Cfg, Context, HandleMap, Inst, IntPredicate, Type, Value};

/// The type that stands in for an integer type that DXIL lacks.
#[inline]
pub(in crate::optimizer) fn wider_int(cx: &Context, ty: Type) -> Option<Type> {
    match cx.int_bits(ty)? {
        1 | 16 | 32 | 64.. => None,
        ..32 => Some(cx.i32()),
        _ => Some(cx.i64()),
    }
}

pub(in crate::optimizer) fn widen_ints(cx: &Context, body: &mut Body, cfg: &Cfg) {
    let is_narrow = |ty| ty != cx.i32() && ty != cx.f32() && wider_int(cx, ty).is_some();
    let is_affected = |&inst: &Inst| {
        let has_narrow =
            |values: &[Value]| values.iter().any(|&value| is_narrow(body.value_type(cx, value)));
        match body.operation(inst) {
            Operation::Binary(..) | Operation::Select | Operation::Phi => {
                is_narrow(body.inst_type(inst))
            }
            Operation::Cast(_) => has_narrow(&[inst.into(), body.operands(inst)[0]]),
            Operation::ICmp(_) | Operation::Switch | Operation::GetElementPtr { .. } => {
                has_narrow(body.operands(inst))
            }
            _ => false,
        }
    };
    let order = cfg.reverse_postorder().iter().flat_map(|&block| body.insts(block));
    let insts: Vec<Inst> = order.filter(is_affected).collect();
    let Some(&before) = insts.first() else { return };
    let mut widener = Widener { at: Cursor { cx, body, before }, promoted: HandleMap::new() };
    let mut values = Replacements::default();
    for &inst in &insts {
        widener.at.before = inst;
        match widener.widen(inst) {
            Some(wide) if is_narrow(widener.at.body.inst_type(inst)) => {
                widener.promoted[inst] = Some(wide)
            }
            Some(same) => values.insert(inst.into(), same),
            None => {}
        }
    }
    for inst in insts {
        widener.fill_phi(inst);
    }
    values.apply(cx, body);
}

struct Widener<'a> {
    at: Cursor<'a>,
    promoted: HandleMap<Inst, Option<Value>>,
}

impl Widener<'_> {
    /// A value at a legal width, extended with zeros.
    fn unsigned(&mut self, value: Value) -> Value {
        let cx = self.at.cx;
        let Some(wide) = wider_int(cx, self.at.type_of(value)) else { return value };
        let constant = cx.as_uint(value).map(|number| cx.const_int(wide, number).into());
        let known = constant.or_else(|| self.promoted[value.as_inst()?]);
        known.unwrap_or_else(|| self.at.resize(value, wide, CastOp::ZExt))
    }

    /// A value at a legal width, extended with its sign.
    fn signed(&mut self, value: Value) -> Value {
        let (cx, wide) = (self.at.cx, self.unsigned(value));
        let bits = |value| cx.int_bits(self.at.type_of(value)).unwrap_or(0);
        let shift = u64::from(bits(wide) - bits(value));
        let high = self.at.with_constant(BinaryOp::Shl, wide, shift);
        self.at.with_constant(BinaryOp::AShr, high, shift)
    }

    /// The promoted form of a narrow result, or what takes the place of a legal one.
    fn widen(&mut self, inst: Inst) -> Option<Value> {
        use BinaryOp::{AShr, SDiv, SRem};
        use IntPredicate::{Sge, Sgt, Sle, Slt};
        let (cx, op, ty) = (self.at.cx, self.at.body.operation(inst), self.at.body.inst_type(inst));
        let wide = wider_int(cx, ty).unwrap_or(ty);
        let is_signed = matches!(
            op,
            Operation::Binary(SDiv | SRem | AShr, _)
                | Operation::ICmp(Sgt | Sge | Slt | Sle)
                | Operation::Cast(CastOp::SExt | CastOp::SiToFp)
                | Operation::GetElementPtr { .. }
        );
        if op == Operation::Phi {
            return Some(self.at.add(op, wide, &[]));
        }
        let mut operands = self.at.body.operands(inst).to_vec();
        for operand in &mut operands {
            *operand = if is_signed { self.signed(*operand) } else { self.unsigned(*operand) };
        }
        let result = match op {
            Operation::Binary(op, _) => self.at.binary(op, operands[0], operands[1]),
            Operation::Cast(CastOp::Trunc | CastOp::ZExt) => {
                self.at.resize(operands[0], wide, CastOp::ZExt)
            }
            Operation::Cast(CastOp::SExt) => self.at.resize(operands[0], wide, CastOp::SExt),
            Operation::Cast(CastOp::Bitcast)
                if wide == ty || cx.int_bits(self.at.type_of(operands[0])).is_none() =>
            {
                return None;
            }
            _ if wide == ty => {
                self.at.body.operands_mut(inst).copy_from_slice(&operands);
                return None;
            }
            _ => self.at.add(op, wide, &operands),
        };
        let mask = cx.int_bits(ty).filter(|_| wide != ty).map(|bits| truncate(u64::MAX, bits));
        Some(mask.map_or(result, |mask| self.at.with_constant(BinaryOp::And, result, mask)))
    }

    fn fill_phi(&mut self, phi: Inst) {
        let is_phi = self.at.body.operation(phi) == Operation::Phi;
        let Some(wide_phi) = self.promoted[phi].filter(|_| is_phi).and_then(Value::as_inst) else {
            return;
        };
        let blocks = self.at.body.block_operands(phi).to_vec();
        let mut values = self.at.body.operands(phi).to_vec();
        for (value, &from) in values.iter_mut().zip(&blocks) {
            self.at.before = self.at.body.last_inst(from).expect("a block has a terminator");
            *value = self.unsigned(*value);
        }
        let new = NewInst::new(Operation::Phi, self.at.body.inst_type(wide_phi), &values);
        self.at.body.rewrite(wide_phi, NewInst { blocks: &blocks, ..new });
    }
}
