//! Operations on vectors, one lane at a time.

use super::values::{Parts, Splitter};
use crate::inst::Operation;
use crate::{BinaryOp, CastOp, Inst, IntPredicate, Type, Value};

impl Splitter<'_, '_> {
    /// The lanes of a vector, split or not. Any other value is its own only lane.
    fn lanes(&mut self, value: Value) -> Parts {
        let ty = self.at.type_of(value);
        let is_native = self.shapes.is_whole(ty) && self.at.cx.vector_len(ty).is_some();
        if is_native { self.members_of(value) } else { self.parts(value) }
    }

    fn define_lanes(&mut self, inst: Inst, lanes: Parts) {
        let ty = self.at.body.inst_type(inst);
        if self.shapes.is_whole(ty) && self.at.cx.vector_len(ty).is_some() {
            let vector = self.assemble(ty, &mut lanes.into_iter());
            self.define(inst, &[vector]);
        } else {
            self.define(inst, &lanes);
        }
    }

    /// Splits arithmetic, a cast, a comparison, a select or a shuffle of lanes.
    pub(super) fn visit_lanewise(&mut self, inst: Inst) {
        let (cx, body) = (self.at.cx, &*self.at.body);
        let (op, ty) = (body.operation(inst), body.inst_type(inst));
        let (lane_type, operands) = (cx.scalar_type(ty), Parts::from_slice(body.operands(inst)));
        let mut lanes = self.lanes(operands[0]);
        match (op, &operands[..]) {
            (Operation::Cast(CastOp::Bitcast), _) if cx.pointee(lane_type).is_none() => {
                lanes = self.regroup(&lanes, lane_type, cx.vector_len(ty).unwrap_or(1));
            }
            (Operation::Cast(_), _) => {
                lanes.iter_mut().for_each(|lane| *lane = self.at.add_part(op, lane_type, &[*lane]));
            }
            (Operation::Select, &[condition, yes, no]) => {
                let is_lanewise = cx.vector_len(self.at.type_of(condition)).is_some();
                let split = if is_lanewise { Self::lanes } else { Self::parts };
                let arms = split(self, yes).into_iter().zip(split(self, no));
                let choose = |(&condition, (yes, no))| self.at.select(condition, yes, no);
                lanes = lanes.iter().cycle().zip(arms).map(choose).collect();
            }
            (Operation::ExtractElement, &[_, index]) => {
                lanes = Parts::from_elem(self.pick(&lanes, index), 1);
            }
            (Operation::InsertElement, &[_, element, index]) => match cx.as_uint(index) {
                Some(index) => {
                    lanes.get_mut(index as usize).into_iter().for_each(|lane| *lane = element)
                }
                None => {
                    for (lane, position) in lanes.iter_mut().zip(0..) {
                        let is_picked = self.is_lane(index, position);
                        *lane = self.at.select(is_picked, element, *lane);
                    }
                }
            },
            (Operation::ShuffleVector, &[_, second, mask]) => {
                lanes.extend(self.lanes(second));
                let picks = self.lanes(mask).into_iter().map(|pick| cx.as_uint(pick).unwrap_or(0));
                lanes = picks.map(|pick| lanes[pick as usize]).collect();
            }
            _ => {
                for (lane, rhs) in lanes.iter_mut().zip(self.lanes(operands[1])) {
                    *lane = self.at.add_part(op, lane_type, &[*lane, rhs]);
                }
            }
        }
        self.define_lanes(inst, lanes);
    }

    fn is_lane(&mut self, index: Value, position: u64) -> Value {
        let index = self.at.resize(index, self.at.cx.i32(), CastOp::ZExt);
        self.at.compare(IntPredicate::Eq, index, position)
    }

    /// The lane at `index`, or the last if there is none there.
    fn pick(&mut self, lanes: &[Value], index: Value) -> Value {
        let last = lanes.len() - 1;
        if let Some(index) = self.at.cx.as_uint(index) {
            return lanes[index.min(last as u64) as usize];
        }
        lanes[..last].iter().zip(0..).fold(lanes[last], |other, (&lane, position)| {
            let is_picked = self.is_lane(index, position);
            self.at.select(is_picked, lane, other)
        })
    }

    /// The bits of `lanes` as `count` lanes of another type. The first lane holds the lowest bits.
    fn regroup(&mut self, lanes: &[Value], to: Type, count: u32) -> Parts {
        let (cx, at) = (self.at.cx, &mut self.at);
        if lanes.len() == count as usize {
            return lanes.iter().map(|&lane| at.bitcast(lane, to)).collect();
        }
        let bits = |ty| u64::from(cx.int_bits(ty).or(cx.float_bits(ty)).unwrap_or(1));
        let (old, new) = (bits(at.type_of(lanes[0])), bits(to));
        let (old_int, new_int) = (cx.int(old as u32), cx.int(new as u32));
        let ints: Parts = lanes.iter().map(|&lane| at.bitcast(lane, old_int)).collect();
        let lane_at = |start: u64| {
            let mut whole = None;
            for source in start / old..(start + new).div_ceil(old) {
                let low = at.with_constant(
                    BinaryOp::LShr,
                    ints[source as usize],
                    start.saturating_sub(source * old),
                );
                let piece = at.resize(low, new_int, CastOp::ZExt);
                let piece =
                    at.with_constant(BinaryOp::Shl, piece, (source * old).saturating_sub(start));
                whole = Some(whole.map_or(piece, |whole| at.binary(BinaryOp::Or, whole, piece)));
            }
            at.bitcast(whole.expect("a lane has bits"), to)
        };
        (0..u64::from(count)).map(|lane| lane * new).map(lane_at).collect()
    }
}
