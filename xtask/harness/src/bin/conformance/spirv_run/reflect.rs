//! The descriptors that a SPIR-V module declares, read with no help from `dxil-spv`.

use std::collections::HashMap;

use anyhow::{Context, Result, bail};
use protocol::spirv::instructions;
use spirv::{Decoration, Dim, Op, StorageClass};

use harness::job::{Class, Descriptor, Kind, Register, Shape};

/// More than any case has in a set.
const BINDINGS_PER_SET: u32 = 1000;

/// A descriptor, under the name of its variable, or of its block if the variable has none.
#[derive(Clone)]
pub(super) struct Declared {
    pub(super) name: String,
    /// Each binding has a space of its own.
    pub(super) descriptor: Descriptor,
    pub(super) is_array: bool,
}

#[derive(Default)]
struct Facts<'a> {
    names: HashMap<u32, String>,
    /// The first operand of each decoration of each id.
    decorations: HashMap<(u32, Decoration), u32>,
    /// The operands after the id of each type, and the value of each constant.
    definitions: HashMap<u32, (Op, &'a [u32])>,
}

pub(super) fn descriptors(module: &[u32]) -> Result<Vec<Declared>> {
    let (mut facts, mut declared) = (Facts::default(), Vec::new());
    for (opcode, operands) in instructions(module) {
        match (Op::from_u32(opcode), operands) {
            (Some(Op::Name), [id, text @ ..]) => {
                let bytes = Vec::from_iter(text.iter().flat_map(|word| word.to_le_bytes()));
                facts.names.insert(*id, String::from_utf8(bytes)?.replace('\0', ""));
            }
            (Some(Op::Decorate), [id, decoration, rest @ ..]) => {
                let entry = |it| ((*id, it), rest.first().copied().unwrap_or(0));
                facts.decorations.extend(Decoration::from_u32(*decoration).map(entry));
            }
            (Some(op @ (Op::Constant | Op::SpecConstant)), [_, id, value @ ..]) => {
                facts.definitions.insert(*id, (op, value));
            }
            (Some(Op::Variable), &[ty, id, ..]) => declared.extend(facts.variable(id, ty)?),
            (Some(op), [id, rest @ ..]) if op.is_type() => {
                _ = facts.definitions.insert(*id, (op, rest))
            }
            _ => {}
        }
    }
    Ok(declared)
}

impl Facts<'_> {
    fn variable(&self, id: u32, pointer: u32) -> Result<Option<Declared>> {
        let decoration = |id, it| self.decorations.get(&(id, it)).copied();
        let Some(binding) = decoration(id, Decoration::Binding) else { return Ok(None) };
        let set = decoration(id, Decoration::DescriptorSet).unwrap_or(0);
        let &[storage, whole] = self.definitions[&pointer].1 else { bail!("%{id} is no pointer") };
        let (ty, count) = match self.definitions[&whole] {
            (Op::TypeArray, &[element, length]) => (element, self.definitions[&length].1[0]),
            (Op::TypeRuntimeArray, &[element]) => (element, u32::MAX),
            _ => (whole, 1),
        };
        let is_uniform = storage == StorageClass::Uniform as u32
            && decoration(ty, Decoration::BufferBlock).is_none();
        let (class, kind) = match self.definitions[&ty] {
            (Op::TypeStruct, _) if is_uniform => (Class::Constant, Kind::Buffer),
            (Op::TypeStruct, _) => (Class::ReadWrite, Kind::Buffer),
            (Op::TypeSampler, _) => (Class::Sampler, Kind::Sampler),
            (Op::TypeAccelerationStructureKHR, _) => (Class::ReadOnly, Kind::Scene),
            (Op::TypeSampledImage, &[inner]) => match image(self.definitions[&inner].1)? {
                (class, Kind::Texture(shape)) => (class, Kind::CombinedSampler(shape)),
                texel_buffer => texel_buffer,
            },
            (_, operands) => image(operands)?,
        };
        let name =
            [id, ty].iter().find_map(|it| self.names.get(it).filter(|name| !name.is_empty()));
        let first = Register { class, index: 0, space: set * BINDINGS_PER_SET + binding };
        Ok(Some(Declared {
            name: name.context("a descriptor has no name")?.clone(),
            descriptor: Descriptor { set, binding, first, count, kind },
            is_array: ty != whole,
        }))
    }
}

/// From the operands of an `OpTypeImage`.
fn image(operands: &[u32]) -> Result<(Class, Kind)> {
    let &[_, dim, _, arrayed, _, sampled, ..] = operands else {
        bail!("a descriptor has an unknown type")
    };
    let shape = |single, array| Kind::Texture(if arrayed == 1 { array } else { single });
    let kind = match Dim::from_u32(dim) {
        Some(Dim::Dim1D) => shape(Shape::D1, Shape::D1Array),
        Some(Dim::Dim2D) => shape(Shape::D2, Shape::D2Array),
        Some(Dim::Dim3D) => Kind::Texture(Shape::D3),
        Some(Dim::DimCube) => shape(Shape::Cube, Shape::CubeArray),
        Some(Dim::DimBuffer) => Kind::TypedBuffer,
        Some(Dim::DimSubpassData) => return Ok((Class::ReadOnly, Kind::InputAttachment)),
        other => bail!("an image has the dimension {other:?}"),
    };
    Ok((if sampled == 2 { Class::ReadWrite } else { Class::ReadOnly }, kind))
}
