//! The attributes of LLVM's intrinsics, which its parser gives them whatever the text says.

use crate::{AttributeKind, AttributeList, AttributeTarget, Context};

type Extra = &'static [(AttributeTarget, AttributeKind)];

const READS_NOTHING: Extra = &[(AttributeTarget::Function, AttributeKind::READ_NONE)];

const fn not_captured(position: u32) -> (AttributeTarget, AttributeKind) {
    (AttributeTarget::Param(position), AttributeKind::NO_CAPTURE)
}

/// What each has besides `nounwind`. DXIL allows only `dbg` and `lifetime`, and front ends leave the
/// others behind. A name may be followed by the types of its overload.
#[rustfmt::skip]
const INTRINSICS: &[(&[&str], Extra)] = &[
    (&["dbg.declare", "dbg.value", "sqrt", "powi", "sin", "cos", "pow", "log", "log10", "log2", "exp", "exp2",
        "fabs", "copysign", "floor", "ceil", "trunc", "rint", "nearbyint", "round", "minnum", "maxnum", "fma",
        "fmuladd", "bswap", "ctpop", "ctlz", "cttz", "sadd.with.overflow", "uadd.with.overflow",
        "ssub.with.overflow", "usub.with.overflow", "smul.with.overflow", "umul.with.overflow",
        "convert.to.fp16", "convert.from.fp16", "expect", "donothing"], READS_NOTHING),
    (&["lifetime.start", "lifetime.end"], &[not_captured(1)]),
    (&["memset"], &[not_captured(0)]),
    (&["memcpy", "memmove"],
        &[not_captured(0), not_captured(1), (AttributeTarget::Param(1), AttributeKind::READ_ONLY)]),
    (&["trap"], &[(AttributeTarget::Function, AttributeKind::NO_RETURN)]),
    (&["assume"], &[]),
];

/// The attributes of the function called `name`, if it is one of these intrinsics.
pub(super) fn attributes(cx: &Context, name: &[u8]) -> Option<AttributeList> {
    let name = name.strip_prefix(b"llvm.")?;
    let matches = |stem: &&str| matches!(name.strip_prefix(stem.as_bytes()), Some([] | [b'.', ..]));
    let (_, extra) = INTRINSICS.iter().find(|row| row.0.iter().any(matches))?;
    let all = extra.iter().chain(&[(AttributeTarget::Function, AttributeKind::NO_UNWIND)]);
    Some(cx.attribute_list(&all.map(|&(target, kind)| (target, kind.into())).collect::<Vec<_>>()))
}
