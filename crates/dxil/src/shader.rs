//! Whole shaders: all of [`dxil_shader`]. That crate is below the validator, so here its edits gain one step:
//! they sign a valid result even if their input was not signed.

pub use dxil_shader::*;

use crate::sign::sign_if_valid;

/// Edits to a compiled shader that leave all else in it as it is: stripping parts, and moving bindings.
///
/// The result is signed if the input was, or if it validates. Otherwise it has the input's digest, which is a
/// [placeholder](crate::container::Digest::is_placeholder).
pub mod patch {
    use dxil_container::Container;
    pub use dxil_shader::patch::{Remapping, Strip};

    use super::{Error, sign_if_valid};

    /// A copy of a container without `what`.
    ///
    /// # Errors
    ///
    /// As for [`dxil_shader::patch::strip`].
    pub fn strip(container: &Container<'_>, what: Strip) -> Result<Vec<u8>, Error> {
        dxil_shader::patch::strip(container, what).map(sign_if_valid)
    }

    /// A copy of a container with its resources moved to other registers.
    ///
    /// # Errors
    ///
    /// As for [`dxil_shader::patch::remap`].
    pub fn remap(container: &Container<'_>, remapping: &Remapping) -> Result<Vec<u8>, Error> {
        dxil_shader::patch::remap(container, remapping).map(sign_if_valid)
    }
}

/// Decodes each module of a container, encodes it again, and copies the other parts. The result is signed as that
/// of a [`patch`] is.
///
/// # Errors
///
/// As for [`dxil_shader::reencode`].
pub fn reencode(container: &[u8]) -> Result<Vec<u8>, Error> {
    dxil_shader::reencode(container).map(sign_if_valid)
}
