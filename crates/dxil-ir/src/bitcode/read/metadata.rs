//! Reads metadata: nodes, names, and the attachment kinds.
//!
//! DXC keeps all nodes in the module's block. Clang puts those that only one function uses in that function's.

use smallvec::{SmallVec, smallvec};

use super::{
    Detail, Fields, Reader, Record, check_count, look_up, not_in_llvm_3_7, text_of, too_short,
    undefined,
};
use crate::bitcode::codes::metadata;
use crate::error::{Result, bail, ensure};
use crate::eval::truncate;
use crate::metadata::debug::{Form, Numbers, check_location};
use crate::metadata::graph::Link;
use crate::passes::VERSION_KEY;
use crate::{AttachmentKind, DebugKind, Metadata, Type};

/// A function's `LocalAsMetadata`: for each metadata number that wraps one of its values, the value's number and type.
pub(super) type Wrapped = hashbrown::HashMap<u64, (u64, Type)>;

type Links = SmallVec<[Link; 16]>;

/// An operand is stored as its number plus one, with zero for `null`.
#[inline]
fn link(field: u64) -> Link {
    field
        .checked_sub(1)
        .map_or(Link::Null, |number| Link::Entry(u32::try_from(number).unwrap_or(u32::MAX)))
}

impl Reader<'_> {
    /// Reads a block of the module, or with `wrapped` one of a function.
    pub(super) fn read_metadata(
        &mut self,
        record: &mut Record,
        mut wrapped: Option<&mut Wrapped>,
    ) -> Result<()> {
        let cx = self.cx;
        // Named metadata waits for the block's nodes to be resolved: each name's position, and a node's number.
        let mut named = SmallVec::<[(usize, u64); 16]>::new();
        let mut locations = Vec::new();
        while let Some(code) = self.stream.next_record_inlined(record)? {
            let mut fields = Fields(record);
            match code {
                metadata::STRING => {
                    let string = match self.detail {
                        Detail::Outline if record.len() != VERSION_KEY.len() => cx.md_any_string(),
                        _ => cx.md_string(text_of(record, &mut self.text)),
                    };
                    let entry = self.metadata.add();
                    self.metadata.set(entry, string);
                }
                metadata::VALUE => {
                    let (ty, number) = (self.ty(&mut fields)?, fields.next()?);
                    self.add_value(number, ty, wrapped.as_deref_mut())?;
                }
                metadata::TUPLE | metadata::DISTINCT_TUPLE => {
                    let links = record.iter().map(|&field| link(field));
                    self.add_node(None, code == metadata::DISTINCT_TUPLE, &[], links);
                }
                metadata::NAME => {
                    let position = self.module.add_metadata_name(text_of(record, &mut self.text));
                    let has_nodes = self.stream.next_record(record)? == Some(metadata::NAMED);
                    ensure!(has_nodes, Malformed, "a metadata name has no list of nodes");
                    for &number in record.iter() {
                        named.push((position, number));
                    }
                }
                metadata::KIND => {
                    let number = fields.next()?;
                    let kind = cx.attachment_kind(text_of(fields.0, &mut self.text));
                    let in_order = self.kinds_in_order().len() as u64;
                    if number != in_order || !self.out_of_order_kinds.is_empty() {
                        let is_new = number >= in_order
                            && self.out_of_order_kinds.insert(number, kind).is_none();
                        ensure!(is_new, Malformed, "metadata kind {number} has two names");
                    }
                    self.module.attachment_kinds.push(kind);
                }
                _ => {
                    if code == u64::from(DebugKind::LOCATION.raw()) {
                        locations.push(self.metadata.len() as u64);
                    }
                    self.read_debug_node(code, fields)?;
                }
            }
            check_count(
                self.metadata.len() + self.module.attachment_kinds.len(),
                "pieces of metadata",
            )?;
        }
        self.metadata.resolve(cx)?;
        for number in locations {
            check_location(cx, cx.metadata_kind(self.any_metadata(number)?).operands())?;
        }
        for (position, number) in named {
            self.module.push_named_node(position, self.node(number)?);
        }
        Ok(())
    }

    /// Gives a value the next number of metadata. Only a constant can then be part of a node.
    fn add_value(&mut self, number: u64, ty: Type, wrapped: Option<&mut Wrapped>) -> Result<()> {
        let entry = self.metadata.add();
        let typed = usize::try_from(number).ok().and_then(|number| self.values.get(number));
        match (typed.and_then(|typed| typed.value.as_constant()), wrapped) {
            (Some(constant), _) => {
                let fits = self.cx.constant_type(constant) == ty;
                ensure!(fits, Type, "value {number} is not of its stated type");
                self.metadata.set(entry, self.cx.md_constant(constant));
            }
            (None, Some(wrapped)) => _ = wrapped.insert(entry.into(), (number, ty)),
            (None, None) => return Err(undefined("value", number)),
        }
        Ok(())
    }

    fn read_debug_node(&mut self, code: u64, mut fields: Fields<'_>) -> Result<()> {
        let kind = DebugKind::from_raw(u8::try_from(code).unwrap_or(0));
        let schema = kind.schema().ok_or_else(|| not_in_llvm_3_7("metadata record", code))?;
        let distinct = fields.flag()?;
        let operands = schema.operand_count();
        let mut numbers: Numbers = smallvec![0; schema.0.len() - operands];
        let mut links: Links = smallvec![Link::Null; operands];
        for field in schema.0 {
            let (slot, stored) =
                (usize::from(field.slot), fields.0.get(usize::from(field.position)).copied());
            // The id of a split DWARF file came late in LLVM 3.7.
            let stored = stored.or((field.name == "dwoId").then_some(0)).ok_or_else(too_short)?;
            match field.form {
                // The one operand that cannot be `null` is stored as it is.
                Form::Node if kind == DebugKind::LOCATION && slot == 0 => {
                    links[slot] = link(stored.saturating_add(1))
                }
                Form::Node => links[slot] = link(stored),
                Form::Text => links[slot] = self.string(stored)?,
                Form::Rotated => numbers[slot] = stored >> 1 ^ (stored & 1).wrapping_neg(),
                Form::Bool => numbers[slot] = (stored != 0).into(),
                form => numbers[slot] = truncate(stored, form.bits()),
            }
        }
        let rest = fields.0.get(schema.0.len()..).unwrap_or_default();
        match kind {
            DebugKind::GENERIC => {
                ensure!(numbers[1] == 0, Malformed, "a {kind} has version {}", numbers[1]);
                links.extend(rest.iter().map(|&field| link(field)));
            }
            DebugKind::EXPRESSION => numbers = Numbers::from_slice(rest),
            // An older form of the record ends in `inlinedAt`.
            DebugKind::LOCAL_VARIABLE if rest.len() == 1 => {}
            _ if rest.is_empty() => {}
            _ => bail!(Unsupported, "a {kind} has more fields than in LLVM 3.7"),
        }
        self.add_node(Some(kind), distinct, &numbers, links.iter().copied());
        Ok(())
    }

    #[inline]
    fn add_node(
        &mut self,
        debug: Option<DebugKind>,
        distinct: bool,
        numbers: &[u64],
        links: impl Iterator<Item = Link> + Clone,
    ) {
        let entry = self.metadata.add();
        let (distinct, numbers) = match self.detail {
            Detail::All => (distinct, numbers),
            Detail::Outline => (true, &[][..]),
        };
        self.metadata.set_node(self.cx, entry, debug, distinct, numbers, links);
    }

    /// A string comes before the nodes that use it.
    fn string(&self, field: u64) -> Result<Link> {
        let Some(number) = field.checked_sub(1) else { return Ok(Link::Null) };
        let string = self.any_metadata(number)?;
        ensure!(
            self.cx.as_md_string(string).is_some(),
            Malformed,
            "metadata {number} is not a string"
        );
        Ok(Link::Done(string))
    }

    #[inline]
    pub(super) fn any_metadata(&self, number: u64) -> Result<Metadata> {
        let metadata = usize::try_from(number).ok().and_then(|number| self.metadata.get(number));
        metadata.ok_or_else(|| undefined("metadata", number))
    }

    #[inline]
    pub(super) fn node(&self, number: u64) -> Result<Metadata> {
        let node = self.any_metadata(number)?;
        let is_node = self.cx.metadata_kind(node).is_node();
        ensure!(is_node, Malformed, "metadata {number} is not a node");
        Ok(node)
    }

    fn kinds_in_order(&self) -> &[AttachmentKind] {
        let all = &self.module.attachment_kinds;
        &all[..all.len() - self.out_of_order_kinds.len()]
    }

    pub(super) fn attachment_kind(&self, number: u64) -> Result<AttachmentKind> {
        match self.out_of_order_kinds.get(&number) {
            Some(&kind) => Ok(kind),
            None => look_up(self.kinds_in_order(), "metadata kind", number).copied(),
        }
    }
}
