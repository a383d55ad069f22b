//! Integer arithmetic, with a result for every operand, and the functions on bits.

use dxil::ir::{BinaryOp, Builder, IntPredicate, Value};
use dxil::ops::BuilderExt;

use super::convert::resize;
use super::{Sign, bits, int_like};

pub(crate) fn negate(b: &mut Builder<'_>, x: Value) -> Value {
    b.sub(int_like(b, x, 0), x)
}

/// The most negative number is its own magnitude.
pub(crate) fn abs(b: &mut Builder<'_>, x: Value) -> Value {
    let negated = negate(b, x);
    b.dx().imax(x, negated)
}

pub(crate) fn sign(b: &mut Builder<'_>, x: Value) -> Value {
    clamp(b, Sign::Signed, x, int_like(b, x, -1), int_like(b, x, 1))
}

pub(crate) fn min(b: &mut Builder<'_>, sign: Sign, x: Value, y: Value) -> Value {
    match sign {
        Sign::Signed => b.dx().imin(x, y),
        Sign::Unsigned => b.dx().umin(x, y),
    }
}

pub(crate) fn max(b: &mut Builder<'_>, sign: Sign, x: Value, y: Value) -> Value {
    match sign {
        Sign::Signed => b.dx().imax(x, y),
        Sign::Unsigned => b.dx().umax(x, y),
    }
}

pub(crate) fn clamp(b: &mut Builder<'_>, sign: Sign, x: Value, low: Value, high: Value) -> Value {
    let raised = max(b, sign, x, low);
    min(b, sign, raised, high)
}

pub(crate) fn divide(b: &mut Builder<'_>, sign: Sign, x: Value, y: Value) -> Value {
    let y = safe_divisor(b, sign, x, y);
    b.binary(sign.pick(BinaryOp::SDiv, BinaryOp::UDiv), x, y)
}

pub(crate) fn remainder(b: &mut Builder<'_>, sign: Sign, x: Value, y: Value) -> Value {
    let y = safe_divisor(b, sign, x, y);
    b.binary(sign.pick(BinaryOp::SRem, BinaryOp::URem), x, y)
}

/// `y`, or 1 where `x / y` has no value. WGSL then wants the quotient `x` and the remainder 0.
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

pub(crate) fn shift_left(b: &mut Builder<'_>, x: Value, amount: Value) -> Value {
    let amount = shift_amount(b, x, amount);
    b.shl(x, amount)
}

pub(crate) fn shift_right(b: &mut Builder<'_>, sign: Sign, x: Value, amount: Value) -> Value {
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

pub(crate) fn count_one_bits(b: &mut Builder<'_>, x: Value) -> Value {
    let count = b.dx().countbits(x);
    count_as(b, count, x)
}

pub(crate) fn count_leading_zeros(b: &mut Builder<'_>, x: Value) -> Value {
    let (from_top, width) = (b.dx().firstbit_hi(x), bits(b, x));
    let count = b.dx().umin(from_top, width);
    count_as(b, count, x)
}

pub(crate) fn count_trailing_zeros(b: &mut Builder<'_>, x: Value) -> Value {
    let (position, width) = (b.dx().firstbit_lo(x), bits(b, x));
    let count = b.dx().umin(position, width);
    count_as(b, count, x)
}

pub(crate) fn first_trailing_bit(b: &mut Builder<'_>, x: Value) -> Value {
    let position = b.dx().firstbit_lo(x);
    count_as(b, position, x)
}

pub(crate) fn first_leading_bit(b: &mut Builder<'_>, sign: Sign, x: Value) -> Value {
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

pub(crate) fn extract_bits(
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

pub(crate) fn insert_bits(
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
