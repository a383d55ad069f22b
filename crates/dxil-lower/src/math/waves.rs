//! Reductions, scans and ballots over the lanes of a wave, with the kinds that DXIL has no op for.

use dxil_ir::{BinaryOp, Builder, IntPredicate, IntoValue, Value};
use dxil_ops::{BuilderExt, SignedOpKind, WaveBitOpKind, WaveOpKind};

use super::scalar::{bits, float_like, int_like, is_float};
use super::shape::Class;
use super::{Math, Sign, convert};
use crate::LowerExt;

/// The words of a ballot, which has a bit for each of up to 128 lanes.
const BALLOT_WORDS: u32 = 4;
const QUAD_LANES: u32 = 4;

/// How the values of several lanes are combined.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
#[allow(missing_docs, reason = "each is named for its operator")]
pub enum Reduction {
    Sum,
    Product,
    Min,
    Max,
    And,
    Or,
    Xor,
}

/// Which of the active lanes a lane combines.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum WaveSpan {
    /// All of them.
    All,
    /// Those up to and including itself.
    Inclusive,
    /// Those before itself. The first gets the operator's identity.
    Exclusive,
    /// Those in its aligned group of this many lanes, a power of two.
    Cluster(u32),
}

/// Across the lanes of a wave. A ballot is a vector of four `i32`s, with a bit for each lane.
impl Math<'_, '_> {
    /// Combines each component across lanes. A scan other than a sum or a product, and a cluster, is a loop with
    /// one reduction for each lane or cluster.
    #[track_caller]
    pub fn wave_reduce(
        mut self,
        reduction: Reduction,
        sign: Sign,
        span: WaveSpan,
        x: impl IntoValue,
    ) -> Value {
        let x = self.b.value(x);
        if matches!(span, WaveSpan::Cluster(lanes) if !lanes.is_power_of_two()) {
            return self.b.fail(self.b.type_of(x), "the size of a cluster is a power of two");
        }
        let is_bitwise = matches!(reduction, Reduction::And | Reduction::Or | Reduction::Xor);
        let class = if is_bitwise { Class::Bits } else { Class::Any };
        self.map_operands("wave_reduce", &[(x, class)], &mut |b, it| {
            let (ty, word, width) = (b.type_of(it[0]), b.context().i32(), bits(b, it[0]));
            if width >= 16 {
                return [reduce(b, reduction, sign, span, it[0], width)];
            }
            let wide = convert::resize(b, sign, it[0], word);
            let result = reduce(b, reduction, sign, span, wide, width);
            [b.trunc(result, ty)]
        })[0]
    }

    /// The position of this wave in its thread group. Direct3D does not number them, so they are taken to be filled
    /// in the order of the threads.
    pub fn wave_index(self) -> Value {
        let (lanes, thread) =
            (self.b.dx().wave_get_lane_count(), self.b.dx().flattened_thread_id_in_group());
        self.b.udiv(thread, lanes)
    }

    /// How many waves a group of `threads` has.
    pub fn wave_count(self, threads: u32) -> Value {
        let lanes = self.b.dx().wave_get_lane_count();
        let rounded_up = self.b.add(lanes, threads.saturating_sub(1));
        self.b.udiv(rounded_up, lanes)
    }

    /// An `i32` as a lane of a quad, for `QuadReadLaneAt`. The validator refuses one above 3, so it wraps. A constant
    /// stays one even in code that is not optimised, since vkd3d takes nothing else.
    #[track_caller]
    pub fn quad_lane(self, lane: impl IntoValue) -> Value {
        let lane = self.b.value(lane);
        match self.b.context().as_uint(lane) {
            Some(lane) => self.b.value(lane as u32 % QUAD_LANES),
            None => self.b.and(lane, QUAD_LANES - 1),
        }
    }

    /// The ballot of the active lanes in which an `i1` is true.
    #[track_caller]
    pub fn ballot(self, condition: impl IntoValue) -> Value {
        let ballot = self.b.dx().wave_active_ballot(condition);
        let words = [0, 1, 2, 3].map(|word| self.b.extract_value(ballot, word));
        self.vector(&words)
    }

    /// The ballot of the first `count` lanes.
    #[track_caller]
    pub fn lanes_below(self, count: impl IntoValue) -> Value {
        let b = &mut *self.b;
        let (bit, whole_words) = (b.math().shl(1u32, count), b.lshr(count, u32::BITS.ilog2()));
        let partial = b.sub(bit, 1u32);
        let words = [0u32, 1, 2, 3].map(|word| {
            let (is_whole, is_partial) = (
                b.icmp(IntPredicate::Ugt, whole_words, word),
                b.icmp(IntPredicate::Eq, whole_words, word),
            );
            let rest = b.select(is_partial, partial, 0u32);
            b.select(is_whole, u32::MAX, rest)
        });
        self.vector(&words)
    }

    /// Whether a ballot has a lane, as an `i1`.
    #[track_caller]
    pub fn ballot_bit(self, ballot: impl IntoValue, lane: impl IntoValue) -> Value {
        let position = self.b.lshr(lane, u32::BITS.ilog2());
        let word = self.b.math().index(ballot, position);
        let shifted = self.b.math().shr(Sign::Unsigned, word, lane);
        let bit = self.b.and(shifted, 1u32);
        self.b.icmp(IntPredicate::Ne, bit, 0u32)
    }

    /// The first lane of a ballot, or -1.
    #[track_caller]
    pub fn ballot_first(self, ballot: impl IntoValue) -> Value {
        let positions = self.b.math().find_lsb(ballot);
        // A word with no bit gives -1, which loses as an unsigned minimum and as a signed maximum.
        fold_lanes(self.b, positions, |b, x, y| b.dx().umin(x, y))
    }

    /// The last lane of a ballot, or -1.
    #[track_caller]
    pub fn ballot_last(self, ballot: impl IntoValue) -> Value {
        let positions = self.b.math().find_msb(Sign::Unsigned, ballot);
        fold_lanes(self.b, positions, |b, x, y| b.dx().imax(x, y))
    }
}

/// Picks among the lanes that a bit's position in each word of a ballot stands for.
fn fold_lanes(
    b: &mut Builder<'_>,
    positions: Value,
    pick: fn(&mut Builder<'_>, Value, Value) -> Value,
) -> Value {
    let mut found = b.math().member(positions, 0);
    for word in 1..BALLOT_WORDS {
        let position = b.math().member(positions, word);
        let lane = b.or(position, word * u32::BITS);
        found = pick(b, found, lane);
    }
    found
}

/// `x` may have been widened from `width` bits.
fn reduce(
    b: &mut Builder<'_>,
    reduction: Reduction,
    sign: Sign,
    span: WaveSpan,
    x: Value,
    width: u32,
) -> Value {
    let (kind, own) = match (reduction, span) {
        (_, WaveSpan::All) => return reduce_all(b, reduction, sign, x),
        (_, WaveSpan::Cluster(1)) => return x,
        (Reduction::Sum, WaveSpan::Inclusive | WaveSpan::Exclusive) => {
            (WaveOpKind::SUM, [BinaryOp::Add, BinaryOp::FAdd])
        }
        (Reduction::Product, WaveSpan::Inclusive | WaveSpan::Exclusive) => {
            (WaveOpKind::PRODUCT, [BinaryOp::Mul, BinaryOp::FMul])
        }
        _ => return reduce_in_turn(b, reduction, sign, span, x, width),
    };
    let signed = signed_kind(b, sign, x);
    let before = b.dx().wave_prefix_op(x, kind, signed);
    if span == WaveSpan::Inclusive {
        b.binary(own[usize::from(is_float(b, x))], before, x)
    } else {
        before
    }
}

fn signed_kind(b: &Builder<'_>, sign: Sign, x: Value) -> SignedOpKind {
    if sign == Sign::Unsigned && !is_float(b, x) {
        SignedOpKind::UNSIGNED
    } else {
        SignedOpKind::SIGNED
    }
}

fn reduce_all(b: &mut Builder<'_>, reduction: Reduction, sign: Sign, x: Value) -> Value {
    let (signed, dx) = (signed_kind(b, sign, x), b.dx());
    match reduction {
        Reduction::Sum => dx.wave_active_op(x, WaveOpKind::SUM, signed),
        Reduction::Product => dx.wave_active_op(x, WaveOpKind::PRODUCT, signed),
        Reduction::Min => dx.wave_active_op(x, WaveOpKind::MIN, signed),
        Reduction::Max => dx.wave_active_op(x, WaveOpKind::MAX, signed),
        Reduction::And => dx.wave_active_bit(x, WaveBitOpKind::AND),
        Reduction::Or => dx.wave_active_bit(x, WaveBitOpKind::OR),
        Reduction::Xor => dx.wave_active_bit(x, WaveBitOpKind::XOR),
    }
}

/// The whole wave reduces for each lane or cluster in turn, and the lanes outside its span give the identity. The
/// loop is uniform, and reads no inactive lane.
fn reduce_in_turn(
    b: &mut Builder<'_>,
    reduction: Reduction,
    sign: Sign,
    span: WaveSpan,
    x: Value,
    width: u32,
) -> Value {
    let (step, predicate) = match span {
        WaveSpan::Cluster(lanes) => (lanes, IntPredicate::Eq),
        WaveSpan::Inclusive => (1, IntPredicate::Ule),
        _ => (1, IntPredicate::Ult),
    };
    let (identity, result, turn) = (
        identity(b, reduction, sign, x, width),
        b.declare(b.type_of(x)),
        b.declare(b.context().i32()),
    );
    let (lane, lanes) = (b.dx().wave_get_lane_index(), b.dx().wave_get_lane_count());
    let own_turn = b.and(lane, !(step - 1));
    b.set(result, identity);
    b.set(turn, 0u32);
    b.flow().begin_loop();
    let (first, so_far) = (b.get(turn), b.get(result));
    let (is_within, is_own) =
        (b.icmp(predicate, own_turn, first), b.icmp(IntPredicate::Eq, own_turn, first));
    let given = b.select(is_within, x, identity);
    let combined = reduce_all(b, reduction, sign, given);
    let (kept, next) = (b.select(is_own, combined, so_far), b.add(first, step));
    b.set(result, kept);
    b.set(turn, next);
    let is_done = b.icmp(IntPredicate::Uge, next, lanes);
    b.flow().end_loop_if(is_done);
    kept
}

fn identity(b: &mut Builder<'_>, reduction: Reduction, sign: Sign, x: Value, width: u32) -> Value {
    let least_signed = -1i128 << (width - 1);
    let (integer, float) = match reduction {
        Reduction::Sum | Reduction::Or | Reduction::Xor => (0, 0.0),
        Reduction::Product => (1, 1.0),
        Reduction::And => (-1, 0.0),
        Reduction::Min => (sign.pick(!least_signed, -1), f64::INFINITY),
        Reduction::Max => (sign.pick(least_signed, 0), f64::NEG_INFINITY),
    };
    if is_float(b, x) { float_like(b, x, float) } else { int_like(b, x, integer) }
}
