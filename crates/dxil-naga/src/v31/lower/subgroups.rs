//! Subgroup and quad operations, which DXIL calls wave ops.

use dxil::ir::BinaryOp;
use dxil::lower::{LowerExt, Reduction, WaveSpan};
use dxil::ops::{BuilderExt, QuadOpKind};
use naga::{
    BallotFindBitOrder, CollectiveOperation, Direction, GatherMode, ShaderStage, SubgroupOperation,
};

use super::{Expr, Lowering, sign};
use crate::error::{Error, Result};

impl Lowering<'_, '_> {
    pub(super) fn ballot(&mut self, predicate: Option<Expr>, result: Expr) -> Result<()> {
        let predicate =
            predicate.map_or(Ok(self.b.value(true)), |predicate| self.value(predicate))?;
        let words = self.b.math().ballot(predicate);
        self.define(result, words);
        Ok(())
    }

    pub(super) fn find_ballot_bit(
        &mut self,
        order: BallotFindBitOrder,
        ballot: Expr,
        result: Expr,
    ) -> Result<()> {
        let ballot = self.value(ballot)?;
        let found = match order {
            BallotFindBitOrder::Lsb => self.b.math().ballot_first(ballot),
            BallotFindBitOrder::Msb => self.b.math().ballot_last(ballot),
        };
        self.define(result, found);
        Ok(())
    }

    pub(super) fn gather_lanes(
        &mut self,
        mode: GatherMode,
        argument: Expr,
        result: Expr,
    ) -> Result<()> {
        let is_of_quad = matches!(mode, GatherMode::QuadBroadcast(_) | GatherMode::QuadSwap(_));
        if is_of_quad && self.stage() == ShaderStage::Vertex {
            return Err(Error::unsupported("quad operations in a vertex shader"));
        }
        let argument = self.value(argument)?;
        let gathered = match mode {
            GatherMode::BroadcastFirst => {
                self.b.math().map([argument], |b, [x]| b.dx().wave_read_lane_first(x))
            }
            GatherMode::Broadcast(lane) | GatherMode::Shuffle(lane) => {
                let lane = self.word(lane)?;
                self.b.math().map([argument], |b, [x]| b.dx().wave_read_lane_at(x, lane))
            }
            GatherMode::ShuffleDown(by)
            | GatherMode::ShuffleUp(by)
            | GatherMode::ShuffleXor(by) => {
                let op = match mode {
                    GatherMode::ShuffleDown(_) => BinaryOp::Add,
                    GatherMode::ShuffleUp(_) => BinaryOp::Sub,
                    _ => BinaryOp::Xor,
                };
                let (own, by) = (self.b.dx().wave_get_lane_index(), self.word(by)?);
                let lane = self.b.binary(op, own, by);
                self.b.math().map([argument], |b, [x]| b.dx().wave_read_lane_at(x, lane))
            }
            GatherMode::QuadBroadcast(lane) => {
                let lane = self.word(lane)?;
                let lane = self.b.math().quad_lane(lane);
                self.b.math().map([argument], |b, [x]| b.dx().quad_read_lane_at(x, lane))
            }
            GatherMode::QuadSwap(direction) => {
                let kind = match direction {
                    Direction::X => QuadOpKind::READ_ACROSS_X,
                    Direction::Y => QuadOpKind::READ_ACROSS_Y,
                    Direction::Diagonal => QuadOpKind::READ_ACROSS_DIAGONAL,
                };
                self.b.math().map([argument], |b, [x]| b.dx().quad_op(x, kind))
            }
        };
        self.define(result, gathered);
        Ok(())
    }

    pub(super) fn combine_lanes(
        &mut self,
        op: SubgroupOperation,
        over: CollectiveOperation,
        argument: Expr,
        result: Expr,
    ) -> Result<()> {
        use SubgroupOperation as Op;
        let (sign, argument) = (sign(self.component(argument)?), self.value(argument)?);
        let span = match over {
            CollectiveOperation::Reduce => WaveSpan::All,
            CollectiveOperation::InclusiveScan => WaveSpan::Inclusive,
            CollectiveOperation::ExclusiveScan => WaveSpan::Exclusive,
        };
        let mut reduce = |reduction| self.b.math().wave_reduce(reduction, sign, span, argument);
        let combined = match op {
            Op::Add => reduce(Reduction::Sum),
            Op::Mul => reduce(Reduction::Product),
            Op::Min => reduce(Reduction::Min),
            Op::Max => reduce(Reduction::Max),
            Op::And => reduce(Reduction::And),
            Op::Or => reduce(Reduction::Or),
            Op::Xor => reduce(Reduction::Xor),
            Op::All => self.b.math().map([argument], |b, [x]| b.dx().wave_all_true(x)),
            Op::Any => self.b.math().map([argument], |b, [x]| b.dx().wave_any_true(x)),
        };
        self.define(result, combined);
        Ok(())
    }
}
