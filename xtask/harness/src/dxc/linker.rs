//! Microsoft's linker, `IDxcLinker`. The identifiers and slots are those of `dxcapi.h`.
#![expect(unsafe_code, reason = "DXC has only a C++ interface")]

use super::Dxc;
use super::com::{Object, call, check, make};
use super::library::{Class, Raw, outcome, wide};
use crate::child::Failure;

const LINKER: Class =
    Class(0xef6a8087_b0ea_4d56_9e45_d07e1a8b7806, 0xf1b5be2a_62dd_4327_a1c2_42ac1e1e78e6);

const REGISTER_LIBRARY: usize = 3;
const LINK: usize = 4;

impl Dxc {
    /// Links and validates containers. A library's profile takes no `entry`.
    pub fn link(
        &self,
        libraries: &[Vec<u8>],
        entry: &str,
        profile: &str,
    ) -> Result<Vec<u8>, Failure> {
        let linker = self.create(LINKER)?;
        let names = wide(&Vec::from_iter((0..libraries.len()).map(|it| format!("library{it}"))));
        let names = Vec::from_iter(names.iter().map(Vec::as_ptr));
        let blobs = libraries.iter().map(|it| self.blob(it)).collect::<Result<Vec<_>, _>>()?;
        let target = wide(&[entry, profile]);
        // SAFETY: the signatures are the header's, and the strings and the blobs outlive the calls.
        unsafe {
            for (&name, blob) in names.iter().zip(&blobs) {
                check(call!(linker, REGISTER_LIBRARY, (name => *const u32, blob.0 => Raw) -> i32))?;
            }
            outcome(&make!(linker, LINK,
                target[0].as_ptr() => *const u32, target[1].as_ptr() => *const u32,
                names.as_ptr() => *const *const u32, names.len() as u32 => u32,
                names.as_ptr() => *const *const u32, 0 => u32)?)
        }
    }
}
