//! Turning members of constant buffers into constants.

mod bytes;
mod loads;
mod members;
mod number;
mod patch;

use dxil_interface::Result;
use dxil_ir::Context;
use dxil_resources::Binding;
use dxil_shader::Shader;

use self::bytes::KnownBytes;
use self::loads::Rows;
pub use self::number::Number;

/// The values that [`specialize`] gives a shader's constant buffers. Two for one place must agree.
#[derive(Clone, Debug, Default)]
pub struct Specialization {
    settings: Vec<Setting>,
    ignores_missing: bool,
}

#[derive(Clone, Debug)]
enum Setting {
    Member { path: String, values: Vec<Number> },
    Bytes { buffer: Buffer, offset: u32, bytes: Vec<u8> },
}

#[derive(Clone, Debug)]
enum Buffer {
    At(Binding),
    Named(String),
}

impl Specialization {
    /// No values yet.
    pub fn new() -> Self {
        Self::default()
    }

    /// Sets a member by its reflected name, as HLSL would name it: `quality`, `lights[2].color.x`, or with its
    /// buffer's name first. It takes a value for each of its scalars, and a matrix takes them row by row.
    #[must_use]
    pub fn member(mut self, path: &str, values: impl IntoIterator<Item: Into<Number>>) -> Self {
        let values = values.into_iter().map(Into::into).collect();
        self.settings.push(Setting::Member { path: path.into(), values });
        self
    }

    /// Sets the bytes at an offset of the constant buffer that is bound to a register. It needs no reflection.
    #[must_use]
    pub fn bytes(self, register: Binding, offset: u32, bytes: &[u8]) -> Self {
        self.with_bytes(Buffer::At(register), offset, bytes)
    }

    /// Like [`bytes`](Self::bytes), for the constant buffer or the `tbuffer` with this name.
    #[must_use]
    pub fn bytes_of(self, buffer: &str, offset: u32, bytes: &[u8]) -> Self {
        self.with_bytes(Buffer::Named(buffer.into()), offset, bytes)
    }

    fn with_bytes(mut self, buffer: Buffer, offset: u32, bytes: &[u8]) -> Self {
        self.settings.push(Setting::Bytes { buffer, offset, bytes: bytes.into() });
        self
    }

    /// Whether to skip the members and buffers that a shader lacks, so that one set of values suits many.
    #[must_use]
    pub fn with_missing_ignored(self, ignores_missing: bool) -> Self {
        Self { ignores_missing, ..self }
    }
}

/// Makes the code of a shader or a library use constants for members of its constant buffers, and optimises it.
///
/// What is then bound in their place does not matter, even where the code indexes an array. Resources and
/// signatures stay as they are, used or not, so every permutation suits the same root signature.
///
/// # Errors
///
/// If a member or a buffer is missing or ambiguous, a value does not suit its member or contradicts another, or as for
/// [`Shader::optimize`]. The shader may then be half done.
pub fn specialize(cx: &Context, shader: &mut Shader, values: &Specialization) -> Result<()> {
    let mut known = KnownBytes::of(cx, shader, values)?;
    if loads::has_unknown_handles(cx, shader, &known) {
        shader.legalize(cx)?;
    }
    let has_dynamic_rows = loads::replace(cx, shader, &known, Rows::Constant)?;
    if has_dynamic_rows {
        // Only an index reaches what is still in use, so loads from other arrays need no change.
        known.forget_unused(cx, shader)?;
        loads::replace(cx, shader, &known, Rows::Dynamic)?;
    }
    shader.optimize(cx)
}
