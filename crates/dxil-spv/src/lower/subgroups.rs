//! Subgroup and quad operations, which DXIL calls wave ops.

use dxil::ShaderModel;
use dxil::ir::{self, BinaryOp, Builder, Value};
use dxil::lower::{LowerExt, Reduction, Sign, WaveSpan};
use dxil::ops::{BuilderExt, QuadOpKind, QuadVoteOpKind};
use spirv::{GroupOperation, Op};

use super::Lowering;
use crate::error::{Error, Result, malformed};
use crate::module::{Id, Instruction, known};

pub(super) fn is_subgroup_op(op: Op) -> bool {
    is_without_scope(op)
        || op == Op::GroupNonUniformRotateKHR
        || (Op::GroupNonUniformElect..=Op::GroupNonUniformQuadSwap).contains(&op)
}

fn is_without_scope(op: Op) -> bool {
    matches!(
        op,
        Op::SubgroupBallotKHR
            | Op::SubgroupFirstInvocationKHR
            | Op::SubgroupReadInvocationKHR
            | Op::SubgroupAllKHR
            | Op::SubgroupAnyKHR
            | Op::SubgroupAllEqualKHR
            | Op::GroupNonUniformQuadAllKHR
            | Op::GroupNonUniformQuadAnyKHR
    )
}

fn reduction(op: Op) -> Option<(Reduction, Sign)> {
    Some(match op {
        Op::GroupNonUniformIAdd | Op::GroupNonUniformFAdd => (Reduction::Sum, Sign::Signed),
        Op::GroupNonUniformIMul | Op::GroupNonUniformFMul => (Reduction::Product, Sign::Signed),
        Op::GroupNonUniformSMin | Op::GroupNonUniformFMin => (Reduction::Min, Sign::Signed),
        Op::GroupNonUniformSMax | Op::GroupNonUniformFMax => (Reduction::Max, Sign::Signed),
        Op::GroupNonUniformUMin => (Reduction::Min, Sign::Unsigned),
        Op::GroupNonUniformUMax => (Reduction::Max, Sign::Unsigned),
        Op::GroupNonUniformBitwiseAnd | Op::GroupNonUniformLogicalAnd => {
            (Reduction::And, Sign::Unsigned)
        }
        Op::GroupNonUniformBitwiseOr | Op::GroupNonUniformLogicalOr => {
            (Reduction::Or, Sign::Unsigned)
        }
        Op::GroupNonUniformBitwiseXor | Op::GroupNonUniformLogicalXor => {
            (Reduction::Xor, Sign::Unsigned)
        }
        _ => return None,
    })
}

impl Lowering<'_, '_> {
    pub(super) fn subgroup(&mut self, inst: Instruction<'_>, ty: ir::Type) -> Result<Value> {
        let ids = inst.rest(if is_without_scope(inst.op) { 2 } else { 3 });
        let operand = |position: usize| {
            ids.get(position)
                .copied()
                .ok_or_else(|| malformed!("`Op{:?}` has too few operands", inst.op))
        };
        if let Some((reduction, sign)) = reduction(inst.op) {
            let span = match known(operand(0)?, GroupOperation::from_u32)? {
                GroupOperation::Reduce => WaveSpan::All,
                GroupOperation::InclusiveScan => WaveSpan::Inclusive,
                GroupOperation::ExclusiveScan => WaveSpan::Exclusive,
                GroupOperation::ClusteredReduce => {
                    WaveSpan::Cluster(self.globals.integer(operand(2)?)?)
                }
                other => {
                    return Err(Error::unsupported(format_args!(
                        "the group operation `{other:?}`"
                    )));
                }
            };
            return self.apply(&ids[1..], |m, [x]| m.wave_reduce(reduction, sign, span, x));
        }
        Ok(match inst.op {
            Op::GroupNonUniformElect => self.b.dx().wave_is_first_lane(),
            Op::GroupNonUniformAll | Op::SubgroupAllKHR => {
                self.values(ids).map(|[x]| self.b.dx().wave_all_true(x))?
            }
            Op::GroupNonUniformAny | Op::SubgroupAnyKHR => {
                self.values(ids).map(|[x]| self.b.dx().wave_any_true(x))?
            }
            Op::GroupNonUniformAllEqual | Op::SubgroupAllEqualKHR => {
                let each = self.across_lanes(operand(0)?, self.cx.i1(), |b, x| {
                    b.dx().wave_active_all_equal(x)
                })?;
                self.b.math().all(each)
            }
            Op::GroupNonUniformBallot | Op::SubgroupBallotKHR => {
                self.apply(ids, |m, [x]| m.ballot(x))?
            }
            Op::GroupNonUniformInverseBallot => {
                let lane = self.b.dx().wave_get_lane_index();
                self.apply(ids, |m, [ballot]| m.ballot_bit(ballot, lane))?
            }
            Op::GroupNonUniformBallotBitExtract => {
                let lane = self.word(operand(1)?)?;
                self.apply(ids, |m, [ballot]| m.ballot_bit(ballot, lane))?
            }
            Op::GroupNonUniformBallotBitCount => {
                self.count_ballot(known(operand(0)?, GroupOperation::from_u32)?, operand(1)?, ty)?
            }
            Op::GroupNonUniformBallotFindLSB => {
                self.apply(ids, |m, [ballot]| m.ballot_first(ballot))?
            }
            Op::GroupNonUniformBallotFindMSB => {
                let lanes = self.b.dx().wave_get_lane_count();
                let ballot = self.ballot_below(operand(0)?, lanes)?;
                self.b.math().ballot_last(ballot)
            }
            Op::GroupNonUniformBroadcastFirst | Op::SubgroupFirstInvocationKHR => {
                self.across_lanes(operand(0)?, ty, |b, x| b.dx().wave_read_lane_first(x))?
            }
            Op::GroupNonUniformQuadBroadcast => {
                let lane = self.word(operand(1)?)?;
                let lane = self.b.math().quad_lane(lane);
                self.across_lanes(operand(0)?, ty, |b, x| b.dx().quad_read_lane_at(x, lane))?
            }
            Op::GroupNonUniformQuadSwap => {
                let kinds = [
                    QuadOpKind::READ_ACROSS_X,
                    QuadOpKind::READ_ACROSS_Y,
                    QuadOpKind::READ_ACROSS_DIAGONAL,
                ];
                let &kind = kinds
                    .get(self.globals.integer(operand(1)?)? as usize)
                    .ok_or_else(|| malformed!("a quad has three directions"))?;
                self.across_lanes(operand(0)?, ty, |b, x| b.dx().quad_op(x, kind))?
            }
            Op::GroupNonUniformQuadAllKHR | Op::GroupNonUniformQuadAnyKHR => {
                self.input.require(ShaderModel::V6_7, "a vote in a quad")?;
                let kind = if inst.op == Op::GroupNonUniformQuadAllKHR {
                    QuadVoteOpKind::ALL
                } else {
                    QuadVoteOpKind::ANY
                };
                self.values(ids).map(|[x]| self.b.dx().quad_vote(x, kind))?
            }
            _ => {
                let lane = self.source_lane(inst.op, operand(1)?, ids.get(2).copied())?;
                self.across_lanes(operand(0)?, ty, |b, x| b.dx().wave_read_lane_at(x, lane))?
            }
        })
    }

    /// Applies a wave op to each component, and gives the results as `ty`s.
    fn across_lanes(
        &mut self,
        id: Id,
        ty: ir::Type,
        emit: impl Fn(&mut Builder<'_>, Value) -> Value,
    ) -> Result<Value> {
        let value = self.value(id)?;
        let value = self.widen_bytes(value, Sign::Unsigned);
        let result = self.b.math().map([value], |b, [x]| emit(b, x));
        Ok(self.convert(result, Sign::Unsigned, ty))
    }

    /// The lane that a broadcast, a shuffle or a rotation reads.
    fn source_lane(&mut self, op: Op, operand: Id, cluster: Option<Id>) -> Result<Value> {
        let operand = self.word(operand)?;
        let step = match op {
            Op::GroupNonUniformShuffleXor => BinaryOp::Xor,
            Op::GroupNonUniformShuffleUp => BinaryOp::Sub,
            Op::GroupNonUniformShuffleDown | Op::GroupNonUniformRotateKHR => BinaryOp::Add,
            _ => return Ok(operand),
        };
        let own = self.b.dx().wave_get_lane_index();
        let lane = self.b.binary(step, own, operand);
        if op != Op::GroupNonUniformRotateKHR {
            return Ok(lane);
        }
        let size = match cluster {
            Some(cluster) => self.word(cluster)?,
            None => self.b.dx().wave_get_lane_count(),
        };
        let (within, changed) = (self.b.sub(size, 1u32), self.b.xor(lane, own));
        let changed = self.b.and(changed, within);
        Ok(self.b.xor(own, changed))
    }

    fn ballot_below(&mut self, ballot: Id, lanes: Value) -> Result<Value> {
        let (ballot, mask) = (self.value(ballot)?, self.b.math().lanes_below(lanes));
        Ok(self.b.math().and(ballot, mask))
    }

    fn count_ballot(
        &mut self,
        operation: GroupOperation,
        ballot: Id,
        ty: ir::Type,
    ) -> Result<Value> {
        let own = self.b.dx().wave_get_lane_index();
        let lanes = match operation {
            GroupOperation::ExclusiveScan => own,
            GroupOperation::InclusiveScan => self.b.add(own, 1u32),
            _ => self.b.dx().wave_get_lane_count(),
        };
        let ballot = self.ballot_below(ballot, lanes)?;
        let (counts, ones) = (self.b.math().count_ones(ballot), self.b.math().splat(1u32, 4));
        let count = self.b.math().dot(counts, ones);
        Ok(self.convert(count, Sign::Unsigned, ty))
    }
}
