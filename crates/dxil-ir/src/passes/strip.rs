//! Finds and removes debug info.

use crate::error::{Result, ensure};
use crate::{Context, Function, FunctionDef, InstKind, Metadata, Module};

/// What the names of the debugger's intrinsics and named metadata start with.
const PREFIX: &[u8] = b"llvm.dbg.";
const MODULE_FLAGS: &str = "llvm.module.flags";
const DWARF_VERSION: &[u8] = b"Dwarf Version";
pub(crate) const VERSION_KEY: &[u8] = b"Debug Info Version";
/// The version of debug info that LLVM 3.7 reads.
const VERSION: u32 = 3;
/// The version of DWARF that DXC states.
const DWARF: u32 = 4;
/// The behaviour that Clang gives that flag: a linker warns if two modules differ.
const WARN: u32 = 2;

/// The key and the value of a module flag, which follow its behaviour.
fn read_flag(cx: &Context, flag: Metadata) -> Option<(&[u8], Option<Metadata>)> {
    let &[_, key, value] = cx.as_md_tuple(flag)? else { return None };
    Some((cx.as_md_string(key)?, value))
}

fn is_debug_flag(cx: &Context, flag: Metadata) -> bool {
    matches!(read_flag(cx, flag), Some((DWARF_VERSION | VERSION_KEY, _)))
}

fn module_flags(module: &Module) -> &[Metadata] {
    module.named_metadata(MODULE_FLAGS).unwrap_or_default()
}

/// Whether a module has anything that [`strip_debug_info`] removes.
pub fn has_debug_info(cx: &Context, module: &Module) -> bool {
    module_flags(module).iter().any(|&flag| is_debug_flag(cx, flag)) || needs_version(module)
}

fn needs_version(module: &Module) -> bool {
    let is_debug = |def: &FunctionDef| match &def.body {
        Some(body) => body.has_locations(),
        None => is_debug_intrinsic(def),
    };
    module.all_named_metadata().any(|(name, _)| name.starts_with(PREFIX))
        || module.functions().any(|(_, def)| is_debug(def))
}

/// Whether a module has the flag that gives its debug info LLVM 3.7's version.
pub(crate) fn states_version(cx: &Context, module: &Module) -> bool {
    let mut flags = module_flags(module).iter().filter_map(|&flag| read_flag(cx, flag));
    flags.any(|(key, value)| key == VERSION_KEY && cx.as_md_uint(value) == Some(VERSION.into()))
}

/// Checks that a module with debug info states its version.
///
/// # Errors
///
/// If it does not. DXC refuses it then: see `UpgradeDebugInfo` in LLVM's `AutoUpgrade.cpp`.
pub fn check_debug_info_version(cx: &Context, module: &Module) -> Result<()> {
    ensure!(
        states_version(cx, module) || !needs_version(module),
        Invalid,
        "debug info needs the module flag `Debug Info Version`, with the value {VERSION}; rebuild the shader to add it"
    );
    Ok(())
}

/// Gives a module that has debug info the flag `Debug Info Version`, without which LLVM does not read that.
pub fn add_debug_info_version(cx: &Context, module: &mut Module) {
    if !states_version(cx, module) && needs_version(module) {
        let mut flags = module_flags(module).to_vec();
        flags.retain(|&flag| !matches!(read_flag(cx, flag), Some((VERSION_KEY, _))));
        let fields = [cx.md_constant(WARN), cx.md_string(VERSION_KEY), cx.md_constant(VERSION)];
        flags.push(cx.md_tuple(fields));
        module.set_named_metadata(MODULE_FLAGS, flags);
    }
}

/// Gives a module the two flags that DXC gives one with debug info.
pub(crate) fn add_debug_flags(cx: &Context, module: &mut Module) {
    let is_dwarf = |&flag: &Metadata| matches!(read_flag(cx, flag), Some((DWARF_VERSION, _)));
    if !module_flags(module).iter().any(is_dwarf) {
        let fields = [cx.md_constant(WARN), cx.md_string(DWARF_VERSION), cx.md_constant(DWARF)];
        module.extend_named_metadata(MODULE_FLAGS, [cx.md_tuple(fields)]);
    }
    add_debug_info_version(cx, module);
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
    let intrinsics: hashbrown::HashSet<Function> =
        intrinsics.map(|(function, _)| function).collect();
    let is_intrinsic =
        |callee| cx.as_function(callee).is_some_and(|callee| intrinsics.contains(&callee));
    let mut insts = Vec::new();
    let debug = cx.attachment_kind("dbg");
    for (_, body) in module.bodies_mut() {
        if body.may_be_annotated() {
            body.set_function_attachment(debug, None);
        }
        insts.extend(body.all_insts());
        for inst in insts.drain(..) {
            match body.kind(inst) {
                InstKind::Call { callee, .. } if is_intrinsic(callee) => body.remove(inst),
                _ => body.set_location(inst, None),
            }
        }
    }
    module.retain_globals(|global| !is_intrinsic(global.into()));

    let mut flags = module_flags(module).to_vec();
    flags.retain(|&flag| !is_debug_flag(cx, flag));
    module.retain_named_metadata(|name| {
        !name.starts_with(PREFIX) && (name != MODULE_FLAGS.as_bytes() || !flags.is_empty())
    });
    if !flags.is_empty() {
        module.set_named_metadata(MODULE_FLAGS, flags);
    }
}
