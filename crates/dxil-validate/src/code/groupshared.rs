//! Checks the groupshared memory that each entry point reaches against its stage's limit.
//!
//! Follows `ValidateGlobalVariables` in DXC's `lib/DxilValidation/DxilValidation.cpp`.

use dxil_core::{Escaped, ShaderKind};
use dxil_ir::GlobalVariable;
use dxil_shader::{Entry, PropertyTag};
use hashbrown::HashSet;

use super::Code;
use crate::Rule;

const MAX_BYTES: u64 = 32 << 10;
const MAX_MESH_BYTES: u64 = 28 << 10;

/// The property by which an entry point sets its own limit, after shader model 6.9.
const LIMIT_TAG: PropertyTag = PropertyTag::from_raw(24);

pub(super) fn check(code: &Code<'_>) {
    let checker = code.checker;
    let named =
        checker.module.bodies().flat_map(|(function, _)| &code.globals.groupshared[function]);
    let all: HashSet<_> = named.copied().collect();
    if all.is_empty() {
        return;
    }
    let total = size(code, &all);
    for (function, _) in checker.module.bodies() {
        let Some((_, entry)) = code.roles[function].owner() else { continue };
        let own_limit = own_limit(code, entry);
        let limit = own_limit.unwrap_or(match entry.kind() {
            ShaderKind::MESH => MAX_MESH_BYTES,
            _ if entry.stage.num_threads().is_some() => MAX_BYTES,
            _ => 0,
        });
        if total <= limit || checker.is_full() {
            continue;
        }
        let reached = checker.analysis.reached_from([function]).into_iter();
        let variables = reached.flat_map(|it| &code.globals.groupshared[it]).copied().collect();
        let (used, kind) = (size(code, &variables), entry.kind());
        if used <= limit {
            continue;
        }
        if entry.stage.num_threads().is_none()
            && let Some(&variable) = variables.iter().min()
        {
            let message = format_args!(
                "it reaches the groupshared @{}, and the {kind} stage has no thread group; use a UAV",
                Escaped(checker.module[variable].name())
            );
            checker.report(Rule::SmTGSMUnsupported, function, message);
        } else if own_limit.is_some() {
            let message = format_args!(
                "it reaches {used} bytes of groupshared memory; raise its limit of {limit}"
            );
            checker.report(Rule::SmExplicitTGSMSizeOnEntry, function, message);
        } else {
            let message = format_args!(
                "it reaches {used} bytes of groupshared memory; the limit of the {kind} stage is {limit}"
            );
            checker.report(Rule::SmMaxTGSMSizeOnEntry, function, message);
        }
    }
}

fn own_limit(code: &Code<'_>, entry: &Entry) -> Option<u64> {
    let &(_, value) = entry.other_properties.iter().find(|(tag, _)| *tag == LIMIT_TAG)?;
    code.checker.cx.as_md_uint(value)
}

fn size(code: &Code<'_>, variables: &HashSet<GlobalVariable>) -> u64 {
    let sizes = variables.iter().map(|&it| code.types.size_of(code.checker.module[it].ty()));
    sizes.fold(0, u64::saturating_add)
}
