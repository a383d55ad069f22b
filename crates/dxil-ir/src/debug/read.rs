//! Reads what debug info says of variables and their types, as a debugger does.

use dxil_core::{limits, names};

use super::dwarf;
use crate::{
    Body, Context, DebugKind, DebugNode, GlobalVariable, Inst, Metadata, Module, Value, ValueKind,
};

pub(super) const DECLARE: &str = "llvm.dbg.declare";
pub(super) const VALUE: &str = "llvm.dbg.value";

/// One level of a flat array whose elements are spread over a variable.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Dimension {
    /// The bits from one element to the next.
    pub stride: u64,
    /// The number of elements.
    pub len: u64,
}

impl Dimension {
    /// The offset in bits of an element of a flat array with these dimensions, outermost first.
    pub fn offset(dimensions: &[Self], mut element: u64) -> u64 {
        let mut offset = 0u64;
        for dimension in dimensions.iter().rev() {
            let len = dimension.len.max(1);
            offset = offset.saturating_add(dimension.stride.saturating_mul(element % len));
            element /= len;
        }
        offset
    }
}

/// A call of `llvm.dbg.value` or `llvm.dbg.declare`.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct DebugCall {
    /// The `DILocalVariable`.
    pub variable: Metadata,
    /// Whether `value` is the address of the piece, and not its value from here on.
    pub is_declare: bool,
    /// `None` if it has been optimised away, or is given by an expression that is not a piece.
    pub value: Option<Value>,
    /// Where the piece starts in the variable, in bits.
    pub offset: u64,
    /// Its size, or `None` for the whole variable.
    pub bits: Option<u64>,
    /// For a flat array whose elements do not follow each other in the variable, where they are.
    pub dimensions: Vec<Dimension>,
}

impl DebugCall {
    /// Reads an instruction of `body`, if it is such a call.
    pub fn at(cx: &Context, module: &Module, body: &Body, inst: Inst) -> Option<Self> {
        let (callee, args) = body.at(inst).call()?;
        let (&[operand, variable, expression] | &[operand, _, variable, expression]) = args else {
            return None;
        };
        let [ValueKind::Metadata(variable), ValueKind::Metadata(expression)] =
            [variable.kind(), expression.kind()]
        else {
            return None;
        };
        let name = module.function(cx.as_function(callee)?)?.name();
        let is_declare = name == DECLARE.as_bytes();
        if !is_declare && name != VALUE.as_bytes() {
            return None;
        }
        let mut value = match operand.kind() {
            ValueKind::LocalMetadata(local) => {
                Some(local).filter(|it| it.as_inst().is_none_or(|it| body.block_of(it).is_some()))
            }
            ValueKind::Metadata(node) => cx.as_md_constant(node).map(Value::from),
            _ => None,
        };
        let (mut offset, bits) = match *cx.as_md_debug(expression)?.expression() {
            [] => (0, None),
            [dwarf::OP_BIT_PIECE, offset, bits] => (offset, Some(bits)),
            _ => {
                value = None;
                (0, None)
            }
        };
        let mut dimensions = Vec::new();
        let is_layout = |kind| cx.attachment_name(kind) == names::VARIABLE_LAYOUT.as_bytes();
        if let Some(&(_, layout)) = body.attachments(inst).iter().find(|it| is_layout(it.0))
            && let Some((&start, levels)) = cx.as_md_tuple(layout)?.split_first()
        {
            offset = cx.as_md_uint(start)?;
            for &[stride, len] in levels.as_chunks().0.iter().take(limits::MAX_NESTING as usize) {
                dimensions
                    .push(Dimension { stride: cx.as_md_uint(stride)?, len: cx.as_md_uint(len)? });
            }
        }
        Some(Self { variable, is_declare, value, offset, bits, dimensions })
    }
}

/// Each `DIGlobalVariable` that is in memory, with the variable that holds it.
pub fn global_variables<'a>(
    cx: &'a Context,
    module: &'a Module,
) -> impl Iterator<Item = (Metadata, GlobalVariable)> + 'a {
    listed(cx, module, "globals").filter_map(|global| {
        let variable = cx.as_md_constant(cx.as_md_debug(global)?.operand("variable"))?;
        Some((global, cx.as_variable(variable).filter(|&it| module.variable(it).is_some())?))
    })
}

/// The nodes in a list that each compile unit has.
pub(super) fn listed<'a>(
    cx: &'a Context,
    module: &'a Module,
    list: &'a str,
) -> impl Iterator<Item = Metadata> + 'a {
    let units = module.named_metadata(names::COMPILE_UNITS).unwrap_or_default().iter();
    let lists = units.filter_map(move |&unit| cx.as_md_tuple(cx.as_md_debug(unit)?.operand(list)));
    lists.flatten().flatten().copied()
}

/// What a type of debug info is, under its aliases.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum DebugShape<'a> {
    /// A truth value of this many bits.
    Bool(u64),
    /// A signed integer of this many bits.
    Int(u64),
    /// An unsigned integer of this many bits.
    Uint(u64),
    /// A float of this many bits.
    Float(u64),
    /// An array: the type of its elements, and each of its dimensions.
    Array(Metadata, Vec<Dimension>),
    /// A struct, a vector or a matrix.
    Struct(Vec<DebugMember<'a>>),
}

/// A member of a [`DebugShape::Struct`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct DebugMember<'a> {
    /// Its name, which is empty for a base class.
    pub name: &'a [u8],
    /// Its offset in bits.
    pub offset: u64,
    /// Its type.
    pub ty: Metadata,
}

/// A type without its typedefs and qualifiers.
pub(super) fn unaliased(cx: &Context, ty: Metadata) -> Option<DebugNode<'_>> {
    let mut node = cx.as_md_debug(ty)?;
    for _ in 0..limits::MAX_NESTING {
        match node.number("tag")? {
            dwarf::TAG_TYPEDEF | dwarf::TAG_CONST | dwarf::TAG_RESTRICT => {
                node = cx.as_md_debug(node.operand("baseType"))?
            }
            _ => return Some(node),
        }
    }
    None
}

impl<'a> DebugShape<'a> {
    /// The size of a type in bits, or 0 if that is not known.
    pub fn bits(cx: &Context, ty: Metadata) -> u64 {
        unaliased(cx, ty).and_then(|it| it.number("size")).unwrap_or(0)
    }

    /// The shape of a type, unless it is a pointer or something else that has none.
    pub fn of(cx: &'a Context, ty: Metadata) -> Option<Self> {
        let node = unaliased(cx, ty)?;
        let bits = node.number("size")?;
        if node.kind() == DebugKind::BASIC_TYPE {
            return Some(match node.number("encoding")? {
                dwarf::ENCODING_BOOLEAN => Self::Bool(bits),
                dwarf::ENCODING_FLOAT => Self::Float(bits),
                dwarf::ENCODING_SIGNED => Self::Int(bits),
                _ => Self::Uint(bits),
            });
        }
        let elements = cx.as_md_tuple(node.operand("elements"))?.iter();
        let elements = elements.filter_map(|&it| cx.as_md_debug(it));
        if node.number("tag")? == dwarf::TAG_ARRAY {
            let (mut dimensions, mut stride) = (Vec::new(), bits);
            for range in elements.take(limits::MAX_NESTING as usize) {
                let len = range.number("count")?;
                stride = stride.checked_div(len)?;
                dimensions.push(Dimension { stride, len });
            }
            return Some(Self::Array(node.operand("baseType")?, dimensions));
        }
        let members = elements.filter_map(|member| {
            let is_data =
                matches!(member.number("tag")?, dwarf::TAG_MEMBER | dwarf::TAG_INHERITANCE);
            Some(DebugMember {
                name: cx.as_md_string(member.operand("name")).unwrap_or_default(),
                offset: member.number("offset").filter(|_| is_data)?,
                ty: member.operand("baseType")?,
            })
        });
        Some(Self::Struct(members.collect()))
    }
}
