//! Taking resources out of a table, and renumbering the handles of those that stay.

use dxil_core::ResourceClass;
use dxil_ir::{Context, GlobalVariable, Module};
use hashbrown::{HashMap, HashSet};

use crate::error::{Error, ErrorKind, Result};
use crate::reference::pending;
use crate::rewrite::BoundHandle;
use crate::table::Slot;
use crate::words::number;
use crate::{Binding, Resource, ResourceTable, symbol};

/// The names under which a module's code reaches resources.
#[derive(Default)]
struct Uses {
    handles: Vec<BoundHandle>,
    slots: HashSet<Slot>,
    /// Registers do not tell apart two resources that share them.
    bindings: HashSet<(ResourceClass, Binding)>,
    globals: HashSet<GlobalVariable>,
    /// Whether some handle could be to any resource.
    has_unknown: bool,
}

impl Uses {
    fn of(cx: &Context, module: &mut Module, table: &mut ResourceTable) -> Self {
        table.adopt_restored_globals(cx, module);
        let mut uses = Self { handles: table.bound_handles(cx, module), ..Self::default() };
        for handle in &uses.handles {
            match handle.slot {
                Some(slot) if handle.is_by_id || handle.is_pending => _ = uses.slots.insert(slot),
                Some(slot) => _ = uses.bindings.insert(table.at(slot).operand_key()),
                None => uses.has_unknown = true,
            }
        }
        for (_, body) in module.bodies().filter(|_| table.target().is_library()) {
            let operands = body.all_insts().flat_map(|inst| body.operands(inst));
            uses.globals.extend(operands.filter_map(|it| symbol::global(cx, it.as_constant()?)));
        }
        uses
    }

    fn contains(&self, cx: &Context, slot: Slot, resource: &Resource) -> bool {
        self.has_unknown
            || self.slots.contains(&slot)
            || self.bindings.contains(&resource.operand_key())
            || resource.global(cx).is_some_and(|global| self.globals.contains(&global))
    }
}

/// Removing.
impl ResourceTable {
    /// Removes the resources for which `keep` is false, closes the gaps in the ids, and renumbers the handles of
    /// `module` to match. Each [`ResourceRef`](crate::ResourceRef) goes on naming its resource. The module
    /// has the old records until [`write`](Self::write), and a library keeps the unused global variables.
    ///
    /// # Errors
    ///
    /// If the code may use one of them. The table and the module are then unchanged.
    pub fn retain(
        &mut self,
        cx: &Context,
        module: &mut Module,
        mut keep: impl FnMut(&Resource) -> bool,
    ) -> Result<()> {
        let uses = Uses::of(cx, module, self);
        let mut kept = Vec::new();
        for (slot, resource) in self.slots() {
            if keep(resource) {
                kept.push(slot);
            } else if uses.contains(cx, slot, resource) {
                let message = format!("{resource} cannot be removed while the code may use it");
                return Err(Error::new(ErrorKind::InUse, message));
            }
        }
        self.keep_only(cx, module, &kept, &uses);
        Ok(())
    }

    /// Removes the resources that the code of `module` does not use, as DXC does; see [`retain`](Self::retain).
    ///
    /// From shader model 6.6 a handle names only registers, so it keeps every resource with just those registers.
    pub fn remove_unused(&mut self, cx: &Context, module: &mut Module) {
        let uses = Uses::of(cx, module, self);
        let used = self.slots().filter(|&(slot, resource)| uses.contains(cx, slot, resource));
        let kept = Vec::from_iter(used.map(|(slot, _)| slot));
        self.keep_only(cx, module, &kept, &uses);
    }

    fn keep_only(&mut self, cx: &Context, module: &mut Module, kept: &[Slot], uses: &Uses) {
        if kept.len() == self.iter().count() {
            return;
        }
        let mut table = self.empty_copy();
        let mut ids = HashMap::new();
        for &slot in kept {
            let resource = self.at(slot);
            let id = table.of_class(resource.class()).len() as u32;
            table.push(resource.clone().with_id(id));
            ids.insert(slot, (resource.class(), id));
        }
        for handle in &uses.handles {
            let Some(&(class, id)) = handle.slot.and_then(|slot| ids.get(&slot)) else { continue };
            let name = match (handle.is_by_id, handle.is_pending) {
                (true, false) => number(cx, id),
                (true, true) => number(cx, id | pending::ID_BIT),
                (false, true) => pending::binding(cx, class, id).into(),
                (false, false) => continue,
            };
            if let Some(body) = module.body_mut(handle.function) {
                body.operands_mut(handle.call)[handle.range_position()] = name;
            }
        }
        let removed = self.slots().filter(|(slot, _)| !ids.contains_key(slot));
        table.record_moves(module, removed.map(|(_, resource)| resource.identity.key));
        *self = table;
    }
}
