//! The `dx.op` calls, but for those on resources.

use dxil::ComponentType;
use dxil::ir::{BinaryOp, CastOp, Type, Value};
use dxil::ops::{BarrierMode, BarrierSemantics, Declaration, MemoryTypes, Op, OpCall};
use smallvec::smallvec;

use super::Decoder;
use super::values::Slots;
use crate::code::{Barrier, Math, Scalar, Slot, Step, UNDEF, Varying, WaveOp, ZERO};
use crate::error::{Result, error};

const F32: Scalar = Scalar { bits: 32, is_float: true };

impl Decoder<'_> {
    pub(super) fn op(&mut self, call: OpCall<'_>, ty: Type) -> Result<Slots> {
        let (cx, module, op) = (self.cx, &self.shader.module, call.op());
        let is_declared = *self.declarations.entry((call.callee(), op)).or_insert_with(|| {
            Declaration::for_op(cx, module, call.callee(), op).is_some_and(|it| it.serves(op))
        });
        let Some(info) = call.info().filter(|_| is_declared) else {
            return Err(error!(Invalid, "the function is not declared as the op {op} needs"));
        };
        let overload = call.overload(cx).and_then(|ty| self.scalar(ty).ok()).unwrap_or(Scalar::I32);
        if op.evaluate(overload.bits, &[0; 8][..call.operands().len().min(8)], 0).is_some() {
            return self.math(call, overload.bits, ty);
        } else if let Some(slots) = self.resource_op(call, overload, ty)? {
            return Ok(slots);
        }
        Ok(match op {
            _ if (info.is_wave() || info.is_derivative()) && !op.is_experimental() => {
                self.wave_op(call, overload, ty)?
            }
            Op::BARRIER | Op::BARRIER_BY_MEMORY_TYPE | Op::BARRIER_BY_MEMORY_HANDLE => {
                let barrier = self.barrier(call)?;
                self.push(Step::Barrier(barrier));
                Slots::new()
            }
            Op::THREAD_ID
            | Op::GROUP_ID
            | Op::THREAD_ID_IN_GROUP
            | Op::FLATTENED_THREAD_ID_IN_GROUP
            | Op::IS_HELPER_LANE
            | Op::SAMPLE_INDEX
            | Op::COVERAGE
            | Op::INNER_COVERAGE
            | Op::VIEW_ID
            | Op::START_VERTEX_LOCATION
            | Op::START_INSTANCE_LOCATION => {
                let component = self.named(call, "component")?;
                smallvec![self.compute(|to| Step::SystemValue { op, to, component })]
            }
            Op::LOAD_INPUT
            | Op::ATTRIBUTE_AT_VERTEX
            | Op::EVAL_CENTROID
            | Op::EVAL_SAMPLE_INDEX
            | Op::EVAL_SNAPPED => smallvec![self.input(call, overload)?],
            Op::STORE_OUTPUT => {
                let value = self.named(call, "value")?;
                let output = self.varying(call, overload, value)?;
                self.push(Step::Output(output));
                Slots::new()
            }
            Op::DISCARD => {
                let condition = self.named(call, "condition")?;
                self.push(Step::Discard(condition));
                Slots::new()
            }
            // There is one sample, at the pixel's centre.
            Op::RENDER_TARGET_GET_SAMPLE_COUNT => smallvec![self.literal(1)],
            Op::RENDER_TARGET_GET_SAMPLE_POSITION => smallvec![ZERO; 2],
            _ => return Err(error!(Unsupported, "the op {op} is not run")),
        })
    }

    /// The slot of an op's scalar operand. `undef` stands for one that the op does not use.
    pub(super) fn operand(&mut self, operand: Value) -> Result<Slot> {
        Ok(Some(self.slot(operand)?).filter(|&slot| slot != UNDEF).unwrap_or(ZERO))
    }

    /// The operand that the op table calls `name`, or zero if the op has none.
    pub(super) fn named(&mut self, call: OpCall<'_>, name: &str) -> Result<Slot> {
        call.operand(name).map_or(Ok(ZERO), |operand| self.operand(operand))
    }

    pub(super) fn constant_operand(&self, call: OpCall<'_>, position: usize) -> Result<u32> {
        let number = call.constant(self.cx, position);
        number.ok_or_else(|| error!(Invalid, "operand {} must be a constant", position + 1))
    }

    fn operands(&mut self, call: OpCall<'_>) -> Result<Vec<Slots>> {
        call.operands().iter().map(|&operand| self.value(operand)).collect()
    }

    fn math(&mut self, call: OpCall<'_>, bits: u32, ty: Type) -> Result<Slots> {
        let (op, operands, results) = (call.op(), self.operands(call)?, self.shape(ty)?);
        let is_reduction = matches!(op, Op::FDOT | Op::VECTOR_REDUCE_AND | Op::VECTOR_REDUCE_OR);
        let is_arithmetic = self.code.flushes_denormals
            && !matches!(op, Op::FABS | Op::BITCAST_I32_TO_F32 | Op::BITCAST_F32_TO_I32);
        let is_single = |&it: &Value| self.cx.scalar_type(self.type_of(it)) == self.cx.f32();
        let takes_singles = call.operands().iter().all(is_single);
        let mut slots = Slots::new();
        for (position, &(result, _)) in results.scalars.iter().enumerate() {
            let args = match is_reduction {
                true => operands.concat(),
                false => operands.iter().map(|it| component(it, position)).collect(),
            };
            let flushes = [takes_singles, result == F32].map(|it| it && is_arithmetic);
            let member = position as u32;
            let math = |to| Step::Math(Box::new(Math { op, bits, member, flushes, to, args }));
            slots.push(self.compute(math));
        }
        Ok(slots)
    }

    fn wave_op(&mut self, call: OpCall<'_>, scalar: Scalar, ty: Type) -> Result<Slots> {
        let (op, operands) = (call.op(), self.operands(call)?);
        let gives_mask = self.cx.struct_name(ty).is_some();
        let mut results = Slots::new();
        for position in 0..operands.first().map_or(1, |value| value.len()) {
            let args = std::array::from_fn(|at| {
                operands.get(at).map_or(ZERO, |it| component(it, position))
            });
            let to = self.wave_step(op, scalar, args, if gives_mask { 4 } else { 1 });
            if !gives_mask {
                results.push(to);
            } else if position == 0 {
                results.extend(to..to + 4);
            } else {
                // Lanes match if every component does.
                for (word, next) in results.iter_mut().zip(to..) {
                    *word = self.binary(BinaryOp::And, 32, [*word, next]);
                }
            }
        }
        Ok(results)
    }

    fn wave_step(&mut self, op: Op, scalar: Scalar, args: [Slot; 7], results: u32) -> Slot {
        self.code.uses_quads |= matches!(op, Op::QUAD_OP | Op::QUAD_READ_LANE_AT | Op::QUAD_VOTE)
            || op.info().is_some_and(|info| info.is_derivative());
        let to = self.fresh(results);
        self.push(Step::Wave(Box::new(WaveOp { op, scalar, args, to })));
        to
    }

    fn barrier(&self, call: OpCall<'_>) -> Result<Barrier> {
        if call.op() == Op::BARRIER {
            let mode = BarrierMode::from_bits_retain(self.constant_operand(call, 0)?);
            let uav = BarrierMode::UAV_FENCE_GLOBAL | BarrierMode::UAV_FENCE_THREAD_GROUP;
            return Ok(Barrier {
                waits: mode.contains(BarrierMode::SYNC_THREAD_GROUP),
                fences: [mode.contains(BarrierMode::GROUP_SHARED_FENCE), mode.intersects(uav)],
            });
        }
        let memory = match call.op() {
            Op::BARRIER_BY_MEMORY_HANDLE => MemoryTypes::UAV,
            _ => MemoryTypes::from_bits_retain(self.constant_operand(call, 0)?),
        };
        let semantics = BarrierSemantics::from_bits_retain(self.constant_operand(call, 1)?);
        Ok(Barrier {
            waits: semantics.contains(BarrierSemantics::GROUP_SYNC),
            fences: [MemoryTypes::GROUP_SHARED, MemoryTypes::UAV].map(|it| memory.contains(it)),
        })
    }

    /// The ops on a signature all start with an element, a row and a column.
    fn varying(&mut self, call: OpCall<'_>, scalar: Scalar, value: Slot) -> Result<Box<Varying>> {
        let signatures = &self.entry.signatures;
        let signature =
            if call.op() == Op::STORE_OUTPUT { signatures.output() } else { signatures.input() };
        let element = self.constant_operand(call, 0)? as usize;
        let Some(declared) = signature.elements().get(element) else {
            return Err(error!(Invalid, "the signature has no element {element}"));
        };
        Ok(Box::new(Varying {
            element,
            row: self.operand(call.operands()[1])?,
            column: self.operand(call.operands()[2])?,
            vertex: call.operand("VertexID").map(|vertex| self.operand(vertex)).transpose()?,
            scalar,
            is_signed: declared.component == ComponentType::I16,
            value,
        }))
    }

    fn input(&mut self, call: OpCall<'_>, scalar: Scalar) -> Result<Slot> {
        let mut input = self.varying(call, scalar, ZERO)?;
        let centre = self.compute(|to| {
            input.value = to;
            Step::Input(input)
        });
        if call.op() != Op::EVAL_SNAPPED {
            return Ok(centre);
        }
        // The plane through the quad's values, at an offset in sixteenths of a pixel.
        let (mut value, bits) = (centre, scalar.bits);
        let sixteenth = self.literal(dxil::ir::eval::from_float(1.0 / 16.0, bits));
        for (derivative, offset) in [(Op::DERIV_FINE_X, "offsetX"), (Op::DERIV_FINE_Y, "offsetY")] {
            let args = std::array::from_fn(|at| if at == 0 { centre } else { ZERO });
            let slope = self.wave_step(derivative, scalar, args, 1);
            let offset = self.named(call, offset)?;
            let offset = self.cast(CastOp::SiToFp, [4, bits], offset);
            let distance = self.binary(BinaryOp::FMul, bits, [offset, sixteenth]);
            let change = self.binary(BinaryOp::FMul, bits, [slope, distance]);
            value = self.binary(BinaryOp::FAdd, bits, [value, change]);
        }
        Ok(value)
    }
}

/// One component of a vector, or a scalar that goes with each.
fn component(slots: &[Slot], position: usize) -> Slot {
    slots.get(position).or(slots.first()).copied().unwrap_or(ZERO)
}
