//! Expands the stores of a whole constant array, which SROA leaves so that the array may yet become a table.

use dxil_core::limits::MAX_CODE_GROWTH;

use crate::error::{Result, ensure};
use crate::optimizer::cursor::{Cursor, defined};
use crate::{Body, Context, Inst};

/// A longer array is cleared by a loop.
const MAX_UNROLLED: u64 = 16;

/// `fills` are in the function's order. Returns whether it added blocks.
pub(super) fn expand_fills(
    cx: &Context,
    body: &mut Body,
    fills: &[Inst],
    budget: &mut usize,
) -> Result<bool> {
    let len = |body: &Body, fill| {
        cx.member_count(body.value_type(cx, body.operands(fill)[0])).unwrap_or(0)
    };
    let is_loop =
        |body: &Body, fill| cx.is_zero(body.operands(fill)[0]) && len(body, fill) > MAX_UNROLLED;
    // SROA makes several arrays of one, which can share their loop.
    let shares_loop = |&a: &Inst, &b: &Inst| {
        body.next_inst(a) == Some(b)
            && is_loop(body, a)
            && is_loop(body, b)
            && len(body, a) == len(body, b)
    };
    let groups = Vec::from_iter(fills.chunk_by(shares_loop));
    let mut has_loops = false;
    // From the last, so that splitting a block moves each instruction once.
    for &group in groups.iter().rev() {
        let (len, is_loop) = (len(body, group[0]), is_loop(body, group[0]));
        let store_element = |at: &mut Cursor<'_>, index, position| {
            for &fill in group {
                let &[value, array] = at.body.operands(fill) else { continue };
                let Some(element) = cx.constant_member(value, position) else { continue };
                let address = at.element_address(array, index);
                at.store(defined(cx, element.into()), address);
            }
        };
        let mut at = Cursor { cx, body, before: group[0] };
        if is_loop {
            at.repeat(cx.constant(len as u32).into(), |at, index| store_element(at, index, 0));
            has_loops = true;
        } else {
            let left = budget.checked_sub(len as usize);
            ensure!(
                left.is_some(),
                Limit,
                "storing constant arrays would add more than {MAX_CODE_GROWTH} instructions"
            );
            *budget = left.unwrap_or(0);
            for position in 0..len {
                store_element(&mut at, cx.constant(position as u32).into(), position);
            }
        }
        for &fill in group {
            body.remove(fill);
        }
    }
    Ok(has_loops)
}
