//! The multi-stream file (MSF 7.00) that a PDB is: numbered streams, each scattered over blocks.
//!
//! `DxilPDB.cpp` in DXC counts too few blocks and leaves the free block maps empty. Readers for C++ PDBs refuse
//! that, so this one looks at neither.

use crate::bytes::{Put, Reader, fit};
use crate::error::{Error, ErrorKind, Result};

pub(super) const MAGIC: [u8; 32] = *b"Microsoft C/C++ MSF 7.00\r\n\x1aDS\0\0\0";

/// The size that DXC writes, which is also the least.
const BLOCK_SIZE: usize = 512;
const FREE_BLOCK_MAP: u32 = 1;
/// The first block after the header and the two free block maps.
const BLOCK_MAP: usize = 3;
/// The size of a stream that has been deleted.
const NO_STREAM: u32 = u32::MAX;

/// A file whose header and directory have been read.
pub(super) struct Msf<'a> {
    file: Reader<'a>,
    block_size: usize,
    /// The number of streams, their sizes, and then the blocks of each.
    directory: Vec<u8>,
}

impl<'a> Msf<'a> {
    pub(super) fn parse(bytes: &'a [u8]) -> Result<Self> {
        let file = Reader::new(bytes, "the PDB");
        if !bytes.starts_with(&MAGIC) {
            let message = "not a PDB: it does not start with `Microsoft C/C++ MSF 7.00`";
            return Err(file.error(ErrorKind::NotAContainer, message));
        }
        let mut header = file.ahead(MAGIC.len())?;
        let (size_field, block_size) = (header, header.size()?);
        if block_size < BLOCK_SIZE || !block_size.is_power_of_two() {
            let message = format!("{block_size} bytes are not the size of a PDB's blocks");
            return Err(size_field.malformed(message));
        }
        let (_free_block_map, _block_count) = (header.u32()?, header.u32()?);
        let (directory_size, _reserved, block_map) = (header.size()?, header.u32()?, header.u32()?);

        let mut msf = Self { file, block_size, directory: Vec::new() };
        let name = "the directory";
        let blocks =
            msf.block(block_map, name)?.words(directory_size.div_ceil(block_size), name)?;
        msf.directory = msf.gather(&blocks, directory_size, name)?;
        Ok(msf)
    }

    /// A copy of a stream. One that the file lacks is empty.
    pub(super) fn stream(&self, index: usize, name: &'static str) -> Result<Vec<u8>> {
        // The directory is a copy, so an offset in it is none in the file.
        let (blocks, size) = self.blocks_of(index).map_err(Error::without_offset)?;
        self.gather(&blocks, size, name)
    }

    fn blocks_of(&self, index: usize) -> Result<(Vec<u32>, usize)> {
        let mut directory = Reader::new(&self.directory, "the PDB's directory");
        let count = directory.size()?;
        let sizes = directory.words(count, "the list of streams")?;
        for (position, size) in sizes.into_iter().enumerate() {
            let size = if size == NO_STREAM { 0 } else { size as usize };
            let blocks = directory.words(size.div_ceil(self.block_size), "a list of blocks")?;
            if position == index {
                return Ok((blocks, size));
            }
        }
        Ok((Vec::new(), 0))
    }

    /// The file from the start of a block on.
    fn block(&self, block: u32, name: &str) -> Result<Reader<'a>> {
        self.file.ahead((block as usize).saturating_mul(self.block_size)).map_err(|_| {
            let message = format!("the PDB is cut short: {name} is in block {block}, past its end");
            Error::new(ErrorKind::Truncated, message)
        })
    }

    fn gather(&self, blocks: &[u32], size: usize, name: &'static str) -> Result<Vec<u8>> {
        // A list may repeat a block, so the blocks alone do not bound the size.
        let file_size = self.file.rest().len();
        if size > file_size {
            let message =
                format!("the PDB is cut short: it has {file_size} bytes, but {name} has {size}");
            return Err(Error::new(ErrorKind::Truncated, message));
        }
        let mut bytes = Vec::with_capacity(size);
        for &block in blocks {
            let len = self.block_size.min(size - bytes.len());
            bytes.extend_from_slice(self.block(block, name)?.take(len, name)?.rest());
        }
        Ok(bytes)
    }
}

/// Lays the streams out as DXC does: the block map, the directory, and then each stream in one piece.
pub(super) fn write(streams: &[&[u8]]) -> Result<Vec<u8>> {
    let blocks_for = |size: usize| size.div_ceil(BLOCK_SIZE);
    let stream_blocks: usize = streams.iter().map(|stream| blocks_for(stream.len())).sum();
    let directory_size = 4 * (1 + streams.len() + stream_blocks);
    let first_directory_block = BLOCK_MAP + blocks_for(4 * blocks_for(directory_size));
    let first_stream_block = first_directory_block + blocks_for(directory_size);
    let block_count = first_stream_block + stream_blocks;
    fit::<u32, _>(block_count as u64 * BLOCK_SIZE as u64, "the size of the PDB")?;

    let mut out = Vec::with_capacity(block_count * BLOCK_SIZE);
    let end_block = |out: &mut Vec<u8>| out.resize(out.len().next_multiple_of(BLOCK_SIZE), 0);
    out.extend(MAGIC);
    out.put_words(&[BLOCK_SIZE as u32, FREE_BLOCK_MAP, block_count as u32]);
    out.put_words(&[directory_size as u32, 0, BLOCK_MAP as u32]);
    out.resize(BLOCK_MAP * BLOCK_SIZE, 0);

    for block in first_directory_block..first_stream_block {
        out.put_size(block)?;
    }
    end_block(&mut out);

    out.put_size(streams.len())?;
    for stream in streams {
        out.put_size(stream.len())?;
    }
    for block in first_stream_block..block_count {
        out.put_size(block)?;
    }
    end_block(&mut out);

    for stream in streams {
        out.extend_from_slice(stream);
        end_block(&mut out);
    }
    Ok(out)
}
