//! Hands each instruction to the code for its kind.

use dxil::ir::{self, Value};
use dxil::ops::BuilderExt;
use spirv::{Decoration, Op};

use super::operands::Operand;
use super::{Lowering, atomics, sampling, subgroups};
use crate::error::{Result, malformed};
use crate::globals::{Definition, InstructionSet};
use crate::module::Instruction;

impl Lowering<'_, '_> {
    pub(super) fn instruction(&mut self, inst: Instruction<'_>) -> Result<()> {
        match inst.op {
            Op::Line => self.note_line(inst)?,
            Op::Nop
            | Op::NoLine
            | Op::LoopMerge
            | Op::AssumeTrueKHR
            | Op::LifetimeStart
            | Op::LifetimeStop => {}
            // Every UAV of such a shader is rasterizer ordered.
            Op::BeginInvocationInterlockEXT | Op::EndInvocationInterlockEXT => {}
            Op::Label | Op::FunctionEnd => return Err(malformed!("a block has no terminator")),
            Op::SelectionMerge => {
                let mut branch = self.globals.module.instruction(inst.end())?;
                while matches!(branch.op, Op::Line | Op::NoLine) {
                    branch = self.globals.module.instruction(branch.end())?;
                    self.spend(1)?;
                }
                self.branch(branch, Some(inst))?;
            }
            Op::Branch | Op::BranchConditional | Op::Switch => self.branch(inst, None)?,
            Op::Unreachable => self.run.next = None,
            Op::FunctionCall => self.call(inst)?,
            Op::Return => self.ret(None)?,
            Op::ReturnValue => self.ret(Some(inst.word(0)?))?,
            Op::Kill
            | Op::TerminateInvocation
            | Op::EmitMeshTasksEXT
            | Op::IgnoreIntersectionKHR
            | Op::IgnoreIntersectionNV
            | Op::TerminateRayKHR
            | Op::TerminateRayNV => self.end_invocation(inst)?,
            Op::DemoteToHelperInvocation => self.b.dx().discard(true),

            Op::Store => self.store_instruction(inst)?,
            Op::CopyMemory => self.copy_memory(inst)?,
            Op::ImageWrite => self.write_texel(inst)?,
            Op::AtomicStore => self.atomic_store(inst)?,
            Op::ControlBarrier | Op::MemoryBarrier => self.barrier(inst)?,
            Op::EmitVertex | Op::EmitStreamVertex | Op::EndPrimitive | Op::EndStreamPrimitive => {
                self.emit_vertex(inst)?
            }
            Op::SetMeshOutputsEXT => self.set_mesh_counts(inst)?,
            Op::TraceRayKHR | Op::TraceNV => self.trace_ray(inst)?,
            Op::ExecuteCallableKHR | Op::ExecuteCallableNV => self.call_shader(inst)?,
            Op::RayQueryInitializeKHR
            | Op::RayQueryTerminateKHR
            | Op::RayQueryGenerateIntersectionKHR
            | Op::RayQueryConfirmIntersectionKHR => {
                self.drive_ray_query(inst)?;
            }
            Op::ExtInst | Op::ExtInstWithForwardRefsKHR => match self.globals.get(inst.word(2)?) {
                Some(Definition::Instructions(InstructionSet::NonSemantic)) => {}
                Some(Definition::Instructions(InstructionSet::DebugInfo)) => {
                    self.note_line(inst)?
                }
                Some(Definition::Instructions(InstructionSet::Glsl)) => self.define_result(inst)?,
                _ => return Err(self.globals.misuse(inst.word(2)?, "an instruction set")),
            },
            _ if inst.operands.len() < 2 => return Err(inst.unsupported()),
            _ => self.define_result(inst)?,
        }
        Ok(())
    }

    fn define_result(&mut self, inst: Instruction<'_>) -> Result<()> {
        let [ty, id] = inst.words()?;
        let is_precise = self.has_precise_results
            && self.globals.module.decorations.has(id, Decoration::NoContraction);
        let was_precise = self.b.set_precise(is_precise || self.input.properties.is_precise);
        let result = self.result(inst);
        self.b.set_precise(was_precise);
        match result? {
            Operand::Value(value) => self.define_value(ty, id, value)?,
            other => self.define(id, other),
        }
        Ok(())
    }

    /// The result of an instruction that may give a pointer or a resource.
    fn result(&mut self, inst: Instruction<'_>) -> Result<Operand> {
        Ok(match inst.op {
            Op::Variable => self.open_variable(self.globals.read_variable(inst)?)?.into(),
            Op::Load => self.load_instruction(inst)?,
            Op::AccessChain
            | Op::InBoundsAccessChain
            | Op::PtrAccessChain
            | Op::InBoundsPtrAccessChain => self.access_chain(inst)?.into(),
            Op::CopyObject | Op::CopyLogical | Op::ExpectKHR => self.operand(inst.word(2)?)?,
            Op::Phi => self.read_phi(inst.word(1)?)?,
            Op::Select => self.select(inst)?,
            Op::CompositeExtract => self.extract(inst)?,
            Op::SampledImage => Operand::Sampled(Box::new([
                self.pointer(inst.word(2)?)?,
                self.pointer(inst.word(3)?)?,
            ])),
            Op::Image => {
                let [image, _] = self.sampled_image(inst.word(2)?)?;
                image.into()
            }
            Op::ImageTexelPointer => {
                Operand::Texel(Box::new(self.pointer(inst.word(2)?)?), self.word(inst.word(3)?)?)
            }
            _ => {
                // An instruction that is not known here may have no result at all.
                if self
                    .globals
                    .get(inst.word(0)?)
                    .is_none_or(|it| !matches!(it, Definition::Type(_) | Definition::Refused(_)))
                {
                    return Err(malformed!(
                        "`Op{:?}` is not translated, or its result type is no type",
                        inst.op
                    ));
                }
                Operand::Value(self.computed_value(inst, self.globals.value_type(inst.word(0)?)?)?)
            }
        })
    }

    fn computed_value(&mut self, inst: Instruction<'_>, ty: ir::Type) -> Result<Value> {
        match inst.op {
            Op::Undef => Ok(self.cx.zero(ty).into()),
            Op::ExtInst => self.glsl(inst, ty),
            Op::ArrayLength => self
                .array_length(inst)
                .map(|len| self.convert(len, dxil::lower::Sign::Unsigned, ty)),
            Op::IsHelperInvocationEXT => self.is_helper(),
            Op::ReportIntersectionKHR => self.report_hit(inst),
            Op::CompositeConstruct
            | Op::CompositeConstructReplicateEXT
            | Op::CompositeInsert
            | Op::VectorShuffle
            | Op::VectorExtractDynamic
            | Op::VectorInsertDynamic => self.composite(inst, ty),
            Op::ImageFetch | Op::ImageRead | Op::ImageSparseFetch | Op::ImageSparseRead => {
                self.read_texel(inst, ty)
            }
            Op::ImageQuerySize
            | Op::ImageQuerySizeLod
            | Op::ImageQueryLevels
            | Op::ImageQuerySamples => self.query_image(inst, ty),
            Op::ImageQueryLod => self.query_level_of_detail(inst, ty),
            Op::ImageSparseTexelsResident => self.is_resident(inst),
            op if let Some(form) = sampling::form(op) => self.sample(inst, form, ty),
            op if atomics::is_atomic(op) => self.atomic(inst),
            op if subgroups::is_subgroup_op(op) => self.subgroup(inst, ty),
            _ => match self.arithmetic(inst, ty)? {
                Some(value) => Ok(value),
                None => self.ask_ray_query(inst, ty),
            },
        }
    }
}
