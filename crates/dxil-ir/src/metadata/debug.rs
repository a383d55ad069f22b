//! Debug info: one generic node, and the schema of each kind, shared by bitcode and text.

use smallvec::{SmallVec, smallvec};

use crate::error::{Result, bail, ensure, error};
use crate::eval::truncate;
use crate::{Context, Metadata, MetadataKind};

dxil_core::wire_enum! {
    /// The kind of a [`DebugNode`]. Its number is its record code in bitcode.
    pub struct DebugKind(u8) {
        LOCATION = 7 => "DILocation",
        GENERIC = 12 => "GenericDINode",
        SUBRANGE = 13 => "DISubrange",
        ENUMERATOR = 14 => "DIEnumerator",
        BASIC_TYPE = 15 => "DIBasicType",
        FILE = 16 => "DIFile",
        DERIVED_TYPE = 17 => "DIDerivedType",
        COMPOSITE_TYPE = 18 => "DICompositeType",
        SUBROUTINE_TYPE = 19 => "DISubroutineType",
        COMPILE_UNIT = 20 => "DICompileUnit",
        SUBPROGRAM = 21 => "DISubprogram",
        LEXICAL_BLOCK = 22 => "DILexicalBlock",
        LEXICAL_BLOCK_FILE = 23 => "DILexicalBlockFile",
        NAMESPACE = 24 => "DINamespace",
        TEMPLATE_TYPE_PARAMETER = 25 => "DITemplateTypeParameter",
        TEMPLATE_VALUE_PARAMETER = 26 => "DITemplateValueParameter",
        GLOBAL_VARIABLE = 27 => "DIGlobalVariable",
        LOCAL_VARIABLE = 28 => "DILocalVariable",
        EXPRESSION = 29 => "DIExpression",
        OBJC_PROPERTY = 30 => "DIObjCProperty",
        IMPORTED_ENTITY = 31 => "DIImportedEntity",
        MODULE = 32 => "DIModule",
    }
}

/// A node of debug info. Its fields have the names that they have in text.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct DebugNode<'a> {
    pub(crate) kind: DebugKind,
    pub(crate) numbers: &'a [u64],
    pub(crate) operands: &'a [Option<Metadata>],
}

impl<'a> DebugNode<'a> {
    /// Which node this is.
    pub fn kind(self) -> DebugKind {
        self.kind
    }

    /// A numeric field, such as `line`. A signed one is in two's complement.
    pub fn number(self, field: &str) -> Option<u64> {
        let field = self.kind.schema()?.field(field).filter(|field| !field.form.is_operand())?;
        self.numbers.get(usize::from(field.slot)).copied()
    }

    /// A field that holds a node or a string, such as `scope` or `name`. An empty string is `None`.
    pub fn operand(self, field: &str) -> Option<Metadata> {
        let field = self.kind.schema()?.field(field).filter(|field| field.form.is_operand())?;
        *self.operands.get(usize::from(field.slot))?
    }

    /// The elements of a `DIExpression`, and nothing for another node.
    pub fn expression(self) -> &'a [u64] {
        if self.kind == DebugKind::EXPRESSION { self.numbers } else { &[] }
    }
}

/// The value of a field, for [`Context::md_debug`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum DebugField {
    /// A number, a flag word, a DWARF constant or a boolean.
    Number(u64),
    /// A node or a string.
    Operand(Metadata),
}

impl From<u64> for DebugField {
    fn from(number: u64) -> Self {
        Self::Number(number)
    }
}

impl From<Metadata> for DebugField {
    fn from(operand: Metadata) -> Self {
        Self::Operand(operand)
    }
}

impl Context {
    /// A node of debug info. A field that is left out is zero or `null`.
    ///
    /// ```
    /// use dxil_ir::{Context, DebugKind};
    ///
    /// let cx = Context::new();
    /// let file = cx.md_debug(DebugKind::FILE, &[("filename", cx.md_string("a.wgsl").into())])?;
    /// let main = cx.md_debug(DebugKind::SUBPROGRAM, &[("file", file.into()), ("line", 7.into())])?;
    /// assert_eq!(cx.as_md_debug(main).unwrap().number("line"), Some(7));
    /// # Ok::<(), dxil_ir::Error>(())
    /// ```
    ///
    /// # Errors
    ///
    /// If the node has no such field, the field cannot hold the value, or a location has no scope.
    pub fn md_debug(&self, kind: DebugKind, fields: &[(&str, DebugField)]) -> Result<Metadata> {
        let schema =
            kind.schema().ok_or_else(|| error!(Unsupported, "{kind} is not in LLVM 3.7"))?;
        let (mut numbers, mut operands) = schema.blank();
        for &(name, value) in fields {
            let field =
                schema.field(name).ok_or_else(|| error!(Type, "a {kind} has no field `{name}`"))?;
            match (value, field.form) {
                (DebugField::Number(number), form)
                    if !form.is_operand() && truncate(number, form.bits()) == number =>
                {
                    numbers[usize::from(field.slot)] = number
                }
                (DebugField::Operand(text), Form::Text) if self.as_md_string(text) == Some(b"") => {
                }
                (DebugField::Operand(operand), form)
                    if form.accepts(self.metadata_kind(operand)) =>
                {
                    operands[usize::from(field.slot)] = Some(operand);
                }
                _ => {
                    let value = match value {
                        DebugField::Number(number) => format!("the number {number}"),
                        DebugField::Operand(_) => "this kind of metadata".into(),
                    };
                    bail!(Type, "the field `{name}` of a {kind} cannot hold {value}");
                }
            }
        }
        ensure!(
            kind != DebugKind::LOCATION || operands[0].is_some(),
            Type,
            "a {kind} needs a scope"
        );
        let node = DebugNode { kind, numbers: &numbers, operands: &operands };
        Ok(self.make_metadata(MetadataKind::Debug(node), false))
    }

    pub(crate) fn as_md_location(&self, metadata: Metadata) -> Option<DebugNode<'_>> {
        self.as_md_debug(metadata).filter(|node| node.kind == DebugKind::LOCATION)
    }

    /// A `DIExpression` of these DWARF operations and their arguments.
    pub fn md_expression(&self, elements: &[u64]) -> Metadata {
        let node = DebugNode { kind: DebugKind::EXPRESSION, numbers: elements, operands: &[] };
        self.make_metadata(MetadataKind::Debug(node), false)
    }

    /// A `DILocation`, to give to [`Builder::set_location`](crate::Builder::set_location).
    pub fn md_location(
        &self,
        line: u32,
        column: u32,
        scope: Metadata,
        inlined_at: Option<Metadata>,
    ) -> Metadata {
        // A column that needs over 16 bits is unknown, as for `adjustColumn` in DXC's `DebugInfoMetadata.cpp`.
        let numbers = &[line.into(), u16::try_from(column).unwrap_or(0).into()];
        let node =
            DebugNode { kind: DebugKind::LOCATION, numbers, operands: &[Some(scope), inlined_at] };
        self.make_metadata(MetadataKind::Debug(node), false)
    }
}

/// Checks the operands of a `DILocation`. Bitcode cannot encode an instruction's location that breaks these rules.
pub(crate) fn check_location(cx: &Context, operands: &[Option<Metadata>]) -> Result<()> {
    ensure!(operands[0].is_some(), Invalid, "a DILocation has no scope");
    let are_nodes = operands.iter().flatten().all(|&it| cx.metadata_kind(it).is_node());
    ensure!(are_nodes, Invalid, "a DILocation may refer only to nodes");
    Ok(())
}

/// What a field holds, which decides how it is spelled and encoded.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Form {
    /// An unsigned number of this many bits.
    Unsigned(u8),
    /// A signed number, stored as it is.
    Signed,
    /// A signed number, stored with its sign in the low bit.
    Rotated,
    Bool,
    Tag,
    Encoding,
    Language,
    Virtuality,
    Flags,
    /// Any metadata, or `null`.
    Node,
    /// A string, with `null` for the empty one.
    Text,
}

impl Form {
    pub(crate) fn is_operand(self) -> bool {
        matches!(self, Self::Node | Self::Text)
    }

    /// How many bits a number of this form has.
    pub(crate) fn bits(self) -> u32 {
        match self {
            Self::Bool => 1,
            Self::Tag => u16::BITS,
            Self::Unsigned(bits) => bits.into(),
            Self::Signed | Self::Rotated => u64::BITS,
            _ => u32::BITS,
        }
    }

    pub(crate) fn accepts(self, operand: MetadataKind<'_>) -> bool {
        self == Self::Node || (self == Self::Text && matches!(operand, MetadataKind::String(_)))
    }
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct Field {
    /// The name in text. It is empty for a field that only bitcode has.
    pub(crate) name: &'static str,
    pub(crate) form: Form,
    /// The position in `numbers` or in `operands`. Operands stand in LLVM's in-memory order.
    pub(crate) slot: u8,
    /// The position in a bitcode record, after the `distinct` flag.
    pub(crate) position: u8,
    /// Whether text shows the field also when it is zero or `null`.
    pub(crate) always: bool,
}

/// The fixed fields of a kind of node, in the order of text.
///
/// A `GenericDINode` has any number of further operands, and a `DIExpression` any number of numbers.
#[derive(Debug)]
pub(crate) struct Schema(pub(crate) &'static [Field]);

pub(crate) type Numbers = SmallVec<[u64; 8]>;
pub(crate) type Operands = SmallVec<[Option<Metadata>; 12]>;

impl Schema {
    pub(crate) fn field(&self, name: &str) -> Option<&Field> {
        self.0.iter().find(|field| field.name == name && !name.is_empty())
    }

    pub(crate) fn operand_count(&self) -> usize {
        self.0.iter().filter(|field| field.form.is_operand()).count()
    }

    /// Zero for every number and `null` for every operand.
    pub(crate) fn blank(&self) -> (Numbers, Operands) {
        let operands = self.operand_count();
        (smallvec![0; self.0.len() - operands], smallvec![None; operands])
    }
}

const U16: Form = Form::Unsigned(16);
const U32: Form = Form::Unsigned(32);
const U64: Form = Form::Unsigned(64);

/// Each field is `name form[slot] @record-position`, then `always` if text never leaves it out.
macro_rules! schemas {
    ($($kind:ident { $($name:literal $form:ident[$slot:literal] @$position:literal $($always:ident)?),* })*) => {
        impl DebugKind {
            pub(crate) fn schema(self) -> Option<&'static Schema> {
                use Form::*;
                Some(match self {
                    $(Self::$kind => const {
                        &Schema(&[$(Field {
                            name: $name,
                            form: $form,
                            slot: $slot,
                            position: $position,
                            always: !stringify!($($always)?).is_empty(),
                        }),*])
                    },)*
                    _ => return None,
                })
            }
        }
    };
}

schemas! {
    LOCATION { "line" U32[0] @0 always, "column" U16[1] @1, "scope" Node[0] @2 always, "inlinedAt" Node[1] @3 }
    GENERIC { "tag" Tag[0] @0 always, "" U16[1] @1, "header" Text[0] @2 }
    SUBRANGE { "count" Signed[0] @0 always, "lowerBound" Rotated[1] @1 }
    ENUMERATOR { "name" Text[0] @1 always, "value" Rotated[0] @0 always }
    BASIC_TYPE { "tag" Tag[0] @0, "name" Text[0] @1, "size" U64[1] @2, "align" U64[2] @3, "encoding" Encoding[3] @4 }
    FILE { "filename" Text[0] @0 always, "directory" Text[1] @1 always }
    DERIVED_TYPE {
        "tag" Tag[0] @0 always, "name" Text[2] @1, "scope" Node[1] @4, "file" Node[0] @2, "line" U32[1] @3,
        "baseType" Node[3] @5 always, "size" U64[2] @6, "align" U64[3] @7, "offset" U64[4] @8,
        "flags" Flags[5] @9, "extraData" Node[4] @10
    }
    COMPOSITE_TYPE {
        "tag" Tag[0] @0 always, "name" Text[2] @1, "scope" Node[1] @4, "file" Node[0] @2, "line" U32[1] @3,
        "baseType" Node[3] @5, "size" U64[2] @6, "align" U64[3] @7, "offset" U64[4] @8, "flags" Flags[5] @9,
        "elements" Node[4] @10, "runtimeLang" Language[6] @11, "vtableHolder" Node[5] @12,
        "templateParams" Node[6] @13, "identifier" Text[7] @14
    }
    SUBROUTINE_TYPE { "flags" Flags[0] @0, "types" Node[0] @1 always }
    COMPILE_UNIT {
        "language" Language[0] @0 always, "file" Node[0] @1 always, "producer" Text[1] @2,
        "isOptimized" Bool[1] @3 always, "flags" Text[2] @4, "runtimeVersion" U32[2] @5 always,
        "splitDebugFilename" Text[3] @6, "emissionKind" U32[3] @7 always, "enums" Node[4] @8,
        "retainedTypes" Node[5] @9, "subprograms" Node[6] @10, "globals" Node[7] @11, "imports" Node[8] @12,
        "dwoId" U64[4] @13
    }
    SUBPROGRAM {
        "name" Text[2] @1, "linkageName" Text[3] @2, "scope" Node[1] @0 always, "file" Node[0] @3,
        "line" U32[0] @4, "type" Node[4] @5, "isLocal" Bool[1] @6 always, "isDefinition" Bool[2] @7 always,
        "scopeLine" U32[3] @8, "containingType" Node[5] @9, "virtuality" Virtuality[4] @10,
        "virtualIndex" U32[5] @11, "flags" Flags[6] @12, "isOptimized" Bool[7] @13 always,
        "function" Node[6] @14, "templateParams" Node[7] @15, "declaration" Node[8] @16, "variables" Node[9] @17
    }
    LEXICAL_BLOCK { "scope" Node[1] @0 always, "file" Node[0] @1, "line" U32[0] @2, "column" U32[1] @3 }
    LEXICAL_BLOCK_FILE { "scope" Node[1] @0 always, "file" Node[0] @1, "discriminator" U32[0] @2 always }
    NAMESPACE { "name" Text[2] @2, "scope" Node[1] @0 always, "file" Node[0] @1, "line" U32[0] @3 }
    TEMPLATE_TYPE_PARAMETER { "name" Text[0] @0, "type" Node[1] @1 always }
    TEMPLATE_VALUE_PARAMETER { "tag" Tag[0] @0, "name" Text[0] @1, "type" Node[1] @2, "value" Node[2] @3 always }
    GLOBAL_VARIABLE {
        "name" Text[1] @1, "linkageName" Text[4] @2, "scope" Node[0] @0 always, "file" Node[2] @3,
        "line" U32[0] @4, "type" Node[3] @5, "isLocal" Bool[1] @6 always, "isDefinition" Bool[2] @7 always,
        "variable" Node[5] @8, "declaration" Node[6] @9
    }
    LOCAL_VARIABLE {
        "tag" Tag[0] @0 always, "name" Text[1] @2, "arg" U32[2] @6, "scope" Node[0] @1 always,
        "file" Node[2] @3, "line" U32[1] @4, "type" Node[3] @5, "flags" Flags[3] @7
    }
    EXPRESSION {}
    OBJC_PROPERTY {
        "name" Text[0] @0, "file" Node[1] @1, "line" U32[0] @2, "setter" Text[3] @3, "getter" Text[2] @4,
        "attributes" U32[1] @5, "type" Node[4] @6
    }
    IMPORTED_ENTITY {
        "tag" Tag[0] @0 always, "name" Text[2] @4, "scope" Node[0] @1 always, "entity" Node[1] @2, "line" U32[1] @3
    }
    MODULE {
        "scope" Node[0] @0 always, "name" Text[1] @1, "configMacros" Text[2] @2, "includePath" Text[3] @3,
        "isysroot" Text[4] @4
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_slot_and_position_is_used_once() {
        for kind in DebugKind::KNOWN {
            let fields = kind.schema().unwrap().0;
            let is_permutation = |mut places: Vec<u8>| {
                places.sort_unstable();
                places.iter().copied().eq(0..places.len() as u8)
            };
            assert!(is_permutation(fields.iter().map(|field| field.position).collect()), "{kind}");
            for operand in [false, true] {
                let slots = fields.iter().filter(|field| field.form.is_operand() == operand);
                assert!(is_permutation(slots.map(|field| field.slot).collect()), "{kind}");
            }
        }
    }
}
