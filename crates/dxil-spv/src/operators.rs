//! The instructions that are one operator of the IR, for code and for specialization constants alike.

use dxil::ir::{BinaryOp, FloatPredicate, IntPredicate};
use spirv::Op;

/// A shift's amount may have another width than its value.
pub(crate) fn binary(op: Op) -> Option<BinaryOp> {
    Some(match op {
        Op::IAdd => BinaryOp::Add,
        Op::ISub => BinaryOp::Sub,
        Op::IMul => BinaryOp::Mul,
        Op::UDiv => BinaryOp::UDiv,
        Op::SDiv => BinaryOp::SDiv,
        Op::UMod => BinaryOp::URem,
        Op::SRem => BinaryOp::SRem,
        Op::ShiftLeftLogical => BinaryOp::Shl,
        Op::ShiftRightLogical => BinaryOp::LShr,
        Op::ShiftRightArithmetic => BinaryOp::AShr,
        Op::BitwiseAnd | Op::LogicalAnd => BinaryOp::And,
        Op::BitwiseOr | Op::LogicalOr => BinaryOp::Or,
        Op::BitwiseXor | Op::LogicalNotEqual => BinaryOp::Xor,
        Op::FAdd => BinaryOp::FAdd,
        Op::FSub => BinaryOp::FSub,
        Op::FMul => BinaryOp::FMul,
        Op::FDiv => BinaryOp::FDiv,
        _ => return None,
    })
}

pub(crate) fn int_predicate(op: Op) -> Option<IntPredicate> {
    Some(match op {
        Op::IEqual | Op::LogicalEqual => IntPredicate::Eq,
        Op::INotEqual => IntPredicate::Ne,
        Op::UGreaterThan => IntPredicate::Ugt,
        Op::UGreaterThanEqual => IntPredicate::Uge,
        Op::ULessThan => IntPredicate::Ult,
        Op::ULessThanEqual => IntPredicate::Ule,
        Op::SGreaterThan => IntPredicate::Sgt,
        Op::SGreaterThanEqual => IntPredicate::Sge,
        Op::SLessThan => IntPredicate::Slt,
        Op::SLessThanEqual => IntPredicate::Sle,
        _ => return None,
    })
}

pub(crate) fn float_predicate(op: Op) -> Option<FloatPredicate> {
    Some(match op {
        Op::FOrdEqual => FloatPredicate::Oeq,
        Op::FOrdNotEqual => FloatPredicate::One,
        Op::FOrdGreaterThan => FloatPredicate::Ogt,
        Op::FOrdGreaterThanEqual => FloatPredicate::Oge,
        Op::FOrdLessThan => FloatPredicate::Olt,
        Op::FOrdLessThanEqual => FloatPredicate::Ole,
        Op::FUnordEqual => FloatPredicate::Ueq,
        Op::FUnordNotEqual => FloatPredicate::Une,
        Op::FUnordGreaterThan => FloatPredicate::Ugt,
        Op::FUnordGreaterThanEqual => FloatPredicate::Uge,
        Op::FUnordLessThan => FloatPredicate::Ult,
        Op::FUnordLessThanEqual => FloatPredicate::Ule,
        _ => return None,
    })
}
