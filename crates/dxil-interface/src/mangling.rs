//! The names of a library's functions, which DXC mangles as Microsoft's C++ compiler does.

use std::fmt::Write;

use dxil_ir::{Context, Type};

/// What a mangled name starts with. The first byte tells LLVM to leave the rest alone.
const PREFIX: &str = "\x01?";

/// A function's name in the source, without mangling.
pub fn unmangled(name: &str) -> &str {
    match name.strip_prefix(PREFIX) {
        Some(rest) => rest.split_once('@').map_or(rest, |(name, _)| name),
        None => name,
    }
}

/// The name of `void name(params...)`, whose parameters are structs. A name with an `@` could not be
/// demangled, so it stays as it is.
pub(crate) fn mangled(cx: &Context, name: &str, params: &[Type]) -> String {
    if name.contains('@') {
        return name.to_owned();
    }
    let mut mangled = format!("{PREFIX}{name}@@YAX");
    for (position, param) in params.iter().enumerate() {
        let spelling = String::from_utf8_lossy(cx.struct_name(*param).unwrap_or_default());
        // Writing to a `String` cannot fail.
        let _ = match params[..position].iter().position(|earlier| earlier == param) {
            Some(earlier) => write!(mangled, "{earlier}"),
            None => write!(mangled, "U{}@@", spelling.strip_prefix("struct.").unwrap_or(&spelling)),
        };
    }
    mangled + if params.is_empty() { "XZ" } else { "@Z" }
}
