//! Shortcuts for the instructions that make up most of a shader.
//!
//! Each takes a record only if its operands are defined and have just the types that are wanted. Any other
//! goes the long way, which also names what is wrong with it.

use super::function::FunctionReader;
use super::{Fields, Typed};
use crate::bitcode::codes::{self, call_bits};
use crate::body::NewInst;
use crate::inst::Operation;
use crate::{CallingConvention, Inst, Type, TypeKind};

impl FunctionReader<'_, '_> {
    /// An operand that has been defined.
    #[inline(always)]
    fn earlier(&self, distance: u64) -> Option<Typed> {
        let values = &self.reader.values;
        values.get(values.len().wrapping_sub(usize::try_from(distance).ok()?)).copied()
    }

    /// Arithmetic on `float` or `i32`.
    #[inline(always)]
    pub(super) fn plain_binary(&mut self, fields: &[u64]) -> Option<(Inst, Type)> {
        let cx = self.reader.cx;
        let (lhs, rhs, code, flags) = match *fields {
            [lhs, rhs, code] => (lhs, rhs, code, 0),
            [lhs, rhs, code, flags] => (lhs, rhs, code, flags),
            _ => return None,
        };
        let (Typed { value: lhs, ty }, rhs) = (self.earlier(lhs)?, self.earlier(rhs)?);
        if ty != rhs.ty || (ty != cx.f32() && ty != cx.i32()) {
            return None;
        }
        let (op, flags) = codes::decode_binary(code, flags, ty == cx.f32())?;
        let values = [lhs, rhs.value];
        let new = NewInst::new(Operation::Binary(op, flags), ty, &values);
        Some((self.body.append(self.body.block_at(self.current), new), ty))
    }

    /// A field of a struct.
    #[inline(always)]
    pub(super) fn plain_extract(&mut self, fields: &[u64]) -> Option<(Inst, Type)> {
        let &[aggregate, index] = fields else { return None };
        let (aggregate, index) = (self.earlier(aggregate)?, u32::try_from(index).ok()?);
        let TypeKind::Struct { fields, .. } = self.reader.cx.type_kind(aggregate.ty) else {
            return None;
        };
        let (ty, values, indices) = (*fields.get(index as usize)?, [aggregate.value], [index]);
        let new =
            NewInst { indices: &indices, ..NewInst::new(Operation::ExtractValue, ty, &values) };
        Some((self.body.append(self.body.block_at(self.current), new), ty))
    }

    /// A call in the default convention, as that of an op is.
    #[inline(always)]
    pub(super) fn plain_call(&mut self, fields: &[u64]) -> Option<(Inst, Type)> {
        let cx = self.reader.cx;
        let &[attributes, call_bits::STATES_TYPE, stated, callee, ref args @ ..] = fields else {
            return None;
        };
        let attributes = self.reader.attribute_list(&mut Fields(&[attributes])).ok()?;
        let stated = *self.reader.types.get(usize::try_from(stated).ok()?)?;
        let callee = self.earlier(callee).filter(|callee| cx.pointee(callee.ty) == Some(stated))?;
        let TypeKind::Function { result, params, .. } = cx.type_kind(stated) else { return None };
        if params.len() != args.len() {
            return None;
        }
        self.values.clear();
        for (&arg, &param) in args.iter().zip(params) {
            // Metadata has numbers of its own.
            let arg =
                self.earlier(arg).filter(|arg| arg.ty == param && param != cx.metadata_type())?;
            self.values.push(arg.value);
        }
        self.values.push(callee.value);
        let op =
            Operation::Call { attributes, convention: CallingConvention::default(), tail: None };
        let new = NewInst::new(op, result, &self.values);
        Some((self.body.append(self.body.block_at(self.current), new), result))
    }
}
