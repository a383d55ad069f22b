//! The numbers that a listing gives to nodes, attribute groups and unnamed values, as `SlotTracker` in DXC's
//! `AsmWriter.cpp` does.

use std::cell::OnceCell;

use hashbrown::{HashMap, HashSet};
use smallvec::SmallVec;

use super::ROOM;
use super::structs::{StructFinder, Structs};
use crate::attribute::StoredAttribute;
use crate::inst::Operation;
use crate::module::IndexSet;
use crate::spelling::Numbered;
use crate::{
    AttachmentKind, AttributeList, AttributeTarget, Block, Body, Constant, Context, HandleMap,
    Inst, InstRef, Metadata, MetadataKind, Module, Value, ValueKind,
};

/// A string up to this long adds nothing to a module's size: the operand that names it pays for its text.
const SHORT_STRING: usize = 64;

pub(super) struct Numbering<'a> {
    cx: &'a Context,
    module: &'a Module,
    pub(super) structs: Structs,
    pub(super) unnamed_globals: HashMap<Constant, u32>,
    pub(super) nodes: Vec<Metadata>,
    pub(super) node_numbers: HandleMap<Metadata, Option<u32>>,
    pub(super) attribute_groups: IndexSet<&'a [StoredAttribute]>,
    /// The group of each list that has one, so that a long list is not hashed again at each call.
    pub(super) group_numbers: HandleMap<AttributeList, Option<u32>>,
    attachment_kinds: OnceCell<IndexSet<AttachmentKind>>,
    /// The constants in `nodes` that may lead to a struct, in the order in which they were met.
    wrapped: Vec<Constant>,
    /// The stack of `add_node`.
    waiting: Vec<Metadata>,
    /// How many parts, operands and bytes the module uses of its context, each counted once.
    pub(super) size: usize,
    long_strings: HashSet<Metadata>,
}

impl<'a> Numbering<'a> {
    pub(super) fn new(cx: &'a Context, module: &'a Module) -> Self {
        let unnamed = module.symbols().filter(|global| global.1.name.is_empty());
        let mut numbering = Self {
            cx,
            module,
            structs: Structs::default(),
            unnamed_globals: unnamed.map(|global| global.0).zip(0..).collect(),
            nodes: Vec::with_capacity(ROOM),
            node_numbers: HandleMap::new().sized(2 * ROOM),
            attribute_groups: IndexSet::default(),
            group_numbers: HandleMap::new(),
            attachment_kinds: OnceCell::new(),
            wrapped: Vec::new(),
            waiting: Vec::with_capacity(ROOM),
            size: 0,
            long_strings: HashSet::new(),
        };
        for &node in module.all_named_metadata().flat_map(|named| named.1) {
            numbering.add_node(node);
        }
        for (_, def) in module.functions() {
            numbering.add_group(def.attributes);
        }

        let mut finder = StructFinder::new(cx);
        for (_, def) in module.variables() {
            finder.add_type(def.ty());
            if let Some(initializer) = def.initializer {
                finder.add_constant(initializer);
            }
        }
        for (_, def) in module.functions() {
            finder.add_type(def.ty());
            if let Some(body) = &def.body {
                numbering.add_body(body, &mut finder);
            }
        }
        // DXC's `TypeFinder.cpp` stops after the named nodes, and so misses a struct that only a location leads to.
        for &constant in &numbering.wrapped {
            finder.add_constant(constant);
        }
        numbering.size += finder.size;
        numbering.structs = finder.finish();
        numbering
    }

    fn add_body(&mut self, body: &Body, finder: &mut StructFinder<'_>) {
        for (_, node) in self.sorted(body.function_attachments()) {
            self.add_node(node);
        }
        for block in body.blocks() {
            for it in body.walk(block) {
                self.add_inst(body, it, finder);
            }
        }
    }

    #[inline]
    fn add_inst(&mut self, body: &Body, it: InstRef<'_>, finder: &mut StructFinder<'_>) {
        if !self.cx.is_primitive(it.ty()) {
            finder.add_type(it.ty());
        }
        for &operand in it.operands().iter().filter(|operand| !operand.is_inst()) {
            if let Some(constant) = operand.as_constant() {
                finder.add_constant(constant);
            } else if let Some(metadata) = metadata_operand(self.cx, body, operand) {
                finder.add_metadata(metadata);
                self.add_node(metadata);
            }
        }
        if let &Operation::Call { attributes, .. } = it.operation()
            && attributes != AttributeList::EMPTY
        {
            self.add_group(attributes);
        }
        if let Some(location) = it.location() {
            self.add_node(location);
        }
        if !body.attachments(it.inst()).is_empty() {
            for (_, node) in self.sorted(body.attachments(it.inst())) {
                finder.add_metadata(node);
                self.add_node(node);
            }
        }
    }

    /// Numbers a node and then, depth first, those that it leads to.
    fn add_node(&mut self, node: Metadata) {
        if self.node_numbers[node].is_some() {
            return;
        }
        self.waiting.push(node);
        while let Some(node) = self.waiting.pop() {
            match self.cx.metadata_kind(node) {
                MetadataKind::String(text) => {
                    if text.len() > SHORT_STRING && self.long_strings.insert(node) {
                        self.size += text.len();
                    }
                }
                MetadataKind::Constant(constant) => {
                    if self.cx.as_uint(constant).is_none() {
                        self.wrapped.push(constant);
                    }
                }
                _ if self.node_numbers[node].is_some() => {}
                kind => {
                    self.node_numbers[node] = Some(self.nodes.len() as u32);
                    self.nodes.push(node);
                    self.size += 1 + kind.operands().len();
                    if let MetadataKind::Debug(node) = kind {
                        self.size += node.numbers.len();
                    }
                    self.waiting.extend(kind.operands().iter().rev().flatten());
                }
            }
        }
    }

    #[inline]
    fn add_group(&mut self, list: AttributeList) {
        if self.group_numbers[list].is_none()
            && let group @ [_, ..] = attributes_of(self.cx, list, AttributeTarget::Function)
        {
            let (number, is_new) = self.attribute_groups.insert_full(group);
            self.group_numbers[list] = Some(number as u32);
            if is_new {
                self.size +=
                    group.iter().map(|it| self.cx.load_attribute(it).size()).sum::<usize>();
            }
        }
    }

    /// Attachments in the order of their kinds' numbers.
    pub(super) fn sorted(
        &self,
        attachments: &[(AttachmentKind, Metadata)],
    ) -> SmallVec<[(AttachmentKind, Metadata); 4]> {
        let mut sorted = SmallVec::<[_; 4]>::from_slice(attachments);
        if sorted.len() > 1 {
            let kinds = self.attachment_kinds.get_or_init(|| self.all_attachment_kinds());
            dxil_core::sort_by_key(&mut sorted, |entry| kinds.get_index_of(&entry.0));
        }
        sorted
    }

    fn all_attachment_kinds(&self) -> IndexSet<AttachmentKind> {
        let mut kinds = self.module.numbered_attachment_kinds(self.cx);
        for (_, body) in self.module.bodies() {
            let on_insts = body.all_insts().flat_map(|inst| body.attachments(inst));
            kinds.extend(body.function_attachments().iter().chain(on_insts).map(|entry| entry.0));
        }
        kinds
    }
}

/// The attributes of a list that are about one target.
#[inline]
pub(super) fn attributes_of(
    cx: &Context,
    list: AttributeList,
    target: AttributeTarget,
) -> &[StoredAttribute] {
    let all = cx.stored_attributes(list);
    let rest = &all[all.partition_point(|stored| stored.target < target)..];
    &rest[..rest.partition_point(|stored| stored.target == target)]
}

/// The metadata that an operand stands for. A wrapped instruction that is gone stands for the empty node.
#[inline]
pub(super) fn metadata_operand(cx: &Context, body: &Body, operand: Value) -> Option<Metadata> {
    match operand.kind() {
        ValueKind::Metadata(metadata) => Some(metadata),
        ValueKind::LocalMetadata(local) if body.owns(local) => {
            local.as_inst().filter(|&inst| body.block_of(inst).is_none()).map(|_| cx.md_empty())
        }
        _ => None,
    }
}

/// The numbers of a function's parameters, blocks and results that have no name.
pub(super) struct Locals<'a> {
    pub(super) body: &'a Body,
    pub(super) params: Vec<Option<u32>>,
    pub(super) blocks: HandleMap<Block, Option<u32>>,
    insts: HandleMap<Inst, Option<Numbered>>,
}

impl<'a> Locals<'a> {
    pub(super) fn new(cx: &Context, body: &'a Body) -> Self {
        let mut numbers = 0..;
        let mut number = |name: &[u8]| if name.is_empty() { numbers.next() } else { None };
        let params = body.params().map(|param| number(body.name(param))).collect();
        let mut blocks = HandleMap::new().sized(body.block_bound());
        let mut insts = HandleMap::new().sized(body.inst_bound());
        for block in body.blocks() {
            blocks[block] = number(body.block_name(block));
            for inst in body.walk(block).filter(|it| it.ty() != cx.void()).map(InstRef::inst) {
                insts[inst] = number(body.name(inst)).map(|number| Numbered::new(b'%', number));
            }
        }
        Self { body, params, blocks, insts }
    }

    /// The instruction that gives `value` and its number, if it has one. Most operands are such.
    #[inline]
    pub(super) fn numbered_inst(&self, value: Value) -> Option<(Inst, Numbered)> {
        let inst = value.as_inst().filter(|&inst| self.body.owns_inst(inst))?;
        Some((inst, self.insts[inst]?))
    }
}
