//! Keeps track of the source's variables while SROA splits them. Nothing here adds or changes an instruction.

use dxil_core::limits;
use hashbrown::{HashMap, HashSet};

use super::objects::{NodeId, Objects, StorageClass};
use super::storage::{Address, Step, path_to};
use super::values::Rewriter;
use crate::body::records::{Declare, Record};
use crate::debug::{BitLayout, Dimension, Dimensions, Piece, global_variables, globals};
use crate::inst::Operation;
use crate::optimizer::cursor::Cursor;
use crate::optimizer::runner::Unit;
use crate::{Constant, Context, Function, Inst, Metadata, Module, Type, Value};

/// Which objects are variables of the source.
pub(super) struct Described<'a> {
    cx: &'a Context,
    layout: BitLayout<'a>,
    pub(super) is_debug_level: bool,
    /// By the number of the object: the allocas, and the mirrors of globals in the current function.
    locals: HashMap<u32, (Piece, Dimensions)>,
    globals: HashMap<u32, Metadata>,
    subprograms: HashMap<Function, Metadata>,
    subprogram: Option<Metadata>,
    /// The globals that the current function has used so far.
    used: HashSet<u32>,
    /// Each global that was split into memory, with each of its parts.
    parts: Vec<(Metadata, Metadata)>,
}

impl<'a> Described<'a> {
    /// `None` if the module describes no variable.
    pub(super) fn new(
        cx: &'a Context,
        module: &Module,
        objects: &mut Objects<'_>,
        units: &[Unit],
        allocas: &[Vec<(Inst, NodeId)>],
        is_debug_level: bool,
    ) -> Option<Self> {
        let (mut locals, mut globals, mut has_records) = (HashMap::new(), HashMap::new(), false);
        for (global, variable) in global_variables(cx, module) {
            globals.extend(objects.variables[variable].map(|it| (objects.node(it).object, global)));
        }
        for (unit, allocas) in units.iter().zip(allocas) {
            let Some(records) = module.body(unit.function)?.records() else { continue };
            let roots: HashMap<Value, NodeId> =
                allocas.iter().map(|it| (it.0.into(), it.1)).collect();
            for Declare { address, piece, dimensions } in &records.declares {
                if let Some(&root) = roots.get(address) {
                    locals.entry(objects.node(root).object).or_insert((*piece, dimensions.clone()));
                }
            }
            has_records = true;
        }
        if !has_records && globals.is_empty() {
            return None;
        }
        // The debugger reads them.
        for &object in locals.keys().chain(globals.keys()).filter(|_| is_debug_level) {
            objects.objects[object as usize].is_read = true;
        }
        let subprograms =
            if globals.is_empty() { HashMap::new() } else { globals::subprograms(cx, module) };
        let (layout, (subprogram, used, parts)) = (BitLayout::new(cx), Default::default());
        Some(Self {
            cx,
            layout,
            is_debug_level,
            locals,
            globals,
            subprograms,
            subprogram,
            used,
            parts,
        })
    }

    pub(super) fn start_function(&mut self, function: Function) {
        self.subprogram = self.subprograms.get(&function).copied();
        for object in self.used.drain() {
            self.locals.remove(&object);
        }
    }

    pub(super) fn finish(self, module: &mut Module) {
        if !self.parts.is_empty() {
            globals::replace(self.cx, module, &self.parts);
        }
    }

    /// Where the leaf at `address` is in its object, and the levels of the flat array that holds it.
    fn locate(
        &self,
        objects: &Objects<'_>,
        address: Address,
        own: &[Dimension],
    ) -> (u64, Dimensions) {
        let mut ty = objects.node(objects.object(address.node).root).ty;
        let (mut offset, mut dimensions, mut own) = (0u64, Dimensions::new(), own);
        for step in path_to(self.cx, objects, address) {
            let member = match step {
                Step::Member(index) => {
                    offset = offset.saturating_add(match own {
                        [] => self.layout.offset_of(ty, index),
                        _ => Dimension::offset(own, index),
                    });
                    index
                }
                Step::Every(len) if own.is_empty() => {
                    dimensions.push(Dimension { stride: self.layout.offset_of(ty, 1), len });
                    0
                }
                Step::Every(_) => {
                    dimensions.extend_from_slice(own);
                    0
                }
            };
            (ty, own) = (self.cx.member_type(ty, member).unwrap_or(ty), &[]);
        }
        (offset, dimensions)
    }

    /// The piece of a local variable that the leaf at `address` is, or is the first of.
    fn piece(&self, objects: &Objects<'_>, address: Address) -> Option<(Piece, Dimensions)> {
        let node = objects.node(address.node);
        let (whole, own) = self.locals.get(&node.object)?;
        let (offset, dimensions) = self.locate(objects, address, own);
        let (offset, bits) = (whole.offset.saturating_add(offset), self.layout.size_of(node.ty));
        Some((Piece { offset, bits, ..*whole }, dimensions))
    }

    /// Describes the slot, the array or the global variable at `base`, which is new and holds the leaf at `address`.
    pub(super) fn add_storage(
        &mut self,
        at: &mut Cursor<'_>,
        objects: &Objects<'_>,
        address: Address,
        base: Value,
    ) -> Option<()> {
        let node = objects.node(address.node);
        let bits = self.layout.size_of(self.cx.pointee(at.type_of(base))?);
        if let Some(variable) = self.cx.as_variable(base) {
            let global = *self.globals.get(&node.object)?;
            let (offset, dimensions) = self.locate(objects, address, &[]);
            let part = globals::part(self.cx, global, (offset, &dimensions), (variable, bits))?;
            self.parts.push((global, part));
            return Some(());
        }
        let (mut piece, mut dimensions) = self.piece(objects, address)?;
        if globals::is_dense(&dimensions)
            && dimensions.last().is_none_or(|it| it.stride == piece.bits)
        {
            (piece.bits, dimensions) = (bits, Dimensions::new());
        }
        at.body.records_mut().declares.push(Declare { address: base, piece, dimensions });
        Some(())
    }
}

impl Rewriter<'_, '_> {
    /// Gives a private variable its mirror and its first value, if this is the function's first use of it.
    pub(super) fn describe_global(&mut self, root: NodeId) -> Option<()> {
        let (described, number) =
            (self.storage.described.as_mut()?, self.objects.node(root).object);
        let (cx, object) = (self.at.cx, self.objects.object(root));
        let StorageClass::Private(variable) = object.class else { return None };
        if (object.outlives_a_call && object.is_written) || !described.used.insert(number) {
            return None;
        }
        let mirror = globals::mirror(cx, *described.globals.get(&number)?, described.subprogram?)?;
        described.locals.insert(number, (mirror, Dimensions::new()));
        self.describe_initial(Address::root(root), self.module[variable].initializer?)
    }

    /// Recursion is safe here and below, as the verifier limits the nesting of types.
    fn describe_initial(&mut self, address: Address, value: Constant) -> Option<()> {
        let (cx, node) = (self.at.cx, self.objects.node(address.node));
        if self.objects.is_leaf(address.node, self.shapes) {
            let (piece, _) = self.storage.described.as_ref()?.piece(self.objects, address)?;
            let (body, record) = (&mut *self.at.body, Record::Value(piece, value.into()));
            body.add_first_record(body.entry(), record);
        } else if !node.is_indexed {
            for (index, _) in self.shapes.members(node.ty) {
                if self.at.body.records_mut().is_full() {
                    break;
                }
                let member = address.member(cx, self.objects, index.into());
                self.describe_initial(member, cx.constant_member(value, index.into())?);
            }
        }
        Some(())
    }

    /// Records a store to the leaf at `address`, unless that stays in memory.
    #[cold]
    pub(super) fn describe_store(&mut self, address: Address, value: Value) -> Option<()> {
        let described = self.storage.described.as_ref()?;
        let (piece, _) = described.piece(self.objects, address).filter(|it| it.1.is_empty())?;
        let Cursor { body, before, .. } = &mut self.at;
        let block = body.block_of(*before)?;
        if let Some(location) = body.location(*before).filter(|_| described.is_debug_level) {
            body.add_record(block, Some(*before), Record::Statement(location));
        }
        body.add_record(block, Some(*before), Record::Value(piece, value));
        Some(())
    }

    /// Splits each record of an aggregate into one for each part, once the code is split.
    pub(super) fn split_records(&mut self) {
        let Some(records) = self.at.body.records() else { return };
        let cx = self.at.cx;
        let mut aggregates = Vec::from_iter(records.values());
        aggregates.retain(|it| !self.shapes.is_whole(self.at.type_of(it.2)));
        for (mut position, whole, value) in aggregates {
            let ty = self.at.type_of(value);
            let count = self.shapes.parts(ty) as usize;
            if count > limits::MAX_VALUE_PARTS || self.at.body.records_mut().is_full() {
                continue;
            }
            let (mut parts, mut leaves) = (vec![None; count], Vec::with_capacity(count));
            self.find_parts(value, &mut parts);
            if parts.iter().all(Option::is_none) {
                continue;
            }
            self.find_leaves(ty, whole, &mut leaves);
            let records = self.at.body.records_mut();
            for (number, (part, (ty, piece))) in parts.into_iter().zip(leaves).enumerate() {
                let record = Record::Value(piece, part.flatten().unwrap_or(cx.undef(ty).into()));
                if number == 0 {
                    records.set(position, record);
                } else {
                    position = records.insert_after(position, record);
                }
            }
        }
    }

    fn find_leaves(&mut self, ty: Type, piece: Piece, leaves: &mut Vec<(Type, Piece)>) {
        let Some(Described { layout, .. }) = &self.storage.described else { return };
        if self.shapes.is_whole(ty) {
            return leaves.push((ty, Piece { bits: layout.size_of(ty), ..piece }));
        }
        let members = self.shapes.members(ty);
        let offsets = Vec::from_iter(members.zip(layout.offsets(ty)));
        for ((_, member), offset) in offsets {
            let offset = piece.offset.saturating_add(offset);
            self.find_leaves(member, Piece { offset, ..piece }, leaves);
        }
    }

    /// Fills in the parts that are still open. One that is `Some(None)` is in no value.
    fn find_parts(&mut self, mut value: Value, parts: &mut [Option<Option<Value>>]) -> Option<()> {
        let (cx, ty) = (self.at.cx, self.at.type_of(value));
        // The inserts that nothing used were removed, and not split.
        for _ in 0..=2 * parts.len() {
            if let Some(known) = self.existing_parts(value) {
                for (part, known) in parts.iter_mut().zip(known) {
                    part.get_or_insert(Some(known));
                }
                break;
            }
            let (body, inst) = (&*self.at.body, value.as_inst()?);
            let &[rest, member, ref index @ ..] = body.operands(inst) else { return None };
            let start = match body.operation(inst) {
                Operation::InsertValue => self.shapes.locate(ty, body.indices(inst)).ok()?.1,
                Operation::InsertElement => usize::try_from(cx.as_uint(index[0])?).ok()?,
                _ => return None,
            };
            let count = self.shapes.parts(self.at.type_of(member)) as usize;
            let inner = parts.get_mut(start..)?.get_mut(..count)?;
            self.find_parts(member, inner);
            for part in inner {
                part.get_or_insert(None);
            }
            value = rest;
        }
        Some(())
    }
}
