//! The metadata on instructions and on the function: source locations and attachments.

use std::num::NonZeroU32;

use dxil_core::limits;
use smallvec::SmallVec;

use super::Body;
use crate::error::{Result, ensure};
use crate::{AttachmentKind, Context, HandleMap, Inst, Metadata};

type List = SmallVec<[(AttachmentKind, Metadata); 2]>;

#[derive(Clone, Debug, Default)]
pub(super) struct Annotations {
    function: List,
    locations: HandleMap<Inst, Option<Metadata>>,
    /// Few instructions have any, so each has only a position in `lists`, counted from 1.
    positions: HandleMap<Inst, Option<NonZeroU32>>,
    lists: Vec<(Inst, List)>,
}

fn set(list: &mut List, kind: AttachmentKind, node: Option<Metadata>) {
    list.retain(|entry| entry.0 != kind);
    if let Some(node) = node {
        list.push((kind, node));
    }
}

/// Metadata.
impl Body {
    /// An instruction's `!dbg`, a `DILocation`.
    #[inline]
    pub fn location(&self, inst: Inst) -> Option<Metadata> {
        self.annotations.as_ref()?.locations[inst]
    }

    /// Sets or clears an instruction's `!dbg`.
    #[expect(clippy::missing_panics_doc, reason = "as for any method, which `Body` says")]
    #[inline]
    pub fn set_location(&mut self, inst: Inst, location: Option<Metadata>) {
        if location != self.location(inst) {
            assert!(self.owns_inst(inst), "the instruction is another function's");
            self.annotations.get_or_insert_default().locations[inst] = location;
        }
    }

    /// Whether any instruction has a location.
    pub(crate) fn has_locations(&self) -> bool {
        self.annotations.as_ref().is_some_and(|all| {
            // The table also has the instructions that were removed.
            !all.locations.as_slice().is_empty()
                && self.all_insts().any(|inst| all.locations[inst].is_some())
        })
    }

    /// Whether there may be any location or attachment.
    pub(crate) fn may_be_annotated(&self) -> bool {
        self.annotations.is_some()
    }

    /// The nodes attached to an instruction, apart from its location.
    #[inline]
    pub fn attachments(&self, inst: Inst) -> &[(AttachmentKind, Metadata)] {
        let Some(all) = &self.annotations else { return &[] };
        all.positions[inst].map_or(&[], |position| &all.lists[position.get() as usize - 1].1)
    }

    /// The instructions that have or had [attachments](Self::attachments), found without walking the function.
    pub fn annotated(&self) -> impl Iterator<Item = Inst> {
        let lists = self.annotations.as_ref().map_or(&[][..], |all| &all.lists);
        lists.iter().map(|entry| entry.0).filter(|&inst| self.block_of(inst).is_some())
    }

    /// The node of one kind that is attached to an instruction.
    pub fn attachment(&self, inst: Inst, kind: AttachmentKind) -> Option<Metadata> {
        self.attachments(inst).iter().find(|entry| entry.0 == kind).map(|entry| entry.1)
    }

    /// Attaches a node to an instruction, or with `None` takes it off.
    pub fn set_attachment(
        &mut self,
        inst: Inst,
        kind: AttachmentKind,
        node: impl Into<Option<Metadata>>,
    ) {
        let node = node.into();
        if node.is_none() && self.annotations.is_none() {
            return;
        }
        let Annotations { positions, lists, .. } = &mut **self.annotations.get_or_insert_default();
        if lists.is_empty() {
            *positions = HandleMap::new().sized(self.insts.len());
        }
        if node.is_some() && positions[inst].is_none() {
            lists.push((inst, List::new()));
            positions[inst] = NonZeroU32::new(lists.len() as u32);
        }
        if let Some(position) = positions[inst] {
            set(&mut lists[position.get() as usize - 1].1, kind, node);
        }
    }

    /// The nodes attached to the function itself.
    pub fn function_attachments(&self) -> &[(AttachmentKind, Metadata)] {
        self.annotations.as_ref().map_or(&[], |all| &all.function)
    }

    /// Attaches a node to the function itself, or with `None` takes it off.
    pub fn set_function_attachment(
        &mut self,
        kind: AttachmentKind,
        node: impl Into<Option<Metadata>>,
    ) {
        set(&mut self.annotations.get_or_insert_default().function, kind, node.into());
    }

    /// Attaches a node as a file does: to an instruction, whose `!dbg` is its location, or else to the function.
    pub(crate) fn attach_as_read(
        &mut self,
        cx: &Context,
        inst: Option<Inst>,
        kind: AttachmentKind,
        node: Metadata,
    ) -> Result<()> {
        match inst {
            Some(inst) if cx.attachment_name(kind) == b"dbg" => self.set_location(inst, Some(node)),
            Some(inst) => self.set_attachment(inst, kind, node),
            None => self.set_function_attachment(kind, node),
        }
        let count = inst.map_or(self.function_attachments(), |inst| self.attachments(inst)).len();
        let limit = limits::MAX_ATTACHMENTS;
        ensure!(
            count <= limit,
            Limit,
            "an instruction or a function has more than {limit} attachments"
        );
        Ok(())
    }

    /// Passes every location and attachment through `map`, which drops one by giving `None`.
    pub(crate) fn map_annotations(&mut self, mut map: impl FnMut(Metadata) -> Option<Metadata>) {
        if let Some(records) = &mut self.records {
            records.map_metadata(|node| map(node).unwrap_or(node));
        }
        let Some(all) = &mut self.annotations else { return };
        for location in all.locations.as_mut_slice() {
            *location = location.and_then(&mut map);
        }
        for list in all.lists.iter_mut().map(|entry| &mut entry.1).chain([&mut all.function]) {
            list.retain(|entry| map(entry.1).inspect(|&node| entry.1 = node).is_some());
        }
    }
}
