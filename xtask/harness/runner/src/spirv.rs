//! The little that the runner reads of SPIR-V.

use anyhow::{Context, Result};
use ash::vk::ShaderStageFlags as Stage;
use protocol::spirv::instructions;

const OP_ENTRY_POINT: u32 = 15;
const OP_DECORATE: u32 = 71;
const LOCATION: u32 = 30;
const PER_PRIMITIVE: u32 = 5271;

/// The stage of each execution model.
const STAGES: [(u32, Stage); 8] = [
    (0, Stage::VERTEX),
    (1, Stage::TESSELLATION_CONTROL),
    (2, Stage::TESSELLATION_EVALUATION),
    (3, Stage::GEOMETRY),
    (4, Stage::FRAGMENT),
    (5, Stage::COMPUTE),
    (5364, Stage::TASK_EXT),
    (5365, Stage::MESH_EXT),
];

/// The operands of each instruction with this opcode.
fn operands(module: &[u32], opcode: u32) -> impl Iterator<Item = &[u32]> {
    instructions(module).filter(move |it| it.0 == opcode).map(|it| it.1)
}

pub fn stage(module: &[u32]) -> Result<Stage> {
    let model = operands(module, OP_ENTRY_POINT).next().and_then(|it| it.first());
    let found = STAGES.iter().find(|(known, _)| Some(known) == model);
    Ok(found.context("the runner does not know the shader's stage")?.1)
}

pub fn per_primitive_locations(module: &[u32]) -> Vec<u32> {
    let is_per_primitive = |id| operands(module, OP_DECORATE).any(|it| it == [id, PER_PRIMITIVE]);
    let location = |decoration: &[u32]| match *decoration {
        [id, LOCATION, location] if is_per_primitive(id) => Some(location),
        _ => None,
    };
    operands(module, OP_DECORATE).filter_map(location).collect()
}
