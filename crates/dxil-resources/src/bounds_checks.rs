//! Marks the buffers for which the code relies on Direct3D's bounds checks.
//!
//! The mark cannot go in a resource's record, because the validator rejects unknown tags. It accepts any module
//! flag, so one lists the class and the id of each such buffer:
//!
//! ```text
//! !llvm.module.flags = !{!0}
//! !0 = !{i32 2, !"dxil.needs_bounds_checks", !1}
//! !1 = !{i32 1, i32 0}
//! ```

use dxil_core::ResourceClass;
use dxil_core::names::MODULE_FLAGS;
use dxil_ir::{Context, Metadata, Module};

use crate::{ResourceRef, ResourceTable};

const KEY: &str = "dxil.needs_bounds_checks";
/// LLVM's behaviour `Warning`, under which a linker still merges modules whose values differ.
const BEHAVIOR: u32 = 2;

/// The value of `flag`, if it has our key.
fn value_of(cx: &Context, flag: Metadata) -> Option<Option<Metadata>> {
    let &[_, key, value] = cx.as_md_tuple(flag)? else { return None };
    (cx.as_md_string(key)? == KEY.as_bytes()).then_some(value)
}

/// Bounds checks.
impl ResourceTable {
    /// Says whether the code is safe only if Direct3D keeps its accesses to a buffer in bounds, as when a
    /// language promises memory safety and its indices are not clamped. Direct3D does that for a buffer in a
    /// descriptor table, so a root signature that makes this one a root descriptor is then refused.
    ///
    /// The module keeps the mark, and the validator allows it. A heap is always checked, and takes none.
    pub fn set_needs_bounds_checks(&mut self, buffer: ResourceRef, needs: bool) {
        if let Some(slot) = self.resolve(buffer).and_then(|it| self.slot(it.class(), it.id)) {
            self.at_mut(slot).needs_bounds_checks = needs;
        }
    }

    /// Reads the marks from the module flag, as [`read`](Self::read) does. An entry that names no resource is ignored.
    pub fn read_bounds_checks(&mut self, cx: &Context, module: &Module) {
        let flags = module.named_metadata(MODULE_FLAGS).unwrap_or_default();
        let list = flags.iter().find_map(|&flag| cx.as_md_tuple(value_of(cx, flag)?));
        let number = |operand| u32::try_from(cx.as_md_uint(operand)?).ok();
        for &[class, id] in list.unwrap_or_default().as_chunks().0 {
            if let (Some(class), Some(id)) = (number(class), number(id))
                && let Some(slot) = self.slot(ResourceClass::from_raw(class), id)
            {
                self.at_mut(slot).needs_bounds_checks = true;
            }
        }
    }

    /// The flag that lists the marks, if there are any.
    fn bounds_checks_flag(&self, cx: &Context) -> Option<Metadata> {
        let marked = self.iter().filter(|resource| resource.needs_bounds_checks);
        let list = Vec::from_iter(marked.flat_map(|it| [it.class().raw(), it.id]));
        (!list.is_empty()).then(|| {
            let list = cx.md_tuple(list.iter().map(|&number| cx.md_constant(number)));
            cx.md_tuple([cx.md_constant(BEHAVIOR), cx.md_string(KEY), list])
        })
    }

    /// Whether the module's flag lists just the resources that have the mark.
    pub fn has_written_bounds_checks(&self, cx: &Context, module: &Module) -> bool {
        let flags = module.named_metadata(MODULE_FLAGS).unwrap_or_default();
        flags.iter().copied().find(|&flag| value_of(cx, flag).is_some())
            == self.bounds_checks_flag(cx)
    }

    /// Sets the module's flag, or removes it if no resource has the mark.
    pub fn write_bounds_checks(&self, cx: &Context, module: &mut Module) {
        if self.has_written_bounds_checks(cx, module) {
            return;
        }
        let flags = module.named_metadata(MODULE_FLAGS).unwrap_or_default().iter().copied();
        let others = flags.filter(|&flag| value_of(cx, flag).is_none());
        let flags = Vec::from_iter(others.chain(self.bounds_checks_flag(cx)));
        match flags.is_empty() {
            true => drop(module.remove_named_metadata(MODULE_FLAGS)),
            false => module.set_named_metadata(MODULE_FLAGS, flags),
        }
    }
}
