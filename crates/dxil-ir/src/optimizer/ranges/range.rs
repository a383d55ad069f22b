//! What is known of an integer: an interval, and its low bits.

use crate::IntPredicate;

/// The values from `low` to `high`, modulo 2 to the integer's width. So one range serves both signs.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct Range {
    pub(super) low: i64,
    pub(super) high: i64,
    /// How many of the lowest bits are known, and their values.
    pub(super) known_bits: u8,
    pub(super) residue: u32,
}

/// A width of at most 32 bits, and how to read it.
#[derive(Clone, Copy)]
pub(super) struct Domain {
    pub(super) bits: u32,
    pub(super) is_signed: bool,
}

impl Domain {
    pub(super) fn unsigned(bits: u32) -> Self {
        Self { bits, is_signed: false }
    }

    pub(super) fn signed(bits: u32) -> Self {
        Self { bits, is_signed: true }
    }

    pub(super) fn of(predicate: IntPredicate, bits: u32) -> Self {
        use IntPredicate::{Sge, Sgt, Sle, Slt};
        Self { bits, is_signed: matches!(predicate, Sge | Sgt | Sle | Slt) }
    }

    pub(super) fn min(self) -> i64 {
        -(i64::from(self.is_signed) << (self.bits - 1))
    }

    pub(super) fn max(self) -> i64 {
        self.min() + (1 << self.bits) - 1
    }
}

impl Range {
    pub(super) const ANY: Self = Self::new(0, u32::MAX as i64);

    pub(super) const fn new(low: i64, high: i64) -> Self {
        Self { low, high, known_bits: 0, residue: 0 }
    }

    pub(super) fn exactly(number: i64) -> Self {
        Self::new(number, number).with_low_bits(32, number as u32)
    }

    pub(super) fn with_low_bits(self, count: u32, bits: u32) -> Self {
        let count = count.min(32);
        Self { known_bits: count as u8, residue: bits & low_mask(count), ..self }
    }

    pub(super) fn with_bounds(self, low: i64, high: i64) -> Self {
        Self { low, high, ..self }
    }

    /// The same values as numbers of a domain. A range that wraps round there becomes the whole domain.
    pub(super) fn within(self, domain: Domain) -> Self {
        let low = ((self.low - domain.min()) & ((1 << domain.bits) - 1)) + domain.min();
        match low + (self.high - self.low) {
            high if high <= domain.max() => self.with_bounds(low, high),
            _ => self.with_bounds(domain.min(), domain.max()),
        }
    }

    pub(super) fn single(self) -> Option<i64> {
        (self.low == self.high).then_some(self.low)
    }

    pub(super) fn trailing_zeros(self) -> u32 {
        self.residue.trailing_zeros().min(self.known_bits.into())
    }

    /// A mask of the bits that may be set, for an unsigned range.
    pub(super) fn possible_bits(self) -> u32 {
        low_mask(64 - self.high.leading_zeros())
            & (self.residue | !low_mask(self.known_bits.into()))
    }

    pub(super) fn add(self, other: Self) -> Self {
        let known = self.known_bits.min(other.known_bits).into();
        Self::new(self.low + other.low, self.high + other.high)
            .with_low_bits(known, self.residue.wrapping_add(other.residue))
    }

    pub(super) fn negate(self) -> Self {
        Self::new(-self.high, -self.low)
            .with_low_bits(self.known_bits.into(), self.residue.wrapping_neg())
    }

    pub(super) fn multiply(self, other: Self) -> Self {
        let known = (u32::from(self.known_bits) + other.trailing_zeros())
            .min(u32::from(other.known_bits) + self.trailing_zeros());
        let corners = [self.low, self.high]
            .map(|x| [other.low, other.high].map(|y| i128::from(x) * i128::from(y)));
        let (low, high) = corners
            .as_flattened()
            .iter()
            .fold((i128::MAX, i128::MIN), |(low, high), &it| (low.min(it), high.max(it)));
        let fits = low.abs().max(high.abs()) < 1 << 48;
        let range = if fits { Self::new(low as i64, high as i64) } else { Self::ANY };
        range.with_low_bits(known, self.residue.wrapping_mul(other.residue))
    }

    /// A range that holds both.
    pub(super) fn union(self, other: Self, bits: u32) -> Self {
        let [unsigned, signed] = [Domain::unsigned(bits), Domain::signed(bits)].map(|domain| {
            let (a, b) = (self.within(domain), other.within(domain));
            Self::new(a.low.min(b.low), a.high.max(b.high))
        });
        let common = (self.residue ^ other.residue).trailing_zeros();
        let known = common.min(self.known_bits.min(other.known_bits).into());
        unsigned.narrower(signed).with_low_bits(known, self.residue)
    }

    pub(super) fn narrower(self, other: Self) -> Self {
        if other.high - other.low < self.high - self.low { other } else { self }
    }

    /// The result of a comparison, if it is the same for all values of both.
    pub(super) fn compare(self, predicate: IntPredicate, other: Self, bits: u32) -> Option<bool> {
        use IntPredicate::*;
        let domain = Domain::of(predicate, bits);
        let (a, b) = (self.within(domain), other.within(domain));
        match predicate {
            Eq | Ne => {
                let known = u32::from(a.known_bits.min(b.known_bits)).min(bits);
                let differs = a.high < b.low
                    || b.high < a.low
                    || (a.residue ^ b.residue) & low_mask(known) != 0;
                let is_same = a.single().is_some() && a.single() == b.single();
                (differs || is_same).then_some(is_same == (predicate == Eq))
            }
            Ult | Slt => (a.high < b.low || a.low >= b.high).then_some(a.high < b.low),
            Ule | Sle => (a.high <= b.low || a.low > b.high).then_some(a.high <= b.low),
            Ugt | Sgt | Uge | Sge => other.compare(predicate.swapped(), self, bits),
        }
    }

    /// What is left of this range where the comparison with `other` holds.
    pub(super) fn given(self, predicate: IntPredicate, other: Self, bits: u32) -> Self {
        use IntPredicate::*;
        let domain = Domain::of(predicate, bits);
        let (a, b) = (self.within(domain), other.within(domain));
        let (low, high) = match predicate {
            Eq => (a.low.max(b.low), a.high.min(b.high)),
            Ne => (
                a.low + i64::from(b.single() == Some(a.low)),
                a.high - i64::from(b.single() == Some(a.high)),
            ),
            Ult | Slt => (a.low, a.high.min(b.high - 1)),
            Ule | Sle => (a.low, a.high.min(b.high)),
            Ugt | Sgt => (a.low.max(b.low + 1), a.high),
            Uge | Sge => (a.low.max(b.low), a.high),
        };
        // An empty range belongs to code that never runs.
        if low <= high { self.narrower(a.with_bounds(low, high)) } else { self }
    }
}

pub(super) fn low_mask(bits: u32) -> u32 {
    u32::MAX.checked_shr(32 - bits.min(32)).unwrap_or(0)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::eval;

    const BITS: u32 = 4;

    fn holds(range: Range, number: i64) -> bool {
        let known = low_mask(u32::from(range.known_bits).min(BITS));
        (number - range.low).rem_euclid(1 << BITS) <= range.high - range.low
            && (number as u32 ^ range.residue) & known == 0
    }

    #[test]
    fn each_operation_holds_every_result_on_four_bits() {
        use IntPredicate::*;
        let mut rng = fastrand::Rng::with_seed(1);
        for _ in 0..3000 {
            let [a, b] = [(); 2].map(|()| {
                let low = rng.i64(-8..16);
                Range::new(low, low + rng.i64(0..16).min(rng.i64(0..16)))
                    .with_low_bits(rng.u32(0..3), low as u32)
            });
            for x in (0..16).filter(|&x| holds(a, x)) {
                assert!(
                    holds(a.negate(), -x)
                        && holds(a.union(b, BITS), x)
                        && holds(b.union(a, BITS), x)
                );
                assert_eq!(x as u32 & !a.within(Domain::unsigned(BITS)).possible_bits(), 0);
                for y in (0..16).filter(|&y| holds(b, y)) {
                    assert!(holds(a.add(b), x + y) && holds(a.multiply(b), x * y), "{a:?} {b:?}");
                    for predicate in [Eq, Ne, Ult, Ule, Ugt, Uge, Slt, Sle, Sgt, Sge] {
                        let result = eval::int_compare(predicate, BITS, x as u64, y as u64);
                        assert_ne!(a.compare(predicate, b, BITS), Some(!result));
                        assert!(!result || holds(a.given(predicate, b, BITS), x));
                    }
                }
            }
        }
    }
}
