//! Subgroup and quad operations, which DXIL calls wave ops.

use dxil::ir::BinaryOp;
use dxil::lower::{LowerExt, Sign};
use dxil::ops::{BuilderExt, QuadOpKind, SignedOpKind, WaveBitOpKind, WaveOpKind};
use naga::{
    BallotFindBitOrder, CollectiveOperation, Direction, GatherMode, ScalarKind, ShaderStage,
    SubgroupOperation,
};

use super::{Expr, Lowering};
use crate::error::{Error, Result};

const QUAD_LANES: u32 = 4;

impl Lowering<'_, '_> {
    pub(super) fn ballot(&mut self, predicate: Option<Expr>, result: Expr) -> Result<()> {
        let predicate =
            predicate.map_or(Ok(self.b.value(true)), |predicate| self.value(predicate))?;
        let ballot = self.b.dx().wave_active_ballot(predicate);
        let words = [0, 1, 2, 3].map(|word| self.b.extract_value(ballot, word));
        let words = self.b.math().vector(&words);
        self.define(result, words);
        Ok(())
    }

    pub(super) fn find_ballot_bit(
        &mut self,
        order: BallotFindBitOrder,
        ballot: Expr,
        result: Expr,
    ) -> Result<()> {
        // A word with no bit gives -1, which loses as an unsigned minimum and as a signed maximum.
        let mut found = self.b.value(-1);
        for (word, first_lane) in self.components(ballot)?.into_iter().zip((0u32..).step_by(32)) {
            let bit = match order {
                BallotFindBitOrder::Lsb => self.b.math().find_lsb(word),
                BallotFindBitOrder::Msb => self.b.math().find_msb(Sign::Unsigned, word),
            };
            let lane = self.b.or(bit, first_lane);
            found = match order {
                BallotFindBitOrder::Lsb => self.b.dx().umin(found, lane),
                BallotFindBitOrder::Msb => self.b.dx().imax(found, lane),
            };
        }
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
                // naga lets a lane beyond the quad through, and the validator does not.
                let lane = self.word(lane)?;
                // vkd3d takes only a constant, even in code that is not optimised.
                let lane = match self.b.context().as_uint(lane) {
                    Some(lane) => self.b.context().constant(lane as u32 % QUAD_LANES).into(),
                    None => self.b.and(lane, QUAD_LANES - 1),
                };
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
        let kind = self.component(argument)?.kind;
        let sign =
            if kind == ScalarKind::Uint { SignedOpKind::UNSIGNED } else { SignedOpKind::SIGNED };
        let argument = self.value(argument)?;
        let combined = if over == CollectiveOperation::Reduce {
            self.b.math().map([argument], |b, [x]| match op {
                Op::All => b.dx().wave_all_true(x),
                Op::Any => b.dx().wave_any_true(x),
                Op::Add => b.dx().wave_active_op(x, WaveOpKind::SUM, sign),
                Op::Mul => b.dx().wave_active_op(x, WaveOpKind::PRODUCT, sign),
                Op::Min => b.dx().wave_active_op(x, WaveOpKind::MIN, sign),
                Op::Max => b.dx().wave_active_op(x, WaveOpKind::MAX, sign),
                Op::And => b.dx().wave_active_bit(x, WaveBitOpKind::AND),
                Op::Or => b.dx().wave_active_bit(x, WaveBitOpKind::OR),
                Op::Xor => b.dx().wave_active_bit(x, WaveBitOpKind::XOR),
            })
        } else {
            let (scan, own) = match (op, kind) {
                (Op::Add, ScalarKind::Float) => (WaveOpKind::SUM, BinaryOp::FAdd),
                (Op::Add, _) => (WaveOpKind::SUM, BinaryOp::Add),
                (Op::Mul, ScalarKind::Float) => (WaveOpKind::PRODUCT, BinaryOp::FMul),
                (Op::Mul, _) => (WaveOpKind::PRODUCT, BinaryOp::Mul),
                _ => return Err(Error::unsupported("subgroup scans other than sums and products")),
            };
            self.b.math().map([argument], |b, [x]| {
                let before = b.dx().wave_prefix_op(x, scan, sign);
                if over == CollectiveOperation::InclusiveScan {
                    b.binary(own, before, x)
                } else {
                    before
                }
            })
        };
        self.define(result, combined);
        Ok(())
    }
}
