//! Integer arithmetic, with a result for every operand, and the functions on bits.

use dxil_ir::{BinaryOp, Builder, IntPredicate, Value};
use dxil_ops::BuilderExt;

use super::convert::resize;
use super::scalar::{Sign, bits, int_like};

/// What an integer division by zero gives. Unless that is undefined, the least number divided by -1 is itself,
/// with the remainder 0.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum ByZero {
    /// Anything, as in GLSL. This is the cheapest.
    Undefined,
    /// The dividend as the quotient and 0 as the remainder, as in WGSL.
    Dividend,
    /// All bits set in both, as Direct3D's `udiv` gives.
    AllOnes,
}

pub(super) fn negate(b: &mut Builder<'_>, x: Value) -> Value {
    b.sub(int_like(b, x, 0), x)
}

/// The most negative number is its own magnitude.
pub(super) fn abs(b: &mut Builder<'_>, x: Value) -> Value {
    let negated = negate(b, x);
    b.dx().imax(x, negated)
}

pub(super) fn sign(b: &mut Builder<'_>, x: Value) -> Value {
    clamp(b, Sign::Signed, x, int_like(b, x, -1), int_like(b, x, 1))
}

pub(super) fn min(b: &mut Builder<'_>, sign: Sign, x: Value, y: Value) -> Value {
    match sign {
        Sign::Signed => b.dx().imin(x, y),
        Sign::Unsigned => b.dx().umin(x, y),
    }
}

pub(super) fn max(b: &mut Builder<'_>, sign: Sign, x: Value, y: Value) -> Value {
    match sign {
        Sign::Signed => b.dx().imax(x, y),
        Sign::Unsigned => b.dx().umax(x, y),
    }
}

pub(super) fn clamp(b: &mut Builder<'_>, sign: Sign, x: Value, low: Value, high: Value) -> Value {
    let raised = max(b, sign, x, low);
    min(b, sign, raised, high)
}

/// Applies `operation`, a kind of division, so that it gives what `by_zero` says.
fn guarded(
    b: &mut Builder<'_>,
    (sign, by_zero): (Sign, ByZero),
    [x, y]: [Value; 2],
    operation: impl FnOnce(&mut Builder<'_>, Value) -> Value,
) -> Value {
    let divisor = if by_zero == ByZero::Undefined { y } else { safe_divisor(b, sign, x, y) };
    let result = operation(b, divisor);
    if by_zero != ByZero::AllOnes || divisor == y {
        return result;
    }
    let is_zero = b.icmp(IntPredicate::Eq, y, int_like(b, y, 0));
    b.select(is_zero, int_like(b, y, -1), result)
}

pub(super) fn divide(
    b: &mut Builder<'_>,
    sign: Sign,
    by_zero: ByZero,
    x: Value,
    y: Value,
) -> Value {
    guarded(b, (sign, by_zero), [x, y], |b, y| {
        b.binary(sign.pick(BinaryOp::SDiv, BinaryOp::UDiv), x, y)
    })
}

pub(super) fn remainder(
    b: &mut Builder<'_>,
    sign: Sign,
    by_zero: ByZero,
    x: Value,
    y: Value,
) -> Value {
    guarded(b, (sign, by_zero), [x, y], |b, y| {
        b.binary(sign.pick(BinaryOp::SRem, BinaryOp::URem), x, y)
    })
}

pub(super) fn modulo(b: &mut Builder<'_>, by_zero: ByZero, x: Value, y: Value) -> Value {
    guarded(b, (Sign::Signed, by_zero), [x, y], |b, y| {
        let (rest, zero) = (b.srem(x, y), int_like(b, x, 0));
        let signs = b.xor(rest, y);
        let (differ, is_left) =
            (b.icmp(IntPredicate::Slt, signs, zero), b.icmp(IntPredicate::Ne, rest, zero));
        let (wraps, wrapped) = (b.and(differ, is_left), b.add(rest, y));
        b.select(wraps, wrapped, rest)
    })
}

pub(super) fn add_carry(b: &mut Builder<'_>, x: Value, y: Value) -> [Value; 2] {
    let sum = b.add(x, y);
    let carries = b.icmp(IntPredicate::Ult, sum, x);
    [sum, b.zext(carries, b.type_of(x))]
}

pub(super) fn sub_borrow(b: &mut Builder<'_>, x: Value, y: Value) -> [Value; 2] {
    let borrows = b.icmp(IntPredicate::Ult, x, y);
    [b.sub(x, y), b.zext(borrows, b.type_of(x))]
}

/// The low and the high half of a product, by long multiplication of half words (Warren, "Hacker's Delight",
/// 8-2). That needs no wider type, and so no optional feature.
pub(super) fn mul_extended(b: &mut Builder<'_>, sign: Sign, x: Value, y: Value) -> [Value; 2] {
    let half = bits(b, x) / 2;
    let (shift, mask) = (int_like(b, x, half), int_like(b, x, (1u64 << half) - 1));
    let down = sign.pick(BinaryOp::AShr, BinaryOp::LShr);
    let [(x0, x1), (y0, y1)] = [x, y].map(|it| (b.and(it, mask), b.binary(down, it, shift)));
    let lowest = b.mul(x0, y0);
    let carry = b.lshr(lowest, shift);
    let first = b.dx().imad(x1, y0, carry);
    let (carry, first_high) = (b.and(first, mask), b.binary(down, first, shift));
    let second = b.dx().imad(x0, y1, carry);
    let second_high = b.binary(down, second, shift);
    let high = b.dx().imad(x1, y1, first_high);
    [b.mul(x, y), b.add(high, second_high)]
}

/// `y`, or 1 where `x / y` has no value. The quotient is then `x`, and the remainder 0.
fn safe_divisor(b: &mut Builder<'_>, sign: Sign, x: Value, y: Value) -> Value {
    let one = int_like(b, y, 1);
    match (b.context().as_int(y), sign) {
        (Some(0), _) => one,
        (Some(-1) | None, Sign::Signed) => {
            let is_least = b.icmp(IntPredicate::Eq, x, int_like(b, x, 1i128 << (bits(b, x) - 1)));
            let is_minus_one = b.icmp(IntPredicate::Eq, y, int_like(b, y, -1));
            let overflows = b.and(is_least, is_minus_one);
            let is_zero = b.icmp(IntPredicate::Eq, y, int_like(b, y, 0));
            let is_undefined = b.or(overflows, is_zero);
            b.select(is_undefined, one, y)
        }
        (None, Sign::Unsigned) => b.dx().umax(y, one),
        (Some(_), _) => y,
    }
}

pub(super) fn shift_left(b: &mut Builder<'_>, x: Value, amount: Value) -> Value {
    let amount = shift_amount(b, x, amount);
    b.shl(x, amount)
}

pub(super) fn shift_right(b: &mut Builder<'_>, sign: Sign, x: Value, amount: Value) -> Value {
    let amount = shift_amount(b, x, amount);
    b.binary(sign.pick(BinaryOp::AShr, BinaryOp::LShr), x, amount)
}

/// `amount` modulo the width of `x`, and of its type.
fn shift_amount(b: &mut Builder<'_>, x: Value, amount: Value) -> Value {
    let mask = bits(b, x) - 1;
    if let Some(amount) = b.context().as_uint(amount) {
        return int_like(b, x, amount & u64::from(mask));
    }
    let masked = b.and(amount, int_like(b, amount, mask));
    resize(b, Sign::Unsigned, masked, b.type_of(x))
}

/// `x` times a constant, in the cheapest form.
pub(crate) fn scale(b: &mut Builder<'_>, x: Value, factor: u32) -> Value {
    match factor {
        1 => x,
        _ if factor.is_power_of_two() => b.shl(x, factor.ilog2()),
        _ => b.mul(x, factor),
    }
}

/// `x` plus a constant.
pub(crate) fn offset(b: &mut Builder<'_>, x: Value, amount: u32) -> Value {
    if amount == 0 { x } else { b.add(x, amount) }
}

/// The ops that count bits give an `i32` for every width, and -1 for "no such bit".
fn count_as(b: &mut Builder<'_>, count: Value, like: Value) -> Value {
    resize(b, Sign::Signed, count, b.type_of(like))
}

pub(super) fn count_one_bits(b: &mut Builder<'_>, x: Value) -> Value {
    let count = b.dx().countbits(x);
    count_as(b, count, x)
}

pub(super) fn count_leading_zeros(b: &mut Builder<'_>, x: Value) -> Value {
    let (from_top, width) = (b.dx().firstbit_hi(x), bits(b, x));
    let count = b.dx().umin(from_top, width);
    count_as(b, count, x)
}

pub(super) fn count_trailing_zeros(b: &mut Builder<'_>, x: Value) -> Value {
    let (position, width) = (b.dx().firstbit_lo(x), bits(b, x));
    let count = b.dx().umin(position, width);
    count_as(b, count, x)
}

pub(super) fn first_trailing_bit(b: &mut Builder<'_>, x: Value) -> Value {
    let position = b.dx().firstbit_lo(x);
    count_as(b, position, x)
}

pub(super) fn first_leading_bit(b: &mut Builder<'_>, sign: Sign, x: Value) -> Value {
    let from_top = match sign {
        Sign::Signed => b.dx().firstbit_shi(x),
        Sign::Unsigned => b.dx().firstbit_hi(x),
    };
    let from_bottom = b.sub(bits(b, x) - 1, from_top);
    let is_none = b.icmp(IntPredicate::Eq, from_top, -1);
    let position = b.select(is_none, -1, from_bottom);
    count_as(b, position, x)
}

/// A run of bits, cut off at the top of its number.
struct Field {
    start: Value,
    /// How many bits of the number are not in it.
    others: Value,
    is_empty: Value,
}

impl Field {
    fn new(b: &mut Builder<'_>, of: Value, offset: Value, count: Value) -> Self {
        let width = bits(b, of);
        let start = b.dx().umin(offset, width);
        let room = b.sub(width, start);
        let count = b.dx().umin(count, room);
        Self { start, others: b.sub(width, count), is_empty: b.icmp(IntPredicate::Eq, count, 0) }
    }
}

pub(super) fn extract_bits(
    b: &mut Builder<'_>,
    sign: Sign,
    x: Value,
    offset: Value,
    count: Value,
) -> Value {
    let field = Field::new(b, x, offset, count);
    let above = b.sub(field.others, field.start);
    let at_top = shift_left(b, x, above);
    let at_bottom = shift_right(b, sign, at_top, field.others);
    b.select(field.is_empty, int_like(b, x, 0), at_bottom)
}

pub(super) fn insert_bits(
    b: &mut Builder<'_>,
    x: Value,
    new: Value,
    offset: Value,
    count: Value,
) -> Value {
    let field = Field::new(b, x, offset, count);
    let ones = shift_right(b, Sign::Unsigned, int_like(b, x, -1), field.others);
    let ones = b.select(field.is_empty, int_like(b, x, 0), ones);
    let mask = shift_left(b, ones, field.start);
    let placed = shift_left(b, new, field.start);
    let changes = b.xor(x, placed);
    let changes = b.and(changes, mask);
    b.xor(x, changes)
}
