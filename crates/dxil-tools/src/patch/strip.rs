//! Strips the parts and the metadata that a driver does not need.

use dxil_container::pdb::Pdb;
use dxil_container::{Container, PartKind};
use dxil_core::names;
use dxil_interface::Result;
use dxil_ir::{Context, passes};
use dxil_shader::EncodedShader;
use dxil_shader::programs::read_program;
use hashbrown::HashMap;

use super::{Patch, anonymize};

bitflags::bitflags! {
    /// What [`strip`] removes.
    #[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
    pub struct Strip: u32 {
        /// The debug info and the embedded sources, and so also private data that is a PDB.
        const DEBUG_INFO = 1 << 0;
        /// The name by which a debugger finds a separate file of debug info.
        const DEBUG_NAME = 1 << 1;
        /// Buffer layouts, statistics, and the names of values and resources. A library keeps the names of
        /// its resources, by which it is linked.
        const REFLECTION = 1 << 2;
        /// The root signature. Those among a library's subobjects stay.
        const ROOT_SIGNATURE = 1 << 3;
        /// The private data.
        const PRIVATE_DATA = 1 << 4;
        /// The names of structs, buffers, variables and functions, and so also the debug info and the
        /// reflection. Those of entry points and semantics stay, and those by which a library is linked.
        const NAMES = 1 << 5;
    }
}

const PARTS: [(Strip, &[PartKind]); 5] = [
    (Strip::DEBUG_INFO, &[PartKind::ILDB, PartKind::SRCI, PartKind::PDBI]),
    (Strip::DEBUG_NAME, &[PartKind::ILDN]),
    (Strip::REFLECTION, &[PartKind::STAT]),
    (Strip::ROOT_SIGNATURE, &[PartKind::RTS0]),
    (Strip::PRIVATE_DATA, &[PartKind::PRIV]),
];

/// A copy of a container without `what`. Asking for what is not there is not an error.
///
/// DXC keeps each of these in a part of its own, and then the program and its hash stay as they are. Where the
/// program itself holds some, as from DXC before 1.5 or from an assembler, it is rewritten too, as it
/// is for [`Strip::NAMES`].
///
/// # Errors
///
/// If the container is not [intact](Container::check_intact) or holds no DXIL, or its program cannot be read.
pub fn strip(container: &Container<'_>, mut what: Strip) -> Result<Vec<u8>> {
    let mut patch = Patch::new(container)?;
    container.program()?;
    if what.contains(Strip::NAMES) {
        what |= Strip::DEBUG_INFO | Strip::REFLECTION;
    }
    if what.contains(Strip::DEBUG_INFO) && container.private_data().is_some_and(Pdb::has_magic) {
        what |= Strip::PRIVATE_DATA;
    }
    for (_, kinds) in PARTS.into_iter().filter(|&(flag, _)| what.contains(flag)) {
        for &kind in kinds {
            patch.parts.remove(kind);
        }
    }
    if what.intersects(Strip::DEBUG_INFO | Strip::REFLECTION | Strip::ROOT_SIGNATURE) {
        let cx = Context::new();
        let mut shader = EncodedShader::read(&cx, read_program(&cx, container)?)?;
        let mut changed =
            what.contains(Strip::DEBUG_INFO) && passes::has_debug_info(&cx, &shader.module);
        if changed {
            shader.strip_debug_info(&cx);
        }
        changed |= what.contains(Strip::REFLECTION) && shader.strip_reflection(&cx);
        let mut shader = shader.into_inner();
        if what.contains(Strip::ROOT_SIGNATURE) {
            for name in [names::ROOT_SIGNATURE, names::ROOT_SIGNATURE_LIST] {
                changed |= shader.module.remove_named_metadata(name).is_some();
            }
        }
        if what.contains(Strip::NAMES) {
            let anonymous = anonymize::write_anonymous(&cx, shader)?;
            if changed || anonymous.had_names {
                patch.set_bitcode(PartKind::DXIL, &anonymous.bitcode)?;
                patch.rename_functions(&anonymous.functions)?;
            }
        } else if changed {
            patch.set_module(&cx, PartKind::DXIL, &shader.module)?;
        }
    }
    patch.finish()
}

impl Patch<'_> {
    /// `RDAT` lists the functions that a library does not export too.
    fn rename_functions(&mut self, new_names: &HashMap<Vec<u8>, Vec<u8>>) -> Result<()> {
        let Some(mut data) = self.original.runtime_data()? else { return Ok(()) };
        let mut changed = false;
        for function in &mut data.functions {
            if let Some(new) = new_names.get(function.name.as_bytes()) {
                function.name = String::from_utf8_lossy(new).into_owned();
                function.unmangled_name.clone_from(&function.name);
                changed = true;
            }
        }
        if changed {
            self.parts.set(PartKind::RDAT, data.to_bytes()?);
        }
        Ok(())
    }
}
