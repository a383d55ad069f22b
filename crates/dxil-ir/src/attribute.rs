//! Attributes of functions, calls, parameters and results.

use dxil_core::limits::MAX_TEXT_ATTRIBUTES;
use hashbrown::HashMap;
use smallvec::SmallVec;

use crate::context::copy;
use crate::error::{Result, ensure};
use crate::handle::{Id, handle};
use crate::{Context, Metadata};

handle! {
    /// All the attributes of one function or call.
    AttributeList
}

impl AttributeList {
    /// The list with no attributes, in any context.
    pub const EMPTY: Self = Self(Id::FIRST);
}

dxil_core::wire_enum! {
    /// An attribute that LLVM knows by a keyword.
    // They stand in LLVM's order, which sorts a list.
    pub struct AttributeKind(u8) {
        ALIGN = 1 => "align",
        ALWAYS_INLINE = 2 => "alwaysinline",
        BUILTIN = 35 => "builtin",
        BY_VAL = 3 => "byval",
        IN_ALLOCA = 38 => "inalloca",
        COLD = 36 => "cold",
        CONVERGENT = 43 => "convergent",
        INLINE_HINT = 4 => "inlinehint",
        IN_REG = 5 => "inreg",
        JUMP_TABLE = 40 => "jumptable",
        MIN_SIZE = 6 => "minsize",
        NAKED = 7 => "naked",
        NEST = 8 => "nest",
        NO_ALIAS = 9 => "noalias",
        NO_BUILTIN = 10 => "nobuiltin",
        NO_CAPTURE = 11 => "nocapture",
        NO_DUPLICATE = 12 => "noduplicate",
        NO_IMPLICIT_FLOAT = 13 => "noimplicitfloat",
        NO_INLINE = 14 => "noinline",
        NON_LAZY_BIND = 15 => "nonlazybind",
        NON_NULL = 39 => "nonnull",
        DEREFERENCEABLE = 41 => "dereferenceable",
        DEREFERENCEABLE_OR_NULL = 42 => "dereferenceable_or_null",
        NO_RED_ZONE = 16 => "noredzone",
        NO_RETURN = 17 => "noreturn",
        NO_UNWIND = 18 => "nounwind",
        OPT_SIZE = 19 => "optsize",
        OPT_NONE = 37 => "optnone",
        READ_NONE = 20 => "readnone",
        READ_ONLY = 21 => "readonly",
        ARG_MEM_ONLY = 45 => "argmemonly",
        RETURNED = 22 => "returned",
        RETURNS_TWICE = 23 => "returns_twice",
        SIGN_EXT = 24 => "signext",
        ALIGN_STACK = 25 => "alignstack",
        SSP = 26 => "ssp",
        SSP_REQ = 27 => "sspreq",
        SSP_STRONG = 28 => "sspstrong",
        SAFE_STACK = 44 => "safestack",
        STRUCT_RET = 29 => "sret",
        SANITIZE_ADDRESS = 30 => "sanitize_address",
        SANITIZE_THREAD = 31 => "sanitize_thread",
        SANITIZE_MEMORY = 32 => "sanitize_memory",
        UW_TABLE = 33 => "uwtable",
        ZERO_EXT = 34 => "zeroext",
    }
}

impl AttributeKind {
    /// Whether the keyword is followed by a number.
    pub(crate) fn takes_number(self) -> bool {
        matches!(
            self,
            Self::ALIGN | Self::ALIGN_STACK | Self::DEREFERENCEABLE | Self::DEREFERENCEABLE_OR_NULL
        )
    }

    /// Its place in LLVM's order. Kinds that LLVM does not know come last.
    fn rank(self) -> usize {
        let known = Self::KNOWN.iter().position(|&known| known == self);
        known.unwrap_or(Self::KNOWN.len() + usize::from(self.raw()))
    }
}

/// One attribute.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Attribute<'a> {
    /// A keyword alone: `nounwind`.
    Flag(AttributeKind),
    /// A keyword with a number: `dereferenceable(16)`.
    Number(AttributeKind, u64),
    /// A key and a value, which may be empty: `"fp32-denorm-mode"="any"`.
    Text(&'a [u8], &'a [u8]),
}

impl<'a> Attribute<'a> {
    /// What it is, apart from its value.
    fn key(self) -> (Option<u8>, &'a [u8]) {
        match self {
            Self::Flag(kind) | Self::Number(kind, _) => (Some(kind.raw()), &[]),
            Self::Text(key, _) => (None, key),
        }
    }

    /// The work that it takes to put it into a list.
    pub(crate) fn size(self) -> usize {
        match self {
            Self::Text(key, value) => 1 + key.len() + value.len(),
            _ => 1,
        }
    }
}

impl From<AttributeKind> for Attribute<'_> {
    fn from(kind: AttributeKind) -> Self {
        Self::Flag(kind)
    }
}

/// What an attribute is about. A list is sorted in this order.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[non_exhaustive]
pub enum AttributeTarget {
    /// The result.
    Result,
    /// The parameter at this position, counted from 0.
    Param(u32),
    /// The function as a whole.
    Function,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) struct StoredAttribute {
    pub(crate) target: AttributeTarget,
    value: StoredValue,
}

impl StoredAttribute {
    /// Whether it is this keyword, on the function as a whole.
    pub(crate) fn is_on_function(&self, kind: AttributeKind) -> bool {
        *self == Self { target: AttributeTarget::Function, value: StoredValue::Flag(kind) }
    }
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum StoredValue {
    Flag(AttributeKind),
    Number(AttributeKind, u64),
    Text(Metadata, Metadata),
}

/// The order of `AttributeImpl::operator<` in DXC's `Attributes.cpp`, within each target.
fn llvm_order<'a>(&(target, attribute): &(AttributeTarget, Attribute<'a>)) -> impl Ord + use<'a> {
    match attribute {
        Attribute::Flag(kind) => (target, 0, 0, kind.rank(), &[][..]),
        Attribute::Number(kind, number) => (target, 1, number, kind.rank(), &[][..]),
        Attribute::Text(key, _) => (target, 2, 0, 0, key),
    }
}

impl Context {
    /// The list of these attributes, in whatever order they are given. Of two values for one key, the later holds.
    pub fn attribute_list(&self, attributes: &[(AttributeTarget, Attribute<'_>)]) -> AttributeList {
        if attributes.is_empty() {
            return AttributeList::EMPTY;
        }
        let mut sorted = SmallVec::<[_; 4]>::from_slice(attributes);
        // Nearly every list is keywords that are in order already.
        let is_flag = |entry: &(_, Attribute<'_>)| matches!(entry.1, Attribute::Flag(_));
        if !sorted.iter().all(is_flag) || !sorted.is_sorted_by(|a, b| llvm_order(a) < llvm_order(b))
        {
            let by_key = attributes.iter().map(|&entry| ((entry.0, entry.1.key()), entry));
            sorted = by_key.collect::<HashMap<_, _>>().into_values().collect();
            dxil_core::sort_by_key(&mut sorted, llvm_order);
        }
        let store = |&(target, attribute)| {
            let value = match attribute {
                Attribute::Flag(kind) => StoredValue::Flag(kind),
                Attribute::Number(kind, number) => StoredValue::Number(kind, number),
                Attribute::Text(key, value) => {
                    StoredValue::Text(self.md_string(key), self.md_string(value))
                }
            };
            StoredAttribute { target, value }
        };
        let stored: SmallVec<[_; 4]> = sorted.iter().map(store).collect();
        let stored = &stored[..];
        AttributeList(self.owner.id(self.write(|arenas, tables| {
            tables.attributes.intern(
                stored,
                |&entry| entry == stored,
                |_| copy(&arenas.attributes, stored),
            )
        })))
    }

    /// Like [`attribute_list`](Self::attribute_list), within the limit on input.
    pub(crate) fn attribute_list_as_read(
        &self,
        attributes: &[(AttributeTarget, Attribute<'_>)],
    ) -> Result<AttributeList> {
        let texts = attributes.iter().filter(|it| matches!(it.1, Attribute::Text(..))).count();
        ensure!(
            texts <= MAX_TEXT_ATTRIBUTES,
            Limit,
            "a function or a call has more than {MAX_TEXT_ATTRIBUTES} attributes that are strings"
        );
        Ok(self.attribute_list(attributes))
    }

    /// A list of keywords on the function as a whole.
    pub fn function_attributes(&self, kinds: &[AttributeKind]) -> AttributeList {
        let attributes: SmallVec<[_; 4]> =
            kinds.iter().map(|&kind| (AttributeTarget::Function, kind.into())).collect();
        self.attribute_list(&attributes)
    }

    /// The attributes of a list, in LLVM's order.
    pub fn attributes(
        &self,
        list: AttributeList,
    ) -> impl Iterator<Item = (AttributeTarget, Attribute<'_>)> {
        self.stored_attributes(list)
            .iter()
            .map(|stored| (stored.target, self.load_attribute(stored)))
    }

    /// Whether the list has this keyword on the function as a whole.
    pub fn has_function_attribute(&self, list: AttributeList, kind: AttributeKind) -> bool {
        self.stored_attributes(list).iter().any(|it| it.is_on_function(kind))
    }

    pub(crate) fn stored_attributes(&self, list: AttributeList) -> &[StoredAttribute] {
        if list == AttributeList::EMPTY {
            return &[];
        }
        self.read(|tables| tables.attributes.entries[self.owner.index(list.0)])
    }

    pub(crate) fn load_attribute(&self, stored: &StoredAttribute) -> Attribute<'_> {
        let text = |string: Metadata| self.as_md_string(string).unwrap_or_default();
        match stored.value {
            StoredValue::Flag(kind) => Attribute::Flag(kind),
            StoredValue::Number(kind, number) => Attribute::Number(kind, number),
            StoredValue::Text(key, value) => Attribute::Text(text(key), text(value)),
        }
    }
}
