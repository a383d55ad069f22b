//! Writes instructions, as `AssemblyWriter::printInstruction` in DXC's `AsmWriter.cpp` does.

use super::Writer;
use super::numbering::Locals;
use crate::inst::Operation;
use crate::text::words::MATH_FLAGS;
use crate::{
    Align, AttributeList, AttributeTarget, BinaryOp, Block, Inst, InstRef, MathFlags, MemoryAccess,
    Type, TypeKind, Value,
};

impl Writer<'_> {
    #[inline(always)]
    pub(super) fn inst(&mut self, locals: &Locals<'_>, it: InstRef<'_>) {
        let (body, inst, op, ty) = (locals.body, it.inst(), it.operation(), it.ty());
        if ty != self.cx.void() {
            self.value(locals, inst.into());
            self.out.put(" = ");
        }
        if let (&Operation::Binary(binary, flags), &[lhs, rhs]) = (op, it.operands())
            && self.type_of(locals, lhs) == Some(ty)
            && self.type_of(locals, rhs) == Some(ty)
        {
            self.binary_heading(binary, flags, ty);
            self.value(locals, lhs);
            self.out.put(", ");
            self.value(locals, rhs);
        } else if let Some((callee, args)) = it.call() {
            self.call(locals, *op, ty, callee, args);
        } else {
            self.other_inst(locals, inst, *op, ty);
        }
        if let Some(location) = it.location() {
            self.out.put(", !dbg ");
            self.metadata(Some(location));
        }
        if !body.attachments(inst).is_empty() {
            self.attachments(body.attachments(inst), ", ");
        }
    }

    /// Writes the words before the operands of an instruction or a constant expression.
    pub(super) fn operation(&mut self, op: Operation) {
        if let Operation::Call { tail: Some(tail), .. } = op {
            self.out.put(tail.keyword()).put(" ");
        }
        self.out.put(op.keyword());
        match op {
            Operation::Binary(_, flags) => self.math_flags(flags),
            Operation::ICmp(predicate) => self.flag(true, predicate.keyword()),
            Operation::FCmp(predicate, flags) => {
                self.math_flags(flags);
                self.flag(true, predicate.keyword());
            }
            Operation::GetElementPtr { in_bounds } => self.flag(in_bounds, "inbounds"),
            Operation::Load(access) | Operation::Store(access) => {
                self.flag(access.ordering.is_some(), "atomic");
                self.flag(access.volatile, "volatile");
            }
            Operation::CmpXchg { access, weak, .. } => {
                self.flag(weak, "weak");
                self.flag(access.volatile, "volatile");
            }
            Operation::AtomicRmw(op, access) => {
                self.flag(access.volatile, "volatile");
                self.flag(true, op.keyword());
            }
            Operation::Call { convention, attributes, .. } => {
                self.convention(convention);
                self.attributes(attributes, AttributeTarget::Result);
            }
            _ => {}
        }
    }

    /// Writes a start such as `fmul fast float `, or copies it from the operator's last use if that had the same.
    #[inline]
    fn binary_heading(&mut self, op: BinaryOp, flags: MathFlags, ty: Type) {
        if let Some(earlier) = &self.earlier
            && let Some((last_flags, last_type, range)) = &earlier.headings[op as usize]
            && (*last_flags, *last_type) == (flags, ty)
        {
            return self.out.repeat(range.clone());
        }
        self.new_binary_heading(op, flags, ty);
    }

    #[inline(never)]
    fn new_binary_heading(&mut self, op: BinaryOp, flags: MathFlags, ty: Type) {
        let start = self.out.len();
        self.operation(Operation::Binary(op, flags));
        self.out.put(" ");
        self.ty(ty);
        let heading = Some((flags, ty, start..self.out.put(" ").len()));
        if let Some(earlier) = &mut self.earlier {
            earlier.headings[op as usize] = heading;
        }
    }

    fn math_flags(&mut self, mut flags: MathFlags) {
        if flags.is_fast() {
            flags |= MathFlags::FAST;
        }
        for (flag, keyword) in MATH_FLAGS {
            if flags.is_empty() {
                break;
            }
            if flags.contains(flag) {
                self.flag(true, keyword);
                flags.remove(flag);
            }
        }
    }

    #[inline(never)]
    fn other_inst(&mut self, locals: &Locals<'_>, inst: Inst, op: Operation, ty: Type) {
        self.operation(op);
        self.operands(locals, inst, op, ty);
        self.trailer(op);
    }

    fn operands(&mut self, locals: &Locals<'_>, inst: Inst, op: Operation, ty: Type) {
        let (body, operands) = (locals.body, locals.body.operands(inst));
        if !matches!(op, Operation::Fence(_) | Operation::Unreachable) {
            self.out.put(" ");
        }
        match (op, operands) {
            (Operation::Binary(..) | Operation::ICmp(_) | Operation::FCmp(..), &[lhs, rhs])
                if self.type_of(locals, lhs) == self.type_of(locals, rhs) =>
            {
                self.typed_value(locals, lhs);
                self.out.put(", ");
                self.value(locals, rhs);
            }
            (Operation::Cast(_), _) => {
                self.typed_values(locals, operands);
                self.out.put(" to ");
                self.ty(ty);
            }
            (Operation::ExtractValue | Operation::InsertValue, _) => {
                self.typed_values(locals, operands);
                for &index in body.indices(inst) {
                    self.out.put(", ").number(index);
                }
            }
            (Operation::GetElementPtr { .. }, &[pointer, ..]) => {
                self.pointee(self.type_of(locals, pointer));
                self.typed_values(locals, operands);
            }
            (Operation::Alloca { ty, .. }, &[count]) => {
                self.ty(ty);
                if count != self.cx.constant(1u32).into() {
                    self.out.put(", ");
                    self.typed_value(locals, count);
                }
            }
            (Operation::Load(_), _) => {
                self.ty(ty);
                self.out.put(", ");
                self.typed_values(locals, operands);
            }
            (Operation::Phi, _) => self.phi(locals, ty, operands, body.block_operands(inst)),
            (Operation::Return, []) => _ = self.out.put("void"),
            (Operation::Jump | Operation::Branch, _) => {
                self.typed_values(locals, operands);
                for (position, &target) in body.block_operands(inst).iter().enumerate() {
                    self.target(locals, operands.len() + position, target);
                }
            }
            (Operation::Switch, [value, cases @ ..]) => {
                let targets = body.block_operands(inst);
                self.typed_value(locals, *value);
                self.target(locals, 1, targets[0]);
                self.out.put(" [");
                for (&case, &target) in cases.iter().zip(&targets[1..]) {
                    self.out.put("\n    ");
                    self.typed_value(locals, case);
                    self.target(locals, 1, target);
                }
                self.out.put("\n  ]");
            }
            _ => self.typed_values(locals, operands),
        }
    }

    fn typed_values(&mut self, locals: &Locals<'_>, values: &[Value]) {
        for (position, &value) in values.iter().enumerate() {
            self.out.separate(position);
            self.typed_value(locals, value);
        }
    }

    /// Writes a block as the operand at `position`.
    fn target(&mut self, locals: &Locals<'_>, position: usize, block: Block) {
        self.out.separate(position).put("label ");
        self.block(locals, block);
    }

    fn phi(&mut self, locals: &Locals<'_>, ty: Type, values: &[Value], blocks: &[Block]) {
        self.ty(ty);
        self.out.put(" ");
        for (position, (&value, &block)) in values.iter().zip(blocks).enumerate() {
            self.out.separate(position).put("[ ");
            self.value(locals, value);
            self.out.put(", ");
            self.block(locals, block);
            self.out.put(" ]");
        }
    }

    /// Writes a start such as `call float @f(`, or copies it from the function's last call if that had the same.
    fn call_heading(&mut self, locals: &Locals<'_>, op: Operation, result: Type, callee: Value) {
        let constant = callee.as_constant();
        if let (Some(earlier), Some(constant)) = (&self.earlier, constant)
            && let Some((last_op, last_type, range)) = &earlier.calls[constant]
            && (*last_op, *last_type) == (op, result)
        {
            return self.out.repeat(range.clone());
        }
        let start = self.out.len();
        self.operation(op);
        self.out.put(" ");
        // A variadic function's type cannot be inferred from the arguments, so it is written in full.
        let is_variadic =
            |&ty: &Type| matches!(self.cx.type_kind(ty), TypeKind::Function { variadic: true, .. });
        let function_type = self.type_of(locals, callee).and_then(|ty| self.cx.pointee(ty));
        self.ty(function_type.filter(is_variadic).unwrap_or(result));
        self.out.put(" ");
        self.value(locals, callee);
        let heading = Some((op, result, start..self.out.put("(").len()));
        if let (Some(earlier), Some(constant)) = (&mut self.earlier, constant) {
            earlier.calls[constant] = heading;
        }
    }

    #[inline(never)]
    fn call(
        &mut self,
        locals: &Locals<'_>,
        op: Operation,
        result: Type,
        callee: Value,
        args: &[Value],
    ) {
        let Operation::Call { attributes, .. } = op else { return };
        self.call_heading(locals, op, result, callee);
        if attributes == AttributeList::EMPTY {
            self.typed_values(locals, args);
        } else {
            for (position, &arg) in args.iter().enumerate() {
                self.out.separate(position);
                self.known_type(self.type_of(locals, arg));
                self.attributes(attributes, AttributeTarget::Param(position as u32));
                self.out.put(" ");
                self.value(locals, arg);
            }
        }
        self.out.put(")");
        self.group_reference(attributes);
    }

    /// Writes the orderings and the alignment that follow the operands.
    fn trailer(&mut self, op: Operation) {
        match op {
            Operation::Alloca { align, .. } => self.align(align, ", "),
            Operation::Load(access) | Operation::Store(access) => {
                self.ordering(access);
                self.align(access.align, ", ");
            }
            Operation::CmpXchg { access, failure, .. } => {
                self.ordering(access);
                self.flag(true, failure.keyword());
            }
            Operation::AtomicRmw(_, access) | Operation::Fence(access) => self.ordering(access),
            _ => {}
        }
    }

    fn ordering(&mut self, access: MemoryAccess) {
        if let Some(ordering) = access.ordering {
            self.flag(access.single_thread, "singlethread");
            self.flag(true, ordering.keyword());
        }
    }

    pub(super) fn align(&mut self, align: Align, separator: &str) {
        if let Some(bytes) = align.bytes() {
            self.out.put(separator).put("align ").number(bytes);
        }
    }
}
