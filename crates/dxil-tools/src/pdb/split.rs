//! Moves a shader's debug info to a PDB.

use dxil_container::pdb::Pdb;
use dxil_container::{Container, ContainerBuilder, DebugName, Digest, PartKind, ShaderHash};
use dxil_core::ValidatorVersion;
use dxil_interface::{Result, invalid};
use dxil_ir::{Context, passes};
use dxil_shader::EncodedShader;
use dxil_shader::programs::{default_debug_name, read_program};

use crate::patch::{Strip, strip};

/// A shader and its PDB, from [`split`].
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Split {
    /// The container, without debug info or sources.
    pub shader: Vec<u8>,
    /// The PDB.
    pub pdb: Vec<u8>,
    /// The file name that a debugger will look for. Save the PDB under it.
    pub name: String,
}

/// Moves the debug info and the sources of a container to a PDB.
///
/// The shader and the PDB get the same hash and `name`. With no `name`, that is the hash followed by `.pdb`, as
/// in DXC. The shader is otherwise as [`strip`] leaves it. The debug module is moved unchanged, with the sources
/// in it, which is the form that DXC writes with `-Zi -Qsource_in_debug_module`.
///
/// # Errors
///
/// If the container has no debug info, or as for [`strip`].
pub fn split(container: &Container<'_>, name: Option<&str>) -> Result<Split> {
    split_and_strip(container, name, Strip::empty())
}

/// Like [`split`], and removes `also` from the shader. That may change its hash, which stripping afterwards would
/// leave stale in the PDB.
///
/// # Errors
///
/// As for that.
pub fn split_and_strip(
    container: &Container<'_>,
    name: Option<&str>,
    also: Strip,
) -> Result<Split> {
    let stripped = strip(container, Strip::DEBUG_INFO | also)?;
    let stripped = Container::parse(&stripped)?;
    let hash = match stripped.shader_hash()? {
        Some(hash) => hash,
        None => ShaderHash::of_bitcode(stripped.program()?.bitcode()),
    };
    let name = name.map_or_else(|| default_debug_name(hash), str::to_owned);
    let name_part = DebugName::new(&name).to_bytes()?;

    // In the order of `CreateContainerForPDB` in DXC's `dxcompilerobj.cpp`.
    let mut parts = ContainerBuilder::new();
    parts.push(PartKind::ILDN, &name_part).push(PartKind::HASH, hash.to_bytes());
    add_debug_parts(container, &mut parts)?;
    let pdb = Pdb::new(hash.digest(), parts.finish_with_digest(Digest::UNSIGNED)?).to_bytes()?;

    let mut shader = ContainerBuilder::edit(&stripped)?;
    if !also.contains(Strip::DEBUG_NAME) && may_have_name(container)? {
        shader.set(PartKind::ILDN, &name_part);
    }
    Ok(Split { shader: shader.finish()?, pdb, name })
}

fn add_debug_parts<'a>(container: &Container<'a>, parts: &mut ContainerBuilder<'a>) -> Result<()> {
    if container.part(PartKind::ILDB).is_none()
        && let Some(data) = container.private_data().filter(|data| Pdb::has_magic(data))
    {
        for part in Container::parse(&Pdb::parse(data)?.container)?.parts() {
            if !matches!(part.kind(), PartKind::ILDN | PartKind::HASH) {
                parts.push(part.kind(), part.data().to_vec());
            }
        }
        return Ok(());
    }
    for kind in [PartKind::SRCI, PartKind::PDBI, PartKind::VERS] {
        if let Some(part) = container.part(kind) {
            parts.push(kind, part.data());
        }
    }
    let cx = Context::new();
    let module = match (container.part(PartKind::ILDB), container.part(PartKind::DXIL)) {
        (Some(part), _) => part,
        // An assembler leaves the debug info in the program itself.
        (None, Some(part)) if passes::has_debug_info(&cx, &read_program(&cx, container)?) => part,
        _ => {
            return Err(invalid!(
                "the shader has no debug info to put in a PDB: compile it with `-g`, or with DXC's `-Zi -Qembed_debug`"
            ));
        }
    };
    parts.push(PartKind::ILDB, module.data());
    Ok(())
}

/// Validator 1.0 does not know the `ILDN` part.
fn may_have_name(container: &Container<'_>) -> Result<bool> {
    if container.part(PartKind::ILDN).is_some() {
        return Ok(true);
    }
    let cx = Context::new();
    let shader = EncodedShader::read(&cx, read_program(&cx, container)?)?;
    Ok(shader.validator_version.at_least(ValidatorVersion::V1_1))
}
