//! Finds and removes debug info.

use crate::{Context, Function, FunctionDef, InstKind, Metadata, Module};

/// What the names of the debugger's intrinsics and named metadata start with.
const PREFIX: &[u8] = b"llvm.dbg.";
const MODULE_FLAGS: &str = "llvm.module.flags";
const DEBUG_FLAGS: [&[u8]; 2] = [b"Dwarf Version", b"Debug Info Version"];

/// A module flag is a behaviour, a key and a value.
fn is_debug_flag(cx: &Context, flag: Metadata) -> bool {
    let Some(&[_, key, _]) = cx.as_md_tuple(flag) else { return false };
    cx.as_md_string(key).is_some_and(|key| DEBUG_FLAGS.contains(&key))
}

/// Whether a module declares debug info, by a compile unit or by a module flag.
pub fn has_debug_info(cx: &Context, module: &Module) -> bool {
    let flags = module.named_metadata(MODULE_FLAGS).unwrap_or_default();
    module.all_named_metadata().any(|(name, _)| name.starts_with(PREFIX))
        || flags.iter().any(|&flag| is_debug_flag(cx, flag))
}

/// Whether an instruction calls an `llvm.dbg` intrinsic, and so goes when debug info is stripped.
pub fn is_debug_call(cx: &Context, module: &Module, inst: InstKind<'_>) -> bool {
    let InstKind::Call { callee, .. } = inst else { return false };
    cx.as_function(callee)
        .and_then(|callee| module.function(callee))
        .is_some_and(is_debug_intrinsic)
}

fn is_debug_intrinsic(def: &FunctionDef) -> bool {
    def.body.is_none() && def.name().starts_with(PREFIX)
}

/// Removes locations, the `llvm.dbg` intrinsics with their calls, compile units and the module flags that
/// give debug versions. The names of values stay.
pub fn strip_debug_info(cx: &Context, module: &mut Module) {
    let intrinsics = module.functions().filter(|(_, def)| is_debug_intrinsic(def));
    let intrinsics: dxil_core::hash::HashSet<Function> =
        intrinsics.map(|(function, _)| function).collect();
    let is_intrinsic =
        |callee| cx.as_function(callee).is_some_and(|callee| intrinsics.contains(&callee));
    let mut insts = Vec::new();
    for (_, body) in module.bodies_mut() {
        insts.extend(body.all_insts());
        for inst in insts.drain(..) {
            match body.kind(inst) {
                InstKind::Call { callee, .. } if is_intrinsic(callee) => body.remove(inst),
                _ => body.set_location(inst, None),
            }
        }
    }
    module.retain_globals(|global| !is_intrinsic(global.into()));

    let mut flags = module.named_metadata(MODULE_FLAGS).unwrap_or_default().to_vec();
    flags.retain(|&flag| !is_debug_flag(cx, flag));
    module.retain_named_metadata(|name| {
        !name.starts_with(PREFIX) && (name != MODULE_FLAGS.as_bytes() || !flags.is_empty())
    });
    if !flags.is_empty() {
        module.set_named_metadata(MODULE_FLAGS, flags);
    }
}
