//! Keywords that LLVM has and DXIL does not, so that an error can name the cause.

use crate::Error;
use crate::error::error;

const LEAVE_OUT: &str = "leave it out";
const USE_DXC_DEBUG_INFO: &str = "debug info must have the form that DXC gives it";

/// Words of later releases, with what to do instead.
#[rustfmt::skip]
const LATER: &[(&[&str], &str)] = &[
    (&["ptr"], "write a pointer with its type, such as `float*`"),
    (&["poison"], "write `undef`"),
    (&["fneg"], "write `fsub float -0.0, %x`"),
    (&["freeze"], "use the operand itself"),
    (&["splat"], "write out each element"),
    (&["memory", "writeonly", "inaccessiblememonly", "inaccessiblemem_or_argmemonly"],
        "write `readnone`, `readonly` or nothing"),
    (&["captures"], "write `nocapture` or nothing"),
    (&["syncscope"], "write `singlethread` or nothing"),
    (&["reassoc", "contract", "afn"], "write `fast` or nothing"),
    (&["target"], "write the struct that DXC uses, such as `%dx.types.Handle`"),
    (&["bfloat", "token", "vscale", "x86_amx"], "there is no such type"),
    (&["callbr", "catchpad", "catchret", "catchswitch", "cleanuppad", "cleanupret", "ifunc"],
        "there is nothing like it"),
    (&["source_filename", "dso_local", "dso_preemptable", "local_unnamed_addr", "noundef", "nofree", "nosync",
        "willreturn", "mustprogress", "norecurse", "nocallback", "speculatable", "immarg", "nofpclass", "range",
        "nomerge", "strictfp", "hot", "writable", "dead_on_unwind", "initializes", "elementtype", "byref", "nneg",
        "disjoint", "samesign", "nusw", "inrange", "notail"], LEAVE_OUT),
    (&["#dbg_value", "#dbg_declare", "#dbg_assign", "#dbg_label", "!DIGlobalVariableExpression", "!DILabel",
        "!DIArgList", "!DIAssignID", "!DIMacro", "!DIMacroFile", "spFlags:", "unit:", "retainedNodes:",
        "checksumkind:", "checksum:", "nameTableKind:", "splitDebugInlining:", "FullDebug", "LineTablesOnly",
        "NoDebug"], USE_DXC_DEBUG_INFO),
];

/// Words of LLVM 3.7 for what no shader has, and a module here cannot hold.
#[rustfmt::skip]
const ABSENT: &[(&[&str], &str)] = &[
    (&["invoke", "landingpad", "resume", "personality"], "exceptions"),
    (&["indirectbr", "blockaddress"], "computed branches"),
    (&["va_arg", "inalloca"], "argument lists in memory"),
    (&["asm", "module"], "inline assembly"),
    (&["alias"], "aliases"),
    (&["gc"], "garbage collection"),
    (&["prefix", "prologue"], "data before functions"),
    (&["uselistorder", "uselistorder_bb"], "directives on the order of uses"),
];

/// The error for an unexpected token that is one of those keywords.
pub(super) fn explain(token: &str) -> Option<Error> {
    let find = |table: &'static [(&[&str], &str)]| table.iter().find(|row| row.0.contains(&token));
    if let Some((_, advice)) = find(LATER) {
        return Some(later(&format!("`{token}`"), advice));
    }
    find(ABSENT).map(|(_, feature)| {
        error!(Unsupported, "`{token}` is not supported: DXIL has no {feature}")
    })
}

/// The error for syntax that came after LLVM 3.7.
pub(super) fn later(what: &str, advice: &str) -> Error {
    error!(Unsupported, "{what} belongs to a later LLVM, and DXIL is LLVM 3.7: {advice}")
}

/// Like [`later`], for what can just be dropped.
pub(super) fn later_extra(what: &str) -> Error {
    later(what, LEAVE_OUT)
}
