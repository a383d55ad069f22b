//! The types of variables, in the forms that DXC gives HLSL's, since debuggers know vectors and matrices by those.

use super::{DebugBuilder, dwarf, node, number, text};
use crate::{DebugKind, Metadata};

/// LLVM's `DIFlagPublic`.
const PUBLIC: u64 = 3;

/// The type of a variable in the source. Its scalars must be those of the variable's IR type, in order.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct DebugType {
    pub(super) node: Metadata,
    pub(super) bits: u64,
    align: u64,
    /// For a scalar, its `DIBasicType`, without any alias.
    basic: Option<Metadata>,
}

/// Types.
impl DebugBuilder<'_> {
    /// An `i1`, or an `i32` that is 0 or 1.
    pub fn bool(&self) -> DebugType {
        self.scalar("bool", 32, dwarf::ENCODING_BOOLEAN)
    }

    /// A signed integer.
    pub fn int(&self, bits: u32) -> DebugType {
        let name = if bits == 32 { "int".into() } else { format!("int{bits}_t") };
        self.scalar(&name, bits, dwarf::ENCODING_SIGNED)
    }

    /// An unsigned integer.
    pub fn uint(&self, bits: u32) -> DebugType {
        let name = if bits == 32 { "unsigned int".into() } else { format!("uint{bits}_t") };
        self.scalar(&name, bits, dwarf::ENCODING_UNSIGNED)
    }

    /// A float of 16, 32 or 64 bits.
    pub fn float(&self, bits: u32) -> DebugType {
        let name = match bits {
            16 => "half",
            64 => "double",
            _ => "float",
        };
        self.scalar(name, bits, dwarf::ENCODING_FLOAT)
    }

    fn scalar(&self, name: &str, bits: u32, encoding: u64) -> DebugType {
        let bits = u64::from(bits.max(8)).next_power_of_two();
        let fields = [
            ("tag", dwarf::TAG_BASE_TYPE.into()),
            ("name", text(self.cx, name)),
            ("size", bits.into()),
            ("align", bits.into()),
            ("encoding", encoding.into()),
        ];
        let basic = node(self.cx, DebugKind::BASIC_TYPE, &fields);
        DebugType { node: basic, bits, align: bits, basic: Some(basic) }
    }

    /// A vector with the components `x`, `y`, `z` and `w`. A longer one is shown as an array.
    pub fn vector(&self, component: DebugType, len: u32) -> DebugType {
        match ["x", "y", "z", "w"].get(..len as usize) {
            Some(names) => self.template("vector", component, &[("element_count", len)], names),
            None => self.array(component, len.into()),
        }
    }

    /// A matrix that is `count` vectors of `len` components. A debugger shows each vector as a row.
    pub fn matrix(&self, component: DebugType, count: u32, len: u32) -> DebugType {
        if count > 4 || len > 4 {
            return self.array(self.vector(component, len), count.into());
        }
        let names = (1..=count).flat_map(|row| (1..=len).map(move |it| format!("_{row}{it}")));
        let sizes = [("row_count", count), ("col_count", len)];
        self.template("matrix", component, &sizes, &Vec::from_iter(names))
    }

    /// An instance of HLSL's template `vector` or `matrix`.
    fn template(
        &self,
        template: &str,
        component: DebugType,
        sizes: &[(&str, u32)],
        members: &[impl AsRef<str>],
    ) -> DebugType {
        let cx = self.cx;
        let component = DebugType { node: component.basic.unwrap_or(component.node), ..component };
        let element = cx.as_md_debug(component.node).and_then(|it| it.operand("name"));
        let element = String::from_utf8_lossy(cx.as_md_string(element).unwrap_or_default());
        let mut name = format!("{template}<{element}");
        let fields = [("name", text(cx, "element")), ("type", component.node.into())];
        let mut parameters = vec![node(cx, DebugKind::TEMPLATE_TYPE_PARAMETER, &fields)];
        for &(parameter, size) in sizes {
            name += &format!(", {size}");
            let fields = [
                ("tag", dwarf::TAG_TEMPLATE_VALUE.into()),
                ("name", text(cx, parameter)),
                ("type", self.int(32).node.into()),
                ("value", cx.md_constant(size).into()),
            ];
            parameters.push(node(cx, DebugKind::TEMPLATE_VALUE_PARAMETER, &fields));
        }
        let members = members.iter().map(|name| (name.as_ref(), component));
        self.composite(&(name + ">"), members, Some(cx.md_tuple(parameters)))
    }

    /// An array.
    pub fn array(&self, element: DebugType, len: u64) -> DebugType {
        let bits = element.bits.saturating_mul(len);
        let array = array_node(self.cx, element.node, len, (bits, element.align));
        DebugType { node: array, bits, align: element.align, basic: None }
    }

    /// A struct with these named members.
    pub fn structure(&self, name: &str, members: &[(&str, DebugType)]) -> DebugType {
        self.composite(name, members.iter().copied(), None)
    }

    fn composite<'n>(
        &self,
        name: &str,
        members: impl Iterator<Item = (&'n str, DebugType)>,
        template_parameters: Option<Metadata>,
    ) -> DebugType {
        let (cx, mut end, mut align) = (self.cx, 0u64, 8);
        let round_up = |bits: u64, align| bits.checked_next_multiple_of(align).unwrap_or(u64::MAX);
        let members = cx.md_tuple(members.map(|(name, ty)| {
            let offset = round_up(end, ty.align);
            (end, align) = (offset.saturating_add(ty.bits), align.max(ty.align));
            let fields = [
                ("tag", dwarf::TAG_MEMBER.into()),
                ("name", text(cx, name)),
                ("baseType", ty.node.into()),
                ("size", ty.bits.into()),
                ("align", ty.align.into()),
                ("offset", offset.into()),
                ("flags", PUBLIC.into()),
            ];
            node(cx, DebugKind::DERIVED_TYPE, &fields)
        }));
        let bits = round_up(end, align);
        let tag =
            if template_parameters.is_some() { dwarf::TAG_CLASS } else { dwarf::TAG_STRUCTURE };
        let mut fields = vec![
            ("tag", tag.into()),
            ("name", text(cx, name)),
            ("size", bits.into()),
            ("align", align.into()),
            ("elements", members.into()),
        ];
        if let Some(parameters) = template_parameters {
            // LLVM's verifier refuses a class with no file.
            let file = node(cx, DebugKind::FILE, &[("filename", text(cx, "<built-in>"))]);
            fields.extend([("templateParams", parameters.into()), ("file", file.into())]);
        }
        DebugType { node: node(cx, DebugKind::COMPOSITE_TYPE, &fields), bits, align, basic: None }
    }

    /// A type under the name that it has in the source language, such as `vec3<f32>`.
    pub fn alias(&self, name: &str, ty: DebugType) -> DebugType {
        let fields = [
            ("tag", dwarf::TAG_TYPEDEF.into()),
            ("name", text(self.cx, name)),
            ("baseType", ty.node.into()),
        ];
        DebugType { node: node(self.cx, DebugKind::DERIVED_TYPE, &fields), ..ty }
    }
}

pub(super) fn array_node(
    cx: &crate::Context,
    element: Metadata,
    len: u64,
    (bits, align): (u64, u64),
) -> Metadata {
    let range = node(cx, DebugKind::SUBRANGE, &[("count", number(len))]);
    let fields = [
        ("tag", dwarf::TAG_ARRAY.into()),
        ("baseType", element.into()),
        ("size", bits.into()),
        ("align", align.into()),
        ("elements", cx.md_tuple([range]).into()),
    ];
    node(cx, DebugKind::COMPOSITE_TYPE, &fields)
}
