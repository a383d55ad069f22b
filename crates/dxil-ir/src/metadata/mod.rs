//! Metadata: strings, constants, tuples and debug nodes.

pub(crate) mod debug;
pub(crate) mod graph;
mod location;
mod source_lines;

use std::hash::{Hash, Hasher};

use smallvec::SmallVec;

pub use debug::{DebugField, DebugKind, DebugNode};
pub use location::SourceLocation;
pub use source_lines::{Excerpt, SourceLines};

use crate::context::{Arenas, copy};
use crate::handle::handle;
use crate::{Constant, Context, IntoConstant};

handle! {
    /// A piece of metadata. It never changes: to edit a graph, see [`Remap`](crate::Remap).
    ///
    /// Equal contents give equal handles, apart from distinct nodes and those that were reserved.
    Metadata
}

handle! {
    /// The name under which a node is attached to an instruction or a function: `dx.precise`.
    AttachmentKind
}

/// The attachment kinds that every LLVM 3.7 module numbers first. They are also a context's first
/// strings, outside its hash table, as each file lists them all.
pub(crate) const FIXED_ATTACHMENT_KINDS: [&str; 14] = [
    "dbg",
    "tbaa",
    "prof",
    "fpmath",
    "range",
    "tbaa.struct",
    "invariant.load",
    "alias.scope",
    "noalias",
    "nontemporal",
    "llvm.mem.parallel_loop_access",
    "nonnull",
    "dereferenceable",
    "dereferenceable_or_null",
];

/// What a piece of [`Metadata`] is.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum MetadataKind<'a> {
    /// `!"text"`, which may hold any bytes.
    String(&'a [u8]),
    /// A constant: `i32 1`.
    Constant(Constant),
    /// `!{...}`, where `None` is `null`.
    Tuple(&'a [Option<Metadata>]),
    /// A node of debug info: `!DIFile(...)`.
    Debug(DebugNode<'a>),
    /// A node that is reserved and not yet defined.
    Reserved,
}

impl<'a> MetadataKind<'a> {
    /// The metadata that a tuple or a debug node refers to, in the order in which LLVM walks it.
    pub fn operands(self) -> &'a [Option<Metadata>] {
        match self {
            Self::Tuple(operands) => operands,
            Self::Debug(node) => node.operands,
            _ => &[],
        }
    }

    /// Whether this is a node, as named metadata and attachments must be.
    pub fn is_node(self) -> bool {
        !matches!(self, Self::String(_) | Self::Constant(_))
    }

    #[inline(always)]
    fn copy_into(self, arenas: &Arenas) -> MetadataKind<'_> {
        match self {
            Self::String(bytes) => MetadataKind::String(arenas.copy_bytes(bytes)),
            Self::Constant(constant) => MetadataKind::Constant(constant),
            Self::Tuple(operands) => MetadataKind::Tuple(copy(&arenas.metadata, operands)),
            Self::Debug(DebugNode { kind, numbers, operands }) => MetadataKind::Debug(DebugNode {
                kind,
                numbers: copy(&arenas.numbers, numbers),
                operands: copy(&arenas.metadata, operands),
            }),
            Self::Reserved => MetadataKind::Reserved,
        }
    }
}

#[derive(Clone, Copy)]
pub(crate) struct MetadataEntry<'a> {
    kind: MetadataKind<'a>,
    distinct: bool,
}

/// Hashes two operands to a word, where the derived hash takes several words for each.
struct Key<'a>(MetadataKind<'a>);

impl Hash for Key<'_> {
    #[inline]
    fn hash<H: Hasher>(&self, state: &mut H) {
        match self.0 {
            MetadataKind::String(text) => return state.write(text),
            MetadataKind::Debug(node) => {
                state.write_u8(node.kind.raw());
                for &number in node.numbers {
                    state.write_u64(number);
                }
            }
            _ => {}
        }
        let bits = |operand: Option<Metadata>| operand.map_or(0, |it| u64::from(it.0.bits()));
        let (pairs, rest) = self.0.operands().as_chunks();
        for &[first, second] in pairs {
            state.write_u64(bits(first) << 32 | bits(second));
        }
        state.write_u64(
            (self.0.operands().len() as u64) << 32 | bits(rest.first().copied().flatten()),
        );
    }
}

/// Making metadata.
impl Context {
    pub(crate) fn make_metadata(&self, kind: MetadataKind<'_>, distinct: bool) -> Metadata {
        Metadata(self.owner.id(self.write(|arenas, tables| {
            let (next, table) = (tables.metadata.entries.len(), &mut tables.metadata);
            if !distinct
                && let Some(found) = table.find_or_index(Key(kind), |it| it.kind == kind, next)
            {
                return found;
            }
            table.push(MetadataEntry { kind: kind.copy_into(arenas), distinct })
        })))
    }

    /// `!"text"`.
    pub fn md_string(&self, text: impl AsRef<[u8]>) -> Metadata {
        self.make_metadata(MetadataKind::String(text.as_ref()), false)
    }

    /// Some string, where its text does not matter.
    pub(crate) fn md_any_string(&self) -> Metadata {
        Metadata(self.owner.id(0))
    }

    /// A constant as metadata: `cx.md_constant(1u32)`, `cx.md_constant(function)`.
    pub fn md_constant(&self, constant: impl IntoConstant) -> Metadata {
        let constant = self.constant(constant);
        self.write(|_, tables| {
            let entry = MetadataEntry { kind: MetadataKind::Constant(constant), distinct: false };
            let wrapper = &mut tables.constants.entries[self.owner.index(constant.0)].wrapper;
            *wrapper.get_or_insert_with(|| Metadata(self.owner.id(tables.metadata.push(entry))))
        })
    }

    /// `!{...}`. The operands are `Metadata`, or `Option<Metadata>` where some are `null`.
    pub fn md_tuple(
        &self,
        operands: impl IntoIterator<Item = impl Into<Option<Metadata>>>,
    ) -> Metadata {
        let operands: SmallVec<[_; 16]> = operands.into_iter().map(Into::into).collect();
        self.make_metadata(MetadataKind::Tuple(&operands), false)
    }

    /// `!{}`.
    pub fn md_empty(&self) -> Metadata {
        self.make_metadata(MetadataKind::Tuple(&[]), false)
    }

    /// A `distinct` copy of a node, which equals no other.
    ///
    /// # Panics
    ///
    /// If `node` is a string or a constant.
    pub fn md_distinct(&self, node: Metadata) -> Metadata {
        let kind = self.metadata_kind(node);
        assert!(kind.is_node(), "only a node can be distinct");
        self.make_metadata(kind, true)
    }

    /// A node whose contents come later, from [`md_define`](Self::md_define). This is how cycles are made.
    ///
    /// ```
    /// let cx = dxil_ir::Context::new();
    /// let hint = cx.md_reserve();
    /// let unroll = cx.md_tuple([cx.md_string("llvm.loop.unroll.disable")]);
    /// cx.md_define(hint, cx.md_tuple([hint, unroll]));
    /// assert_eq!(cx.as_md_tuple(hint), Some(&[Some(hint), Some(unroll)][..]));
    /// ```
    pub fn md_reserve(&self) -> Metadata {
        let entry = MetadataEntry { kind: MetadataKind::Reserved, distinct: false };
        Metadata(self.owner.id(self.write(|_, tables| tables.metadata.push(entry))))
    }

    /// Gives a reserved node the contents of `like`. It is distinct if `like` is, or if it is its own operand.
    ///
    /// # Panics
    ///
    /// If `reserved` is defined already, or `like` is a string or a constant.
    pub fn md_define(&self, reserved: Metadata, like: Metadata) {
        let kind = self.metadata_kind(like);
        assert!(
            self.metadata_kind(reserved) == MetadataKind::Reserved,
            "the node is defined already"
        );
        assert!(kind.is_node(), "a reserved node cannot become a string or a constant");
        self.define_metadata(reserved, kind, self.is_distinct(like));
    }

    pub(crate) fn define_metadata(
        &self,
        reserved: Metadata,
        kind: MetadataKind<'_>,
        distinct: bool,
    ) {
        // LLVM cannot unique a node that is its own operand.
        let distinct = distinct || kind.operands().contains(&Some(reserved));
        let position = self.owner.index(reserved.0);
        self.write(|arenas, tables| {
            let entry = &mut tables.metadata.entries[position];
            (entry.kind, entry.distinct) = (kind.copy_into(arenas), distinct);
            if !distinct {
                tables.metadata.find_or_index(Key(kind), |it| it.kind == kind, position);
            }
        });
    }

    /// The attachment kind with this name.
    pub fn attachment_kind(&self, name: impl AsRef<[u8]>) -> AttachmentKind {
        let name = name.as_ref();
        let fixed = FIXED_ATTACHMENT_KINDS.iter().position(|fixed| fixed.as_bytes() == name);
        AttachmentKind(fixed.map_or_else(|| self.md_string(name).0, |at| self.owner.id(at)))
    }

    pub(crate) fn fixed_attachment_kinds(&self) -> impl Iterator<Item = AttachmentKind> {
        (0..FIXED_ATTACHMENT_KINDS.len()).map(|position| AttachmentKind(self.owner.id(position)))
    }

    pub(crate) fn add_fixed_attachment_kinds(&self) {
        let kinds = FIXED_ATTACHMENT_KINDS.iter().map(|name| MetadataKind::String(name.as_bytes()));
        self.write(|_, tables| {
            tables
                .metadata
                .entries
                .extend(kinds.map(|kind| MetadataEntry { kind, distinct: false }))
        });
    }
}

/// Querying metadata. The methods that take an `Option` return `None` for `null`.
impl Context {
    #[inline]
    fn metadata_entry(&self, metadata: Metadata) -> MetadataEntry<'_> {
        self.entry(|tables| &tables.metadata, metadata.0)
    }

    /// What `metadata` is.
    #[inline]
    pub fn metadata_kind(&self, metadata: Metadata) -> MetadataKind<'_> {
        self.metadata_entry(metadata).kind
    }

    /// Whether a node is `distinct`.
    #[inline]
    pub fn is_distinct(&self, metadata: Metadata) -> bool {
        self.metadata_entry(metadata).distinct
    }

    /// The bytes of a string.
    pub fn as_md_string(&self, metadata: impl Into<Option<Metadata>>) -> Option<&[u8]> {
        if let MetadataKind::String(bytes) = self.metadata_kind(metadata.into()?) {
            Some(bytes)
        } else {
            None
        }
    }

    /// The constant that `metadata` wraps.
    pub fn as_md_constant(&self, metadata: impl Into<Option<Metadata>>) -> Option<Constant> {
        if let MetadataKind::Constant(inner) = self.metadata_kind(metadata.into()?) {
            Some(inner)
        } else {
            None
        }
    }

    /// The integer that `metadata` wraps, of any width up to 64 bits, zero-extended.
    pub fn as_md_uint(&self, metadata: impl Into<Option<Metadata>>) -> Option<u64> {
        self.as_uint(self.as_md_constant(metadata)?)
    }

    /// The operands of a tuple.
    pub fn as_md_tuple(
        &self,
        metadata: impl Into<Option<Metadata>>,
    ) -> Option<&[Option<Metadata>]> {
        if let MetadataKind::Tuple(items) = self.metadata_kind(metadata.into()?) {
            Some(items)
        } else {
            None
        }
    }

    /// A node of debug info.
    pub fn as_md_debug(&self, metadata: impl Into<Option<Metadata>>) -> Option<DebugNode<'_>> {
        if let MetadataKind::Debug(node) = self.metadata_kind(metadata.into()?) {
            Some(node)
        } else {
            None
        }
    }

    /// The name of an attachment kind.
    pub fn attachment_name(&self, kind: AttachmentKind) -> &[u8] {
        self.as_md_string(Metadata(kind.0)).unwrap_or_default()
    }
}
