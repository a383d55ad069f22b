//! The files that DXC writes beside a shader, with some of its parts: PDBs (`-Fd`) and reflection (`-Fre`).

mod msf;
#[cfg(feature = "pdb")]
mod source_info;

use self::msf::Msf;
#[cfg(feature = "pdb")]
pub use self::source_info::{SourceFile, SourceInfo};
use crate::bytes::{Put, Reader};
use crate::error::{Error, ErrorKind, Result};
use crate::{Container, ContainerBuilder, Digest, PartKind, program};

const HEADER_STREAM: usize = 1;
const CONTAINER_STREAM: usize = 5;

/// The header stream's version (Visual C++ 7.0), signature and age. The GUID follows.
const HEADER: [u32; 3] = [20_000_404, 0, 1];
/// The table of named streams after the GUID: it is empty, with a capacity of one.
const NO_NAMED_STREAMS: [u32; 7] = [0, 0, 1, 0, 0, 0, 0];

/// A shader's PDB: a container with no `DXIL` part, and the hash of the shader that it describes.
///
/// With DXC's `-Zi` the container has the module with debug info (`ILDB`), and with `-Zs` only the
/// reflection (`STAT`). The sources are in `SRCI`, or else in that module.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Pdb {
    /// The PDB's GUID, which is the [shader's hash](crate::ShaderHash::digest).
    pub hash: Digest,
    /// The bytes of the container.
    pub container: Vec<u8>,
}

impl Pdb {
    /// Wraps a container.
    pub fn new(hash: Digest, container: Vec<u8>) -> Self {
        Self { hash, container }
    }

    /// Whether `bytes` start as a PDB does.
    pub fn has_magic(bytes: &[u8]) -> bool {
        bytes.starts_with(&msf::MAGIC)
    }

    /// Reads a PDB, and checks its container's part table.
    ///
    /// # Errors
    ///
    /// If this is no PDB, is that of a program and not of a shader, or is cut short or malformed.
    pub fn parse(bytes: &[u8]) -> Result<Self> {
        let file = Msf::parse(bytes)?;
        let mut container = file.stream(CONTAINER_STREAM, "its container")?;
        if !Container::has_magic(&container) {
            let message = "the PDB holds no shader: it is damaged, or that of a program";
            return Err(Error::new(ErrorKind::NotAContainer, message));
        }
        let size = Container::parse(&container)?.as_bytes().len();
        container.truncate(size);

        let header = file.stream(HEADER_STREAM, "its header stream")?;
        let mut header = Reader::new(&header, "the PDB's header stream");
        let hash = header.words(HEADER.len(), "its version").and_then(|_| header.array());
        Ok(Self { hash: Digest::from_bytes(hash.map_err(Error::without_offset)?), container })
    }

    /// Writes the PDB.
    ///
    /// # Errors
    ///
    /// If it would have 4 GiB or more.
    pub fn to_bytes(&self) -> Result<Vec<u8>> {
        let mut header = Vec::new();
        header.put_words(&HEADER);
        header.extend(self.hash.to_bytes());
        header.put_words(&NO_NAMED_STREAMS);
        let mut streams: [&[u8]; CONTAINER_STREAM + 1] = Default::default();
        streams[HEADER_STREAM] = &header;
        streams[CONTAINER_STREAM] = &self.container;
        msf::write(&streams)
    }
}

/// The parts in a PDB or a reflection file, as a container. Any other input gives `None`.
///
/// # Errors
///
/// If the input starts as one of the two does, but is cut short or malformed.
pub fn side_file_container(bytes: &[u8]) -> Result<Option<Vec<u8>>> {
    if Pdb::has_magic(bytes) {
        return Ok(Some(Pdb::parse(bytes)?.container));
    }
    // A reflection file is parts, each with its code and size. The program's magic tells it from text.
    let code = PartKind::STAT.to_bytes();
    if !matches!(bytes.as_chunks().0, [first, _, _, _, magic, ..] if *first == code && *magic == program::MAGIC)
    {
        return Ok(None);
    }
    let mut file = Reader::new(bytes, "the reflection file").ahead(code.len())?;
    let part = file.counted(1, "its part")?;
    let mut container = ContainerBuilder::new();
    container.set(PartKind::STAT, part.rest());
    if file.rest().starts_with(&PartKind::RDAT.to_bytes()) {
        file = file.ahead(code.len())?;
        container.set(PartKind::RDAT, file.counted(1, "its second part")?.rest());
    }
    file.expect_end()?;
    container.finish_with_digest(Digest::UNSIGNED).map(Some)
}

/// The file that `dxc -Fre` writes: the `STAT` part, and a library's `RDAT`. `None` if reflection is stripped.
pub fn reflection_file(container: &Container<'_>) -> Option<Vec<u8>> {
    let mut file = Vec::new();
    for part in [container.part(PartKind::STAT)?].into_iter().chain(container.part(PartKind::RDAT))
    {
        file.extend(part.kind().to_bytes());
        file.put_words(&[part.data().len() as u32]);
        file.extend_from_slice(part.data());
    }
    Some(file)
}
