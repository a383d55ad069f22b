//! The target `spirv`: mutates a module's instructions, and compiles each entry point.

use dxil_spv::{ErrorKind, Module, Options};
use fastrand::Rng;

const HEADER_WORDS: usize = 5;
/// The position of the bound on ids in the header.
const BOUND: usize = 3;
const MAX_ENTRY_POINTS: usize = 3;

pub(crate) fn seeds(_: &str, bytes: &[u8]) -> Vec<Vec<u8>> {
    dxil_spv::is_spirv(bytes).then(|| bytes.to_vec()).into_iter().collect()
}

/// Changes an operand or an opcode, or drops, copies or moves an instruction.
pub(crate) fn mutate(bytes: &[u8], rng: &mut Rng) -> Option<Vec<u8>> {
    let words: Vec<_> = bytes.as_chunks().0.iter().map(|&word| u32::from_le_bytes(word)).collect();
    let (header, mut rest) = words.split_at_checked(HEADER_WORDS)?;
    let mut insts = Vec::new();
    while let Some(&first) = rest.first() {
        insts.push(rest.split_off(..(first as usize >> 16).max(1))?.to_vec());
    }
    let (this, other) = (rng.choice(0..insts.len())?, rng.choice(0..insts.len())?);
    let position = rng.usize(..insts[this].len()).max(1);
    match rng.u8(..10) {
        0 => _ = insts.remove(this),
        1 => insts.insert(this, insts[other].clone()),
        2 => insts.swap(this, other),
        3 => insts[this][0] = insts[other][0],
        4 => insts[this][0] = insts[this][0].wrapping_add_signed(rng.i32(-4..=4)),
        5 => insts[this].truncate(position),
        6 => {
            *insts[this].get_mut(position)? =
                rng.choice([0, 1, 2, 8, 16, 33, 64, 1 << 16, i32::MAX as u32, u32::MAX])?
        }
        7 => *insts[this].get_mut(position)? = rng.u32(..=header[BOUND]),
        _ => *insts[this].get_mut(position)? = *insts[other].get(position)?,
    }
    for inst in &mut insts {
        inst[0] = inst[0] & 0xffff | (inst.len() as u32) << 16;
    }
    Some(header.iter().chain(insts.iter().flatten()).flat_map(|word| word.to_le_bytes()).collect())
}

pub(crate) fn run(bytes: &[u8]) {
    let Ok(module) = Module::parse(bytes) else { return };
    // The input's length picks the options, so that a finding needs nothing but its file.
    let has = |bit: u32| ((bytes.len() / 4) >> bit) & 1 != 0;
    for entry in module.entry_points().iter().take(MAX_ENTRY_POINTS) {
        let options = Options::new()
            .with_entry_point(entry.name())
            .with_stage(entry.stage())
            .with_debug_info(has(0))
            .with_unused_bindings_kept(has(1))
            .with_flipped_y(has(2));
        match dxil_spv::compile(&module, &options) {
            Ok(compiled) => assert!(dxil::validate::validate(&compiled.container).is_valid()),
            Err(error) => assert!(error.kind() != ErrorKind::Malformed || error.offset().is_some()),
        }
    }
}
