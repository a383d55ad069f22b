//! The header that precedes the bitcode in the `DXIL`, `ILDB` and `STAT` parts.

use dxil_core::{DxilVersion, ShaderKind, ShaderModel};

use crate::bytes::{Put, Reader, fit, fit_bits};
use crate::error::Result;

pub(crate) const MAGIC: [u8; 4] = *b"DXIL";
const HEADER_SIZE: usize = 24;
/// From the magic to the end of the header. The bitcode's offset counts from the magic.
const BITCODE_HEADER_SIZE: u32 = 16;

/// A `DXIL`, `ILDB` or `STAT` part: LLVM bitcode, and the stage and versions that it is for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Program<'a> {
    kind: ShaderKind,
    shader_model: ShaderModel,
    dxil_version: DxilVersion,
    bitcode: &'a [u8],
}

impl<'a> Program<'a> {
    /// A program with the DXIL version that goes with its shader model.
    pub fn new(kind: ShaderKind, shader_model: ShaderModel, bitcode: &'a [u8]) -> Self {
        Self { kind, shader_model, dxil_version: shader_model.dxil_version(), bitcode }
    }

    /// Reads the part. The bitcode is not looked at.
    ///
    /// # Errors
    ///
    /// If the header is malformed, or announces more than the part holds.
    pub fn parse(data: &'a [u8]) -> Result<Self> {
        let mut part = Reader::new(data, "the part");
        let mut header = part;
        let target = header.u32()?;
        part.take(header.size()?.saturating_mul(4), "the program")?;
        let from_magic = header;
        if header.array()? != MAGIC {
            return Err(from_magic.malformed("the program header lacks the magic `DXIL`"));
        }
        let version = header.u32()?;
        let bitcode = from_magic.ahead(header.size()?)?.take(header.size()?, "the bitcode")?.rest();
        Ok(Self {
            kind: ShaderKind::from_raw(target >> 16),
            shader_model: ShaderModel::new(target >> 4 & 0xf, target & 0xf),
            dxil_version: DxilVersion::new(version >> 8, version & 0xff),
            bitcode,
        })
    }

    /// Writes the part, padded to four bytes.
    ///
    /// # Errors
    ///
    /// If a version number or the bitcode's size does not fit its field.
    pub fn to_bytes(&self) -> Result<Vec<u8>> {
        let size = (HEADER_SIZE + self.bitcode.len()).next_multiple_of(4);
        let version = fit_bits(self.dxil_version.major(), 24, "the major DXIL version")? << 8
            | fit_bits(self.dxil_version.minor(), 8, "the minor DXIL version")?;
        let target = fit_bits(self.kind.raw(), 16, "the shader kind")? << 16
            | fit_bits(self.shader_model.major(), 4, "the major shader model")? << 4
            | fit_bits(self.shader_model.minor(), 4, "the minor shader model")?;
        let mut out = Vec::with_capacity(size);
        out.put_words(&[target, fit(size / 4, "the program's size")?]);
        out.extend(MAGIC);
        out.put_words(&[
            version,
            BITCODE_HEADER_SIZE,
            fit(self.bitcode.len(), "the bitcode's size")?,
        ]);
        out.extend_from_slice(self.bitcode);
        out.align();
        Ok(out)
    }

    /// The same header over other bitcode.
    pub fn with_bitcode(self, bitcode: &[u8]) -> Program<'_> {
        let Self { kind, shader_model, dxil_version, .. } = self;
        Program { kind, shader_model, dxil_version, bitcode }
    }

    /// The stage, or [`ShaderKind::LIBRARY`].
    pub fn kind(&self) -> ShaderKind {
        self.kind
    }

    /// The shader model.
    pub fn shader_model(&self) -> ShaderModel {
        self.shader_model
    }

    /// The DXIL version.
    pub fn dxil_version(&self) -> DxilVersion {
        self.dxil_version
    }

    /// The LLVM 3.7 bitcode.
    pub fn bitcode(&self) -> &'a [u8] {
        self.bitcode
    }
}
