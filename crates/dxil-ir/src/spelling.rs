//! How text spells names and types. Messages need this also where no module is at hand.

use std::fmt::{self, Write};

use crate::{AddressSpace, Context, Type, TypeKind};

/// Writes bytes as they stand between quotes: all but printable ASCII as `\XX`.
pub(crate) fn write_escaped(out: &mut impl Write, bytes: &[u8]) -> fmt::Result {
    bytes.iter().try_for_each(|&byte| match byte {
        b' '..=b'~' if byte != b'"' && byte != b'\\' => out.write_char(byte.into()),
        _ => write!(out, "\\{byte:02X}"),
    })
}

/// A name after its sigil, in quotes if it needs them: `@main`, `%"class.Buffer<float>"`.
#[derive(Clone, Copy)]
pub(crate) struct Name<'a>(pub(crate) &'static str, pub(crate) &'a [u8]);

impl fmt::Display for Name<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self(sigil, name) = *self;
        let is_plain = name.first().is_some_and(|first| !first.is_ascii_digit())
            && name.iter().all(|&byte| byte.is_ascii_alphanumeric() || b"-._".contains(&byte));
        let quote = if is_plain { "" } else { "\"" };
        write!(f, "{sigil}{quote}")?;
        write_escaped(f, name)?;
        f.write_str(quote)
    }
}

impl Type {
    /// The type as text spells it.
    pub fn display(self, cx: &Context) -> impl fmt::Display + '_ {
        fmt::from_fn(move |f| {
            write_type(f, cx, self, &mut |f, _, name| write!(f, "{}", Name("%", name)))
        })
    }
}

/// Writes a type, leaving each identified struct, with its name, to `identified`.
pub(crate) fn write_type<W: Write>(
    out: &mut W,
    cx: &Context,
    ty: Type,
    identified: &mut impl FnMut(&mut W, Type, &[u8]) -> fmt::Result,
) -> fmt::Result {
    match cx.type_kind(ty) {
        TypeKind::Void => out.write_str("void"),
        TypeKind::Label => out.write_str("label"),
        TypeKind::Metadata => out.write_str("metadata"),
        TypeKind::Int(bits) => write!(out, "i{bits}"),
        TypeKind::Float(16) => out.write_str("half"),
        TypeKind::Float(32) => out.write_str("float"),
        TypeKind::Float(_) => out.write_str("double"),
        TypeKind::Foreign(foreign) => write!(out, "{foreign}"),
        TypeKind::Pointer { pointee, space } => {
            write_type(out, cx, pointee, identified)?;
            if space != AddressSpace::DEFAULT {
                write!(out, " addrspace({})", space.raw())?;
            }
            out.write_char('*')
        }
        TypeKind::Array { element, len } => {
            write!(out, "[{len} x ")?;
            write_type(out, cx, element, identified)?;
            out.write_char(']')
        }
        TypeKind::Vector { element, len } => {
            write!(out, "<{len} x ")?;
            write_type(out, cx, element, identified)?;
            out.write_char('>')
        }
        TypeKind::Struct { name: Some(name), .. } => identified(out, ty, name),
        TypeKind::Struct { fields, packed, .. } => {
            write_struct_body(out, cx, fields, packed, identified)
        }
        TypeKind::Function { result, params, variadic } => {
            write_type(out, cx, result, identified)?;
            out.write_str(" (")?;
            write_list(out, cx, params, identified)?;
            out.write_str(match (variadic, params.is_empty()) {
                (false, _) => ")",
                (true, true) => "...)",
                (true, false) => ", ...)",
            })
        }
    }
}

pub(crate) fn write_struct_body<W: Write>(
    out: &mut W,
    cx: &Context,
    fields: &[Type],
    packed: bool,
    identified: &mut impl FnMut(&mut W, Type, &[u8]) -> fmt::Result,
) -> fmt::Result {
    let (open, close) = if packed { ("<{", "}>") } else { ("{", "}") };
    let space = if fields.is_empty() { "" } else { " " };
    write!(out, "{open}{space}")?;
    write_list(out, cx, fields, identified)?;
    write!(out, "{space}{close}")
}

fn write_list<W: Write>(
    out: &mut W,
    cx: &Context,
    types: &[Type],
    identified: &mut impl FnMut(&mut W, Type, &[u8]) -> fmt::Result,
) -> fmt::Result {
    for (position, &ty) in types.iter().enumerate() {
        if position > 0 {
            out.write_str(", ")?;
        }
        write_type(out, cx, ty, identified)?;
    }
    Ok(())
}
