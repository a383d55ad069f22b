//! Steps through a SPIR-V module.

pub const MAGIC: u32 = 0x0723_0203;
const HEADER_WORDS: usize = 5;

/// The opcode and the operands of each instruction.
pub fn instructions(module: &[u32]) -> impl Iterator<Item = (u32, &[u32])> {
    let mut rest = module.get(HEADER_WORDS..).unwrap_or_default();
    std::iter::from_fn(move || {
        let instruction;
        (instruction, rest) = rest.split_at_checked((rest.first()? >> 16).max(1) as usize)?;
        Some((instruction[0] & 0xffff, &instruction[1..]))
    })
}
