//! Numbers types, constants, metadata and attributes in the order of DXC's `ValueEnumerator.cpp`.

use std::cmp::Reverse;

use dxil_core::sort_by_key;
use smallvec::SmallVec;

use super::locals::Locals;
use crate::attribute::StoredAttribute;
use crate::error::{Result, bail};
use crate::module::IndexSet;
use crate::spelling::Name;
use crate::{
    AttachmentKind, AttributeList, Constant, ConstantKind, Context, HandleMap, Metadata,
    MetadataKind, Module, Type, TypeKind,
};

/// The maps hold a number plus one. Zero is none, and this is what is being visited.
const VISITING: u32 = u32::MAX;

pub(super) type Attachments = SmallVec<[(u64, Metadata); 2]>;

pub(super) struct Numbering<'a> {
    cx: &'a Context,
    pub(super) types: Vec<Type>,
    type_numbers: HandleMap<Type, u32>,
    /// How many of each type's parts have been visited.
    type_progress: HandleMap<Type, u32>,
    type_path: Vec<Type>,
    /// The constants whose types, and whose parts' types, have numbers.
    typed: HandleMap<Constant, bool>,
    /// The globals, the module's constants, and then the current function's.
    pub(super) constants: Vec<Counted>,
    constant_numbers: HandleMap<Constant, u32>,
    /// How many numbers are taken by parameters, which come between the module's constants and a function's.
    gap: u32,
    pub(super) metadata: Vec<(Metadata, MetadataKind<'a>)>,
    metadata_numbers: HandleMap<Metadata, u32>,
    /// The numbers of each list's groups, which count from 1, as the lists do.
    pub(super) attribute_lists: Vec<SmallVec<[u32; 4]>>,
    attribute_list_numbers: HandleMap<AttributeList, u32>,
    pub(super) attribute_groups: IndexSet<&'a [StoredAttribute]>,
    pub(super) attachment_kinds: IndexSet<AttachmentKind>,
    /// With use-list orders, DXC leaves constants in the order of their first use.
    sorts_constants: bool,
}

#[derive(Clone, Copy)]
pub(super) struct Counted {
    pub(super) constant: Constant,
    pub(super) ty: Type,
    uses: u32,
}

/// Whether an aggregate is stored as bare numbers, and so has no constants as its parts.
pub(super) fn is_data(cx: &Context, ty: Type, members: &[Constant]) -> bool {
    let (TypeKind::Array { element, .. } | TypeKind::Vector { element, .. }) = cx.type_kind(ty)
    else {
        return false;
    };
    matches!(cx.type_kind(element), TypeKind::Int(8 | 16 | 32 | 64) | TypeKind::Float(32 | 64))
        && members.iter().all(|&member| {
            matches!(cx.constant_kind(member), ConstantKind::Int(_) | ConstantKind::Float(_))
        })
}

/// The groups of a list: the attributes of each of its targets.
fn groups_of(cx: &Context, list: AttributeList) -> impl Iterator<Item = &[StoredAttribute]> {
    cx.stored_attributes(list).chunk_by(|a, b| a.target == b.target)
}

impl<'a> Numbering<'a> {
    /// Also returns the numbering within each body.
    pub(super) fn new(cx: &'a Context, module: &Module) -> Result<(Self, Vec<Locals>)> {
        /// Enough types, constants or nodes for most shaders.
        const ROOM: usize = 128;
        let mut numbers = Self {
            cx,
            types: Vec::with_capacity(ROOM),
            type_numbers: HandleMap::new().sized(ROOM),
            type_progress: HandleMap::new().sized(ROOM),
            type_path: Vec::with_capacity(8),
            typed: HandleMap::new(),
            constants: Vec::with_capacity(ROOM),
            constant_numbers: HandleMap::new().sized(ROOM),
            gap: 0,
            metadata: Vec::with_capacity(ROOM),
            metadata_numbers: HandleMap::new().sized(ROOM),
            attribute_lists: Vec::new(),
            attribute_list_numbers: HandleMap::new(),
            attribute_groups: IndexSet::default(),
            attachment_kinds: module.numbered_attachment_kinds(cx),
            sorts_constants: module.use_lists.is_none(),
        };
        numbers.add_module(module).map(|locals| (numbers, locals))
    }

    fn add_module(&mut self, module: &Module) -> Result<Vec<Locals>> {
        self.attribute_groups.reserve(7);
        for (variable, _) in module.variables() {
            self.push_constant(variable.into());
        }
        for (function, def) in module.functions() {
            self.push_constant(function.into());
            self.add_attributes(def.attributes);
        }
        let globals = self.constants.len();
        for initializer in module.variables().filter_map(|(_, def)| def.initializer) {
            self.add_constant(initializer)?;
        }
        self.add_type(self.cx.metadata_type());
        for &node in module.all_named_metadata().flat_map(|named| named.1) {
            self.add_metadata(node)?;
        }
        let mut locals = Vec::new();
        for (function, body) in module.bodies() {
            let name = Name("@", module[function].name());
            locals.push(Locals::new(self.cx, body, self).map_err(|error| error.within(name))?);
        }
        self.sort_constants(globals);
        Ok(locals)
    }

    pub(super) fn add_attachments(
        &mut self,
        attachments: &[(AttachmentKind, Metadata)],
    ) -> Result<()> {
        self.attachment_kinds.extend(attachments.iter().map(|entry| entry.0));
        for (_, node) in self.attachments(attachments) {
            self.add_metadata(node)?;
        }
        Ok(())
    }

    /// Attachments in the order of their kinds' numbers, with those numbers.
    pub(super) fn attachments(&self, attachments: &[(AttachmentKind, Metadata)]) -> Attachments {
        let number = |kind| self.attachment_kinds.get_index_of(kind).unwrap_or_default() as u64;
        let mut sorted: Attachments =
            attachments.iter().map(|(kind, node)| (number(kind), *node)).collect();
        sort_by_key(&mut sorted, |entry| entry.0);
        sorted
    }

    #[inline]
    pub(super) fn add_attributes(&mut self, list: AttributeList) {
        if list != AttributeList::EMPTY && self.attribute_list_numbers[list] == 0 {
            let number = |group| self.attribute_groups.insert_full(group).0 as u32 + 1;
            self.attribute_lists.push(groups_of(self.cx, list).map(number).collect());
            self.attribute_list_numbers[list] = self.attribute_lists.len() as u32;
        }
    }

    #[inline]
    pub(super) fn add_type(&mut self, ty: Type) {
        if self.type_numbers[ty] == 0 {
            self.add_new_type(ty);
        }
    }

    /// Numbers types in post-order. Bitcode allows a forward reference only to an identified struct, so any
    /// other type on a cycle is visited again, and resumes at the part that it had reached.
    fn add_new_type(&mut self, root: Type) {
        self.type_path.push(root);
        while let Some(&ty) = self.type_path.last() {
            let kind = self.cx.type_kind(ty);
            if self.type_numbers[ty] == 0 && matches!(kind, TypeKind::Struct { name: Some(_), .. })
            {
                self.type_numbers[ty] = VISITING;
            }
            let done = self.type_progress[ty] as usize;
            match kind
                .parts()
                .skip(done)
                .enumerate()
                .find(|&(_, part)| self.type_numbers[part] == 0)
            {
                Some((skipped, part)) => {
                    self.type_progress[ty] += skipped as u32;
                    self.type_path.push(part);
                }
                None => {
                    if matches!(self.type_numbers[ty], 0 | VISITING) {
                        self.types.push(ty);
                        self.type_numbers[ty] = self.types.len() as u32;
                        self.type_progress[ty] = u32::MAX;
                    }
                    self.type_path.pop();
                }
            }
        }
    }

    #[inline]
    pub(super) fn add_types_of(&mut self, constant: Constant) {
        if !self.typed[constant] {
            self.add_types_of_new(constant);
        }
    }

    /// This and `add_constant` may recurse, as the nesting of constants is limited when they are made.
    fn add_types_of_new(&mut self, constant: Constant) {
        self.typed[constant] = true;
        self.add_type(self.cx.constant_type(constant));
        for part in self.cx.constant_kind(constant).parts() {
            self.add_types_of(part);
        }
    }

    /// Counts a use of a constant, and numbers it after its parts if it is the first.
    #[inline]
    pub(super) fn add_constant(&mut self, constant: Constant) -> Result<()> {
        match self.constant_numbers[constant] {
            0 => self.add_new_constant(constant),
            number => {
                // The module's constants are in their final order by the time that a function uses them.
                if let Some(counted) =
                    self.constants.get_mut(number.wrapping_sub(1 + self.gap) as usize)
                {
                    counted.uses += 1;
                }
                Ok(())
            }
        }
    }

    fn add_new_constant(&mut self, constant: Constant) -> Result<()> {
        let (cx, ty) = (self.cx, self.cx.constant_type(constant));
        self.add_type(ty);
        match cx.constant_kind(constant) {
            ConstantKind::Function(_) | ConstantKind::Variable(_) => {
                bail!(
                    Invalid,
                    "a global of type `{}` is used and is not in the module",
                    ty.display(cx)
                );
            }
            ConstantKind::Aggregate(members) if is_data(cx, ty, members) => {}
            kind => {
                for part in kind.parts() {
                    self.add_constant(part)?;
                }
            }
        }
        self.push_constant(constant);
        Ok(())
    }

    fn push_constant(&mut self, constant: Constant) {
        let ty = self.cx.constant_type(constant);
        self.add_type(ty);
        self.constants.push(Counted { constant, ty, uses: 1 });
        self.constant_numbers[constant] = self.constants.len() as u32 + self.gap;
    }

    /// Sorts the constants from `start` on by type and then by uses, and brings integers to the front, as
    /// `ValueEnumerator::OptimizeConstants` does.
    pub(super) fn sort_constants(&mut self, start: usize) {
        if !self.sorts_constants {
            return;
        }
        let (cx, constants) = (self.cx, &mut self.constants[start..]);
        sort_by_key(constants, |counted| (self.type_numbers[counted.ty], Reverse(counted.uses)));
        // This is the `std::partition` of DXC's Linux build, which swaps from both ends and so is not stable.
        let is_int = |counted: &Counted| cx.is_int_or_vector(counted.ty);
        let mut rest = constants.iter_mut();
        while let Some(other) = rest.find(|counted| !is_int(counted))
            && let Some(int) = rest.rfind(|counted| is_int(counted))
        {
            std::mem::swap(other, int);
        }
        for (counted, number) in constants.iter().zip(start as u32 + self.gap + 1..) {
            self.constant_numbers[counted.constant] = number;
        }
    }

    /// Leaves room for a function's parameters, and returns the position of its first constant.
    pub(super) fn enter_function(&mut self, params: usize) -> usize {
        self.gap = params as u32;
        self.constants.len()
    }

    pub(super) fn leave_function(&mut self, start: usize) {
        self.gap = 0;
        for counted in self.constants.drain(start..) {
            self.constant_numbers[counted.constant] = 0;
        }
    }

    #[inline]
    pub(super) fn add_metadata(&mut self, root: Metadata) -> Result<()> {
        if self.metadata_numbers[root] == 0 { self.add_new_metadata(root) } else { Ok(()) }
    }

    /// Numbers metadata in post-order: operands come first, apart from those on a cycle.
    fn add_new_metadata(&mut self, root: Metadata) -> Result<()> {
        let cx = self.cx;
        let frame = |metadata: Metadata| {
            let kind = cx.metadata_kind(metadata);
            (metadata, kind, kind.operands().iter())
        };
        let mut path = SmallVec::<[_; 8]>::from_iter([frame(root)]);
        self.metadata_numbers[root] = VISITING;
        while let Some((metadata, kind, rest)) = path.last_mut() {
            if let Some(&next) =
                rest.flatten().find(|&&operand| self.metadata_numbers[operand] == 0)
            {
                self.metadata_numbers[next] = VISITING;
                path.push(frame(next));
                continue;
            }
            match *kind {
                MetadataKind::Constant(constant) => self.add_constant(constant)?,
                MetadataKind::Reserved => {
                    bail!(Invalid, "a metadata node is reserved and never defined");
                }
                _ => {}
            }
            self.metadata.push((*metadata, *kind));
            self.metadata_numbers[*metadata] = self.metadata.len() as u32;
            path.pop();
        }
        Ok(())
    }

    /// How many values have numbers: all but instructions.
    pub(super) fn value_count(&self) -> u64 {
        self.constants.len() as u64 + u64::from(self.gap)
    }

    #[inline]
    pub(super) fn ty(&self, ty: Type) -> u64 {
        u64::from(self.type_numbers[ty]) - 1
    }

    #[inline]
    pub(super) fn constant(&self, constant: impl Into<Constant>) -> u64 {
        u64::from(self.constant_numbers[constant.into()]) - 1
    }

    /// The number of a piece of metadata plus one, or zero for `null`.
    #[inline]
    pub(super) fn optional_metadata(&self, metadata: Option<Metadata>) -> u64 {
        metadata.map_or(0, |metadata| self.metadata_numbers[metadata].into())
    }

    #[inline]
    pub(super) fn node(&self, metadata: Metadata) -> u64 {
        self.optional_metadata(Some(metadata)) - 1
    }

    /// The number of a list plus one, or zero for the empty one.
    #[inline]
    pub(super) fn attribute_list(&self, list: AttributeList) -> u64 {
        self.attribute_list_numbers[list].into()
    }
}
