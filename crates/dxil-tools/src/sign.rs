//! Signing what has been validated.

use dxil_container::Container;
use dxil_shader::{Error, ErrorKind};

/// Validates a container and signs it in place, whatever digest it had. Shader Model 5 has no validator, and
/// is signed as it is.
///
/// # Errors
///
/// If the bytes are not one container, or it is not valid: the error's [cause](Error::cause) is then a
/// [`Report`](dxil_validate::Report). The bytes are left as they were.
pub fn sign(bytes: &mut [u8]) -> Result<(), Error> {
    let container = Container::parse(bytes)?;
    container.check_no_trailing_bytes()?;
    if !container.is_shader_model_5() {
        let report = dxil_validate::validate(bytes);
        if !report.is_valid() {
            return Err(Error::caused_by(ErrorKind::Validation, report));
        }
    }
    dxil_container::sign(bytes)?;
    Ok(())
}

/// Signs a container that has a [placeholder](dxil_container::Digest::is_placeholder) digest, if it validates.
/// Any other is returned as it is.
pub fn sign_if_valid(mut bytes: Vec<u8>) -> Vec<u8> {
    if Container::parse(&bytes).is_ok_and(|container| container.digest().is_placeholder()) {
        // If it is not valid, its digest says so.
        let _ = sign(&mut bytes);
    }
    bytes
}
