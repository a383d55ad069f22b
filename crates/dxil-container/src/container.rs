//! The borrowing reader of a container.

use dxil_core::{FeatureFlags, ShaderKind, limits};

use crate::bytes::Reader;
use crate::error::{Error, ErrorKind, Result};
use crate::psv::PipelineState;
use crate::rdat::{RuntimeData, Subobject};
use crate::signature::Signature;
use crate::{
    CompilerVersion, DebugName, Digest, DigestStatus, Part, PartKind, Program, ShaderHash,
};

pub(crate) const MAGIC: [u8; 4] = *b"DXBC";
pub(crate) const MAJOR_VERSION: u16 = 1;
/// The magic, the digest, the version, the size and the part count.
pub(crate) const HEADER_SIZE: usize = 32;
/// A part's entry in the offset table, its code and its size.
pub(crate) const PART_OVERHEAD: usize = 12;

/// A container whose header and part table have been checked. Parts are parsed on demand.
#[derive(Clone, Debug)]
pub struct Container<'a> {
    bytes: &'a [u8],
    trailing: usize,
    digest: Digest,
    pub(crate) minor_version: u16,
    parts: Vec<Part<'a>>,
}

impl<'a> Container<'a> {
    /// Whether `bytes` start as a container does.
    pub fn has_magic(bytes: &[u8]) -> bool {
        bytes.starts_with(&MAGIC)
    }

    /// Reads the header and the part table. Bytes past the size in the header are ignored, as DXC
    /// ignores them, and the digest is not checked: [`check_intact`](Self::check_intact) looks at both.
    ///
    /// # Errors
    ///
    /// If this is no container, is cut short, or has parts that do not fit in it.
    pub fn parse(bytes: &'a [u8]) -> Result<Self> {
        let mut file = Reader::new(bytes, "the input");
        if !Self::has_magic(bytes) {
            let message = "not a shader container: it does not start with `DXBC`";
            return Err(file.error(ErrorKind::NotAContainer, message));
        }
        let mut header =
            file.ahead(0)?.take(HEADER_SIZE, "the container's header")?.ahead(MAGIC.len())?;
        let digest = Digest::from_bytes(header.array()?);
        let version_field = header;
        let (major, minor_version) = (header.u16()?, header.u16()?);
        if major != MAJOR_VERSION {
            let message = format!("the container has the unknown version {major}.{minor_version}");
            return Err(version_field.error(ErrorKind::Unsupported, message));
        }
        let size_fields = header;
        let (size, count) = (header.size()?, header.size()?);
        check_limits(size, count).map_err(|error| error.at(size_fields.offset()))?;
        let whole = file.take(size, "the container")?;

        let mut offsets = whole.ahead(HEADER_SIZE)?.take(count * 4, "the part table")?;
        let mut parts = Vec::with_capacity(count);
        let mut used = HEADER_SIZE;
        for _ in 0..count {
            let entry = offsets;
            let mut part =
                whole.ahead(offsets.size()?).map_err(|error| error.at(entry.offset()))?;
            let in_header = part.offset() < HEADER_SIZE + count * 4;
            let (kind, len) = (PartKind::from_bytes(part.array()?), part.size()?);
            let data = part.take(len, "a part")?;
            // Parts that share bytes would make a copy of the container far larger than the container.
            used = used.saturating_add(PART_OVERHEAD + len);
            if in_header || used > size {
                return Err(
                    entry.malformed(format!("part {kind} overlaps the header or another part"))
                );
            }
            parts.push(Part { kind, offset: data.offset(), data: data.rest() });
        }
        Ok(Self { bytes: whole.rest(), trailing: bytes.len() - size, digest, minor_version, parts })
    }

    /// The container's bytes, up to the size in its header.
    pub fn as_bytes(&self) -> &'a [u8] {
        self.bytes
    }

    /// The digest in the header.
    pub fn digest(&self) -> Digest {
        self.digest
    }

    /// Checks the digest in the header against the contents.
    pub fn digest_status(&self) -> DigestStatus {
        self.digest.status(self.bytes)
    }

    /// Checks that the input held nothing but the container.
    ///
    /// # Errors
    ///
    /// [`ErrorKind::TrailingBytes`] if it goes on past the size in the header.
    pub fn check_no_trailing_bytes(&self) -> Result<()> {
        let size = self.bytes.len();
        let left = match self.trailing {
            0 => return Ok(()),
            1 => "1 byte is".to_owned(),
            count => format!("{count} bytes are"),
        };
        let message =
            format!("{left} left over after the container; only the first {size} belong to it");
        Err(Error::new(ErrorKind::TrailingBytes, message))
    }

    /// Checks that an edit would neither drop bytes nor hide damage under a new digest.
    ///
    /// # Errors
    ///
    /// As for [`check_no_trailing_bytes`](Self::check_no_trailing_bytes), or [`ErrorKind::Damaged`] if the
    /// digest is [wrong](DigestStatus::Wrong).
    pub fn check_intact(&self) -> Result<()> {
        self.check_no_trailing_bytes()?;
        if self.digest_status() == DigestStatus::Wrong {
            let message = "the container is damaged: it has changed since it was signed; \
                           restore it, or sign it again if the change was meant";
            return Err(Error::new(ErrorKind::Damaged, message));
        }
        Ok(())
    }

    /// Every part, in the order of the part table.
    pub fn parts(&self) -> impl ExactSizeIterator<Item = Part<'a>> + Clone {
        self.parts.iter().copied()
    }

    /// Whether the parts follow the part table and one another, in order, up to the container's end.
    /// Microsoft's validator asks for that.
    pub fn is_contiguous(&self) -> bool {
        let (entry, header) = (size_of::<u32>(), PART_OVERHEAD - size_of::<u32>());
        let end = self.parts().try_fold(HEADER_SIZE + self.parts.len() * entry, |end, part| {
            (part.offset == end + header).then_some(part.offset + part.data.len())
        });
        end == Some(self.bytes.len())
    }

    /// The first part of a kind.
    pub fn part(&self, kind: PartKind) -> Option<Part<'a>> {
        self.parts().find(|part| part.kind == kind)
    }

    fn parsed<T>(
        &self,
        kind: PartKind,
        parser: impl FnOnce(&'a [u8]) -> Result<T>,
    ) -> Result<Option<T>> {
        self.part(kind).map(|part| part.parse(parser)).transpose()
    }

    /// Whether it holds bytecode of Shader Model 5 or earlier, and no DXIL.
    pub fn is_shader_model_5(&self) -> bool {
        self.part(PartKind::DXIL).is_none()
            && self.parts().any(|part| matches!(part.kind, PartKind::SHEX | PartKind::SHDR))
    }

    /// The program that a driver runs: the `DXIL` part.
    ///
    /// # Errors
    ///
    /// [`ErrorKind::NoDxil`] if there is none, or another kind if it is malformed.
    pub fn program(&self) -> Result<Program<'a>> {
        self.parsed(PartKind::DXIL, Program::parse)?.ok_or_else(|| {
            let reason = match self.parts[..] {
                _ if self.is_shader_model_5() => "it is bytecode of Shader Model 5 or earlier",
                [Part { kind: PartKind::RTS0, .. }] => "it has only a root signature",
                _ => "it has no `DXIL` part",
            };
            Error::new(ErrorKind::NoDxil, format!("the container holds no DXIL: {reason}"))
        })
    }

    /// The program with its debug info: the `ILDB` part.
    ///
    /// # Errors
    ///
    /// If the part is malformed.
    pub fn debug_program(&self) -> Result<Option<Program<'a>>> {
        self.parsed(PartKind::ILDB, Program::parse)
    }

    /// The program with names and types but no function bodies: the `STAT` part. Shader Model 5 keeps
    /// counters under that code, which give `None`.
    ///
    /// # Errors
    ///
    /// If the part is malformed.
    pub fn reflection_program(&self) -> Result<Option<Program<'a>>> {
        if self.is_shader_model_5() {
            Ok(None)
        } else {
            self.parsed(PartKind::STAT, Program::parse)
        }
    }

    /// The `PSV0` part, which every shader but a library has.
    ///
    /// # Errors
    ///
    /// If the part is malformed.
    pub fn pipeline_state(&self) -> Result<Option<PipelineState>> {
        // The oldest layout does not state its stage. Without a program, its stage properties are skipped.
        let kind = self.program().map_or(ShaderKind::LIBRARY, |program| program.kind());
        self.parsed(PartKind::PSV0, |data| PipelineState::parse(data, kind))
    }

    /// The `RDAT` part, which only a library has.
    ///
    /// # Errors
    ///
    /// If the part is malformed.
    pub fn runtime_data(&self) -> Result<Option<RuntimeData>> {
        self.parsed(PartKind::RDAT, RuntimeData::parse)
    }

    /// The subobjects in the `RDAT` part, without reading the rest of it.
    ///
    /// # Errors
    ///
    /// If the part is malformed.
    pub fn subobjects(&self) -> Result<Vec<Subobject>> {
        Ok(self.parsed(PartKind::RDAT, RuntimeData::parse_subobjects)?.unwrap_or_default())
    }

    /// The `ISG1` part, or else `ISGN`.
    ///
    /// # Errors
    ///
    /// If the part is malformed.
    pub fn input_signature(&self) -> Result<Option<Signature>> {
        self.signature(&[PartKind::ISG1, PartKind::ISGN])
    }

    /// The `OSG1` part, or else `OSG5` or `OSGN`.
    ///
    /// # Errors
    ///
    /// If the part is malformed.
    pub fn output_signature(&self) -> Result<Option<Signature>> {
        self.signature(&[PartKind::OSG1, PartKind::OSG5, PartKind::OSGN])
    }

    /// The `PSG1` part, or else `PCSG`: patch constants, or a mesh shader's primitive outputs.
    ///
    /// # Errors
    ///
    /// If the part is malformed.
    pub fn patch_or_primitive_signature(&self) -> Result<Option<Signature>> {
        self.signature(&[PartKind::PSG1, PartKind::PCSG])
    }

    fn signature(&self, kinds: &[PartKind]) -> Result<Option<Signature>> {
        let part = kinds.iter().find_map(|&kind| self.part(kind));
        part.map(|part| part.parse(|data| Signature::parse(data, part.kind))).transpose()
    }

    /// The `VERS` part.
    ///
    /// # Errors
    ///
    /// If the part is malformed.
    pub fn compiler_version(&self) -> Result<Option<CompilerVersion>> {
        self.parsed(PartKind::VERS, CompilerVersion::parse)
    }

    /// The `ILDN` part.
    ///
    /// # Errors
    ///
    /// If the part is malformed.
    pub fn debug_name(&self) -> Result<Option<DebugName<'a>>> {
        self.parsed(PartKind::ILDN, DebugName::parse)
    }

    /// The `PRIV` part: bytes of the author's choosing, with no layout and no padding.
    pub fn private_data(&self) -> Option<&'a [u8]> {
        self.part(PartKind::PRIV).map(Part::data)
    }

    /// The `HASH` part.
    ///
    /// # Errors
    ///
    /// If the part is cut short.
    pub fn shader_hash(&self) -> Result<Option<ShaderHash>> {
        self.parsed(PartKind::HASH, ShaderHash::parse)
    }

    /// The `SFI0` part, which is the flags as eight little-endian bytes.
    ///
    /// # Errors
    ///
    /// If the part is cut short.
    pub fn features(&self) -> Result<Option<FeatureFlags>> {
        let bits = self.parsed(PartKind::SFI0, |data| {
            Reader::new(data, "the part").array().map(u64::from_le_bytes)
        })?;
        Ok(bits.map(FeatureFlags::from_bits_retain))
    }
}

pub(crate) fn check_limits(size: usize, parts: usize) -> Result<()> {
    for (found, limit, unit) in
        [(size, limits::MAX_CONTAINER_BYTES, "bytes"), (parts, limits::MAX_PARTS, "parts")]
    {
        if found > limit {
            let message = format!("the container has {found} {unit}, over the limit of {limit}");
            return Err(Error::new(ErrorKind::Limit, message));
        }
    }
    Ok(())
}
