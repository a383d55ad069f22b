//! The rules on `!range`, which lists the values that a load or a call can give.

use dxil_core::limits::MAX_RANGE_INTERVALS;

use crate::error::{Result, ensure, error};
use crate::inst::Operation;
use crate::{Context, Metadata, Type};

/// The name of the attachment.
pub(super) const NAME: &[u8] = b"range";

/// Each pair of operands is a half-open interval, which may wrap around.
pub(super) fn check(cx: &Context, op: Operation, ty: Type, node: Metadata) -> Result<()> {
    let gives_a_value = matches!(op, Operation::Load(_) | Operation::Call { .. });
    ensure!(gives_a_value, Invalid, "`!range` is only for loads and calls");
    let operands = cx.metadata_kind(node).operands();
    let is_short = operands.len() / 2 <= MAX_RANGE_INTERVALS;
    ensure!(is_short, Limit, "`!range` has more than {MAX_RANGE_INTERVALS} intervals");
    let number =
        |&bound| cx.as_int(cx.as_md_constant(bound).filter(|&it| cx.constant_type(it) == ty)?);
    let bounds: Option<Vec<i64>> = operands.iter().map(number).collect();
    let bounds = bounds.filter(|it| !it.is_empty() && it.len() % 2 == 0).ok_or_else(|| {
        error!(Invalid, "`!range` must hold pairs of integers of the instruction's type")
    })?;
    // Only the last interval can wrap, and it must then stop short of the first.
    let (first, rising, last) = (bounds[0], &bounds[..bounds.len() - 1], bounds[bounds.len() - 1]);
    let is_ordered = rising.is_sorted_by(|a, b| a < b)
        && (last < first || rising.last().is_some_and(|&start| start < last));
    ensure!(
        is_ordered,
        Invalid,
        "the intervals of `!range` must rise, and neither be empty nor touch"
    );
    Ok(())
}
