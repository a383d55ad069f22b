//! Wave ops, quad ops and derivatives.

use dxil::ir::{BinaryOp, FloatPredicate, eval};
use dxil::ops::{
    Op, QuadVoteOpKind, SignedOpKind, WaveBitOpKind, WaveMultiPrefixOpKind, WaveOpKind,
};

use super::Machine;
use super::arithmetic::evaluate;
use super::registers::{Lanes, Undefined};
use crate::code::{Scalar, WaveOp};

/// How the values of lanes are combined.
#[derive(Clone, Copy)]
enum Reduction {
    Sum,
    Product,
    And,
    Or,
    Xor,
    Min { is_signed: bool },
    Max { is_signed: bool },
}

impl Reduction {
    fn arithmetic(kind: u64, sign: u64) -> Self {
        let is_signed = SignedOpKind::from_raw(sign as u8) == SignedOpKind::SIGNED;
        match WaveOpKind::from_raw(kind as u8) {
            WaveOpKind::PRODUCT => Self::Product,
            WaveOpKind::MIN => Self::Min { is_signed },
            WaveOpKind::MAX => Self::Max { is_signed },
            _ => Self::Sum,
        }
    }

    fn bitwise(kind: u64) -> Self {
        match WaveBitOpKind::from_raw(kind as u8) {
            WaveBitOpKind::AND => Self::And,
            WaveBitOpKind::OR => Self::Or,
            _ => Self::Xor,
        }
    }

    fn multi_prefix(kind: u64) -> Self {
        match WaveMultiPrefixOpKind::from_raw(kind as u8) {
            WaveMultiPrefixOpKind::AND => Self::And,
            WaveMultiPrefixOpKind::OR => Self::Or,
            WaveMultiPrefixOpKind::XOR => Self::Xor,
            WaveMultiPrefixOpKind::PRODUCT => Self::Product,
            _ => Self::Sum,
        }
    }

    /// The values combined in the order of their lanes.
    fn of(self, Scalar { bits, is_float }: Scalar, values: impl Iterator<Item = u64>) -> u64 {
        let combine = |a, b| {
            let binary = |int, float| eval::binary(if is_float { float } else { int }, bits, a, b);
            let extreme = |ops: [Op; 3], is_signed| {
                evaluate(ops[if is_float { 2 } else { usize::from(is_signed) }], bits, &[a, b], 0)
            };
            match self {
                Self::Sum => binary(BinaryOp::Add, BinaryOp::FAdd),
                Self::Product => binary(BinaryOp::Mul, BinaryOp::FMul),
                Self::And => a & b,
                Self::Or => a | b,
                Self::Xor => a ^ b,
                Self::Min { is_signed } => extreme([Op::UMIN, Op::IMIN, Op::FMIN], is_signed),
                Self::Max { is_signed } => extreme([Op::UMAX, Op::IMAX, Op::FMAX], is_signed),
            }
        };
        values.reduce(combine).unwrap_or(match self {
            Self::Product if is_float => eval::from_float(1.0, bits),
            Self::Product => 1,
            Self::And => eval::truncate(u64::MAX, bits),
            _ => 0,
        })
    }
}

/// What a lane gets from an op.
struct Outcome {
    /// Four words of it for a mask of lanes, and else one scalar.
    value: u128,
    /// The lanes whose operands it comes from.
    sources: Lanes,
    is_defined: bool,
}

impl Machine<'_> {
    pub(super) fn wave_op(&mut self, wave_op: &WaveOp) {
        let (active, &WaveOp { op, args, to, .. }) = (self.active(), wave_op);
        let gives_mask = matches!(op, Op::WAVE_ACTIVE_BALLOT | Op::WAVE_MATCH);
        let results = if gives_mask { 4 } else { 1 };
        let is_uniform = matches!(
            op,
            Op::WAVE_ANY_TRUE
                | Op::WAVE_ALL_TRUE
                | Op::WAVE_ACTIVE_ALL_EQUAL
                | Op::WAVE_ACTIVE_BALLOT
                | Op::WAVE_ACTIVE_OP
                | Op::WAVE_ACTIVE_BIT
                | Op::WAVE_ALL_BIT_COUNT
        );
        if !matches!(op, Op::WAVE_GET_LANE_INDEX | Op::WAVE_GET_LANE_COUNT) {
            self.races.converge(&mut self.wave.clocks);
        }
        let operands = self.wave.registers.undefined_in(active, &args[..1]);
        let mut undefined = self.wave.registers.undefined_in(active, &args[1..]);
        let mut left = active;
        while let Some(lane) = left.lowest() {
            let Outcome { value, sources, is_defined } = self.outcome(wave_op, lane);
            let lanes = if is_uniform { left } else { Lanes::only(lane) };
            for lane in lanes.iter() {
                for word in 0..results {
                    let part = if gives_mask {
                        ((value >> (32 * word)) as u32).into()
                    } else {
                        value as u64
                    };
                    self.wave.registers.set(to + word, lane, part);
                }
            }
            if !is_defined {
                undefined =
                    undefined.or(Undefined { lanes, origin: Some(self.wave.control.step()) });
            } else if !(sources & operands.lanes).is_empty() {
                undefined = undefined.or(Undefined { lanes, ..operands });
            }
            left = left & !lanes;
        }
        for slot in to..to + results {
            self.wave.registers.mark(active, slot, undefined);
        }
    }

    fn outcome(&self, &WaveOp { op, scalar, args, .. }: &WaveOp, lane: usize) -> Outcome {
        let active = self.active();
        let lanes = if self.code.waves_include_helpers { active } else { self.writers() };
        let (before, quad) = (lanes & Lanes::first(lane), lane & !3);
        let value = |lane| self.wave.registers.get(args[0], lane);
        let arg = |position: usize| self.wave.registers.get(args[position], lane);
        let from = |sources, value: u64| Outcome { value: value.into(), sources, is_defined: true };
        let mask = |mask: Lanes| Outcome { value: mask.0, sources: lanes, is_defined: true };
        let reduce = |reduction: Reduction, scalar, sources: Lanes| {
            from(sources, reduction.of(scalar, sources.iter().map(value)))
        };
        let read = |source: usize, among: Lanes| match among.contains(source) {
            true => from(Lanes::only(source), value(source)),
            // What a helper lane gets from a wave op never matters.
            false => Outcome { is_defined: !lanes.contains(lane), ..from(Lanes::NONE, 0) },
        };
        // An inactive lane keeps what it computed earlier, as in hardware.
        let difference = |a: usize, b: usize| {
            let sources = Lanes::only(a) | Lanes::only(b);
            let missing = self.wave.registers.undefined_in(sources & !active, &args[..1]).lanes;
            let value = eval::binary(BinaryOp::FSub, scalar.bits, value(a), value(b));
            Outcome { is_defined: missing.is_empty(), ..from(sources, value) }
        };
        let partition =
            || before & Lanes((1..5).rfold(0, |high, at| high << 32 | u128::from(arg(at))));
        let boolean = Scalar { bits: 1, is_float: false };
        match op {
            Op::WAVE_GET_LANE_INDEX => from(Lanes::NONE, lane as u64),
            Op::WAVE_GET_LANE_COUNT => from(Lanes::NONE, self.wave_size as u64),
            Op::WAVE_IS_FIRST_LANE => from(Lanes::NONE, (lanes.lowest() == Some(lane)).into()),
            Op::WAVE_ANY_TRUE => reduce(Reduction::Or, boolean, lanes),
            Op::WAVE_ALL_TRUE => reduce(Reduction::And, boolean, lanes),
            Op::WAVE_ACTIVE_ALL_EQUAL => {
                let first = value(lanes.lowest().unwrap_or(lane));
                let is_equal = |lane| match scalar.is_float {
                    true => {
                        eval::float_compare(FloatPredicate::Oeq, scalar.bits, value(lane), first)
                    }
                    false => value(lane) == first,
                };
                from(lanes, lanes.iter().all(is_equal).into())
            }
            Op::WAVE_ACTIVE_BALLOT => mask(lanes.filter(|lane| value(lane) != 0)),
            Op::WAVE_MATCH => mask(self.wave.registers.equal_to(lanes, args[0], value(lane))),
            Op::WAVE_READ_LANE_AT => read(arg(1) as usize, lanes),
            Op::WAVE_READ_LANE_FIRST => read(lanes.lowest().unwrap_or(lane), lanes),
            Op::WAVE_ACTIVE_OP => reduce(Reduction::arithmetic(arg(1), arg(2)), scalar, lanes),
            Op::WAVE_ACTIVE_BIT => reduce(Reduction::bitwise(arg(1)), scalar, lanes),
            Op::WAVE_PREFIX_OP => reduce(Reduction::arithmetic(arg(1), arg(2)), scalar, before),
            Op::WAVE_MULTI_PREFIX_OP => {
                reduce(Reduction::multi_prefix(arg(5)), scalar, partition())
            }
            Op::WAVE_ALL_BIT_COUNT => reduce(Reduction::Sum, Scalar::I32, lanes),
            Op::WAVE_PREFIX_BIT_COUNT => reduce(Reduction::Sum, Scalar::I32, before),
            Op::WAVE_MULTI_PREFIX_BIT_COUNT => reduce(Reduction::Sum, Scalar::I32, partition()),
            Op::QUAD_READ_LANE_AT => read(quad + arg(1) as usize % 4, active),
            // Across X, across Y and across the diagonal are 0, 1 and 2.
            Op::QUAD_OP => read(lane ^ ((arg(1) as usize + 1) % 4), active),
            Op::QUAD_VOTE => {
                let is_any = QuadVoteOpKind::from_raw(arg(1) as u8) == QuadVoteOpKind::ANY;
                let reduction = if is_any { Reduction::Or } else { Reduction::And };
                reduce(reduction, boolean, active & Lanes(0xf << quad))
            }
            Op::DERIV_COARSE_X => difference(quad + 1, quad),
            Op::DERIV_COARSE_Y => difference(quad + 2, quad),
            Op::DERIV_FINE_X => difference(lane | 1, lane & !1),
            Op::DERIV_FINE_Y => difference(lane | 2, lane & !2),
            _ => unreachable!("{op} is not decoded as a wave op"),
        }
    }
}
