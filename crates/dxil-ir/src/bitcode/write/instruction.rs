//! Writes one instruction, as `WriteInstruction` in DXC's `BitcodeWriter.cpp` does.

use super::function::FunctionWriter;
use crate::bitcode::codes::{self, alloca_bits, call_bits, inst};
use crate::bitcode::stream_writer::Abbreviation;
use crate::inst::Operation;
use crate::{InstRef, MemoryAccess, TailCall, TypeKind, Value};

impl FunctionWriter<'_, '_> {
    #[inline(always)]
    pub(super) fn write_instruction(&mut self, it: InstRef<'_>) {
        let (body, shared) = (self.body, self.writer.shared);
        let (inst, values, ty) = (it.inst(), it.operands(), it.ty());
        let code = match *it.operation() {
            Operation::Call { attributes, convention, tail } => {
                let tail = match tail {
                    None => 0,
                    Some(TailCall::Tail) => call_bits::TAIL,
                    Some(TailCall::MustTail) => call_bits::TAIL | call_bits::MUST_TAIL,
                };
                let bits = u64::from(convention.raw()) << 1 & call_bits::CONVENTION
                    | tail
                    | call_bits::STATES_TYPE;
                self.put([self.writer.numbers.attribute_list(attributes), bits]);
                self.put_call(values);
                inst::CALL
            }
            Operation::Binary(op, flags) => {
                self.put_pair(values);
                let (code, flags) = codes::encode_binary(op, flags);
                self.put([code]);
                if flags == 0 {
                    return self.finish(inst::BINARY, shared.binary());
                }
                self.put([flags]);
                return self.finish(inst::BINARY, shared.binary_with_flags());
            }
            Operation::Cast(op) => {
                self.put_typed(values[0]);
                self.put([self.writer.ty(ty), op.code()]);
                return self.finish(inst::CAST, shared.cast());
            }
            Operation::ICmp(predicate) => {
                self.put_pair(values);
                self.put([predicate.code()]);
                inst::COMPARE
            }
            Operation::FCmp(predicate, flags) => {
                self.put_pair(values);
                self.put([predicate.code()]);
                if !flags.is_empty() {
                    self.put([flags.bits().into()]);
                }
                inst::COMPARE
            }
            Operation::Select => {
                self.put_pair(&values[1..]);
                self.put_typed(values[0]);
                inst::SELECT
            }
            op @ (Operation::ExtractValue | Operation::InsertValue) => {
                self.put_all_typed(values);
                self.writer.fields.extend(body.indices(inst).iter().map(|&index| u64::from(index)));
                if op == Operation::ExtractValue { inst::EXTRACT_VALUE } else { inst::INSERT_VALUE }
            }
            Operation::ExtractElement => {
                self.put_all_typed(values);
                inst::EXTRACT_ELEMENT
            }
            op @ (Operation::InsertElement | Operation::ShuffleVector) => {
                self.put_pair(values);
                self.put_typed(values[2]);
                if op == Operation::InsertElement { inst::INSERT_ELEMENT } else { inst::SHUFFLE }
            }
            Operation::GetElementPtr { in_bounds } => {
                let head = [inst::GEP, in_bounds.into(), self.pointee_number(values[0])];
                self.put_all_typed(values);
                self.writer.out.abbreviated_list(shared.gep(), &head, &self.writer.fields);
                return self.writer.fields.clear();
            }
            Operation::Alloca { ty, align } => {
                let count = self.number(values[0]).into();
                let bits = align.code() | alloca_bits::STATES_VALUE_TYPE;
                self.put([self.writer.ty(ty), self.type_number(values[0]), count, bits]);
                inst::ALLOCA
            }
            Operation::Load(access) => {
                self.put_typed(values[0]);
                self.put([self.writer.ty(ty), access.align.code(), access.volatile.into()]);
                if !self.put_ordering(access) {
                    return self.finish(inst::LOAD, shared.load());
                }
                inst::ATOMIC_LOAD
            }
            Operation::Store(access) => {
                self.put_all_typed(&[values[1], values[0]]);
                self.put([access.align.code(), access.volatile.into()]);
                if self.put_ordering(access) { inst::ATOMIC_STORE } else { inst::STORE }
            }
            Operation::CmpXchg { access, failure, weak } => {
                self.put_typed(values[0]);
                self.put_pair(&values[1..]);
                self.put([access.volatile.into()]);
                self.put_ordering(access);
                self.put([failure.code(), weak.into()]);
                inst::CMPXCHG
            }
            Operation::AtomicRmw(op, access) => {
                self.put_pair(values);
                self.put([op.code(), access.volatile.into()]);
                self.put_ordering(access);
                inst::ATOMIC_RMW
            }
            Operation::Fence(access) => {
                self.put_ordering(access);
                inst::FENCE
            }
            Operation::Phi => {
                self.put([self.writer.ty(ty)]);
                for (&value, &block) in values.iter().zip(body.block_operands(inst)) {
                    let distance = self.next.wrapping_sub(self.number(value)) as i32;
                    let input = [codes::encode_signed(distance.into()), self.block_number(block)];
                    self.put(input);
                }
                inst::PHI
            }
            Operation::Return => {
                let Some(&value) = values.first() else {
                    return self.finish(inst::RETURN, shared.return_void());
                };
                self.put_typed(value);
                return self.finish(inst::RETURN, shared.return_value());
            }
            Operation::Jump | Operation::Branch => {
                for &block in body.block_operands(inst) {
                    let target = self.block_number(block);
                    self.put([target]);
                }
                if let Some(&condition) = values.first() {
                    self.put_value(condition);
                }
                inst::BRANCH
            }
            Operation::Switch => {
                let blocks = body.block_operands(inst);
                self.put([self.type_number(values[0])]);
                self.put_value(values[0]);
                let default = self.block_number(blocks[0]);
                self.put([default]);
                for (&case, &block) in values.iter().zip(blocks).skip(1) {
                    let case = [self.number(case).into(), self.block_number(block)];
                    self.put(case);
                }
                inst::SWITCH
            }
            Operation::Unreachable => return self.finish(inst::UNREACHABLE, shared.unreachable()),
        };
        self.writer.flush(code);
    }

    #[inline]
    fn put_call(&mut self, values: &[Value]) {
        let cx = self.writer.cx;
        let Some((&callee, args)) = values.split_last() else { return };
        let pointer = self.body.value_type(cx, callee);
        let ty = cx.pointee(pointer).unwrap_or(pointer);
        let fixed =
            if let TypeKind::Function { params, .. } = cx.type_kind(ty) { params.len() } else { 0 };
        let (fixed, variadic) = args.split_at(fixed.min(args.len()));
        self.put([self.writer.ty(ty)]);
        self.put_typed(callee);
        for &arg in fixed {
            self.put_value(arg);
        }
        self.put_all_typed(variadic);
    }

    fn pointee_number(&self, pointer: Value) -> u64 {
        let ty = self.body.value_type(self.writer.cx, pointer);
        self.writer.ty(self.writer.cx.pointee(ty).unwrap_or(ty))
    }

    /// Writes the record in `abbreviation`, unless an operand that is defined later has added its type.
    #[inline(always)]
    fn finish<const N: usize>(&mut self, code: u64, abbreviation: Abbreviation<N>) {
        let writer = &mut *self.writer;
        if writer.fields.len() + 1 != N {
            return writer.flush(code);
        }
        writer.out.abbreviated(
            abbreviation,
            std::array::from_fn(|at| if at == 0 { code } else { writer.fields[at - 1] }),
        );
        writer.fields.clear();
    }

    #[inline]
    fn put<const N: usize>(&mut self, fields: [u64; N]) {
        self.writer.fields.extend_from_slice(&fields);
    }

    /// An operand whose type the reader knows. It counts back from the next value, in 32 bits.
    #[inline]
    fn put_value(&mut self, value: Value) {
        let distance = self.next.wrapping_sub(self.number(value));
        self.put([distance.into()]);
    }

    /// An operand, and its type if it is defined later.
    #[inline(always)]
    fn put_typed(&mut self, value: Value) {
        let number = self.number(value);
        self.put([self.next.wrapping_sub(number).into()]);
        if number >= self.next {
            self.put([self.type_number(value)]);
        }
    }

    fn put_all_typed(&mut self, values: &[Value]) {
        for &value in values {
            self.put_typed(value);
        }
    }

    /// Two operands, the first of which tells the type of the second.
    #[inline(always)]
    fn put_pair(&mut self, values: &[Value]) {
        self.put_typed(values[0]);
        self.put_value(values[1]);
    }

    /// Adds the ordering and the scope of an access that is atomic, and returns whether it is.
    fn put_ordering(&mut self, access: MemoryAccess) -> bool {
        let Some(ordering) = access.ordering else { return false };
        self.put([ordering.code(), (!access.single_thread).into()]);
        true
    }
}
