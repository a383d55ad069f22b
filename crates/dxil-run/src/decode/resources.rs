//! The ops on handles, buffers and textures.

use dxil::ir::{AtomicOp, Type};
use dxil::ops::{AtomicOpKind, Op, OpCall};
use dxil::resources::{Binding, ResourceInfo};
use smallvec::smallvec;

use super::Decoder;
use super::values::Slots;
use crate::Register;
use crate::code::{
    Access, Handle, Level, Query, Sample, Sampled, Scalar, Slot, Step, Update, ZERO,
};
use crate::error::{Result, error};

/// The status that follows a load's values: every tile is mapped.
const MAPPED: u64 = 1;

impl Decoder<'_> {
    /// `None` for an op that is not on a resource.
    pub(super) fn resource_op(
        &mut self,
        call: OpCall<'_>,
        scalar: Scalar,
        ty: Type,
    ) -> Result<Option<Slots>> {
        Ok(Some(match call.op() {
            Op::CREATE_HANDLE
            | Op::CREATE_HANDLE_FROM_BINDING
            | Op::CREATE_HANDLE_FROM_HEAP
            | Op::CREATE_HANDLE_FOR_LIB => smallvec![self.handle(call)?],
            Op::ANNOTATE_HANDLE => {
                let properties = call.operands()[1].as_constant();
                let info = properties.and_then(|it| ResourceInfo::from_constant(self.cx, it));
                let info = info.ok_or_else(|| error!(Invalid, "the properties are malformed"))?;
                let (resource, handle) = (self.add_resource(info), self.positional(call, 0)?);
                smallvec![self.compute(|to| Step::Annotate { resource, to, handle })]
            }
            Op::CBUFFER_LOAD
            | Op::CBUFFER_LOAD_LEGACY
            | Op::BUFFER_LOAD
            | Op::RAW_BUFFER_LOAD
            | Op::RAW_BUFFER_VECTOR_LOAD
            | Op::TEXTURE_LOAD => self.read(call, scalar, ty)?,
            Op::BUFFER_STORE
            | Op::RAW_BUFFER_STORE
            | Op::RAW_BUFFER_VECTOR_STORE
            | Op::TEXTURE_STORE
            | Op::TEXTURE_STORE_SAMPLE => {
                self.write(call, scalar)?;
                Slots::new()
            }
            Op::ATOMIC_BIN_OP | Op::ATOMIC_COMPARE_EXCHANGE => {
                smallvec![self.atomic(call, scalar)?]
            }
            Op::BUFFER_UPDATE_COUNTER => self.query(call, Step::Counter, 1)?,
            Op::CHECK_ACCESS_FULLY_MAPPED => smallvec![self.literal(1)],
            Op::GET_DIMENSIONS => self.query(call, Step::Dimensions, 4)?,
            Op::TEXTURE_2DMS_GET_SAMPLE_POSITION => self.query(call, Step::SamplePosition, 2)?,
            _ if call.operand("sampler").is_some()
                && call.info().is_some_and(|info| !info.is_feedback()) =>
            {
                self.sample(call, scalar)?
            }
            _ => return Ok(None),
        }))
    }

    fn query(&mut self, call: OpCall<'_>, step: fn(Query) -> Step, results: u32) -> Result<Slots> {
        let (handle, operand) = (self.positional(call, 0)?, self.positional(call, 1)?);
        let to = self.fresh(results);
        self.push(step(Query { to, handle, operand }));
        Ok((to..to + results).collect())
    }

    fn positional(&mut self, call: OpCall<'_>, position: usize) -> Result<Slot> {
        self.operand(call.operands()[position])
    }

    /// The operands `{name}0`, `{name}1` and so on.
    fn numbered<const N: usize>(&mut self, call: OpCall<'_>, name: &str) -> Result<[Slot; N]> {
        let params = call.info().map_or(&[][..], |info| info.params());
        let operands = params.iter().zip(call.operands());
        let operands = operands.filter(|(param, _)| param.name().starts_with(name));
        let mut slots = [ZERO; N];
        for (slot, (_, &operand)) in slots.iter_mut().zip(operands) {
            *slot = self.operand(operand)?;
        }
        Ok(slots)
    }

    fn optional(&mut self, call: OpCall<'_>, name: &str) -> Result<Option<Slot>> {
        let operand = call.operand(name).filter(|&operand| !self.cx.is_undef(operand));
        operand.map(|operand| self.slot(operand)).transpose()
    }

    fn add_resource(&mut self, info: ResourceInfo) -> u32 {
        if self.code.resources.last() != Some(&info) {
            self.code.resources.push(info);
        }
        self.code.resources.len() as u32
    }

    fn handle(&mut self, call: OpCall<'_>) -> Result<Slot> {
        let (cx, shader, op) = (self.cx, self.shader, call.op());
        let origin = shader.resources.trace(cx, &shader.module, self.body, self.inst.into());
        let (first, last) = if op == Op::CREATE_HANDLE_FROM_HEAP {
            let is_sampler = self.constant_operand(call, 1)? != 0;
            (if is_sampler { Register::sampler_heap(0) } else { Register::heap(0) }, u32::MAX)
        } else {
            let range = match op {
                Op::CREATE_HANDLE_FROM_BINDING => {
                    call.operands()[0].as_constant().and_then(|it| Binding::from_constant(cx, it))
                }
                _ => origin.resource().map(|resource| (resource.class(), resource.binding())),
            };
            let (class, binding) =
                range.ok_or_else(|| error!(Invalid, "the handle leads to no resource"))?;
            let first = Register::new(class, binding.register().unwrap_or(0));
            let last = binding.last_register().unwrap_or(u32::MAX);
            (first.in_space(binding.space().unwrap_or(0)), last)
        };
        let base = if op == Op::CREATE_HANDLE_FOR_LIB { first.index } else { 0 };
        let resource = origin.info().map_or(0, |info| self.add_resource(info));
        let index = origin.index().map_or(Ok(ZERO), |index| self.slot(index))?;
        let is_non_uniform = origin.is_non_uniform();
        let handle = |to| Handle { first, last, base, is_non_uniform, resource, index, to };
        Ok(self.compute(|to| Step::Handle(Box::new(handle(to)))))
    }

    /// The place that a load, a store or an atomic op names.
    fn access(&mut self, call: OpCall<'_>, scalar: Scalar) -> Result<Box<Access>> {
        let mut access = Access { handle: self.positional(call, 0)?, scalar, ..Access::default() };
        match call.op() {
            Op::CBUFFER_LOAD => access.coordinates[1] = self.positional(call, 1)?,
            Op::CBUFFER_LOAD_LEGACY => access.coordinates[0] = self.positional(call, 1)?,
            Op::ATOMIC_BIN_OP | Op::ATOMIC_COMPARE_EXCHANGE => {
                access.coordinates = self.numbered(call, "offset")?;
            }
            Op::TEXTURE_LOAD => {
                access.level_or_sample = self.positional(call, 1)?;
                access.coordinates = self.numbered(call, "coord")?;
                access.offsets = self.numbered(call, "offset")?;
            }
            Op::TEXTURE_STORE | Op::TEXTURE_STORE_SAMPLE => {
                access.level_or_sample = self.named(call, "sampleIdx")?;
                access.coordinates = self.numbered(call, "coord")?;
            }
            _ => access.coordinates = [self.positional(call, 1)?, self.positional(call, 2)?, ZERO],
        }
        Ok(Box::new(access))
    }

    /// Adds a step for each four of `values`.
    fn in_fours(
        &mut self,
        call: OpCall<'_>,
        scalar: Scalar,
        values: &[Option<Slot>],
        step: fn(Box<Access>) -> Step,
    ) -> Result<()> {
        for (first, values) in (0..).step_by(4).zip(values.chunks(4)) {
            let mut access = self.access(call, scalar)?;
            access.first = first;
            access.values[..values.len()].copy_from_slice(values);
            self.push(step(access));
        }
        Ok(())
    }

    fn mask(&self, call: OpCall<'_>) -> Result<u64> {
        let Some(mask) = call.operand("mask") else { return Ok(u64::MAX) };
        self.cx.as_uint(mask).ok_or_else(|| error!(Invalid, "the mask must be a constant"))
    }

    fn read(&mut self, call: OpCall<'_>, scalar: Scalar, ty: Type) -> Result<Slots> {
        let has_status = !matches!(call.op(), Op::CBUFFER_LOAD | Op::CBUFFER_LOAD_LEGACY);
        let count = self.shape(ty)?.scalars.len().saturating_sub(has_status.into());
        let reads_all = matches!(call.op(), Op::CBUFFER_LOAD | Op::RAW_BUFFER_VECTOR_LOAD);
        let used = self.mask(call)? & self.members_used.get(&self.inst).map_or(0, |&it| it.into());
        let value =
            |index: usize| (reads_all || used >> index.min(63) & 1 != 0).then(|| self.fresh(1));
        let values = Vec::from_iter((0..count).map(value));
        self.in_fours(call, scalar, &values, Step::Read)?;
        let mut slots = Slots::from_iter(values.iter().map(|value| value.unwrap_or(ZERO)));
        slots.extend(has_status.then(|| self.literal(MAPPED)));
        Ok(slots)
    }

    fn write(&mut self, call: OpCall<'_>, scalar: Scalar) -> Result<()> {
        let values: Vec<_> = if call.op() == Op::RAW_BUFFER_VECTOR_STORE {
            self.value(call.operands()[3])?.into_iter().map(Some).collect()
        } else {
            let mask = self.mask(call)?;
            let values = self.numbered::<4>(call, "value")?.into_iter().enumerate();
            values.map(|(index, value)| (mask >> index & 1 != 0).then_some(value)).collect()
        };
        self.in_fours(call, scalar, &values, Step::Write)
    }

    fn atomic(&mut self, call: OpCall<'_>, scalar: Scalar) -> Result<Slot> {
        let op = match call.op() {
            Op::ATOMIC_COMPARE_EXCHANGE => None,
            _ => Some(match AtomicOpKind::from_raw(self.constant_operand(call, 1)?) {
                AtomicOpKind::ADD => AtomicOp::Add,
                AtomicOpKind::AND => AtomicOp::And,
                AtomicOpKind::OR => AtomicOp::Or,
                AtomicOpKind::XOR => AtomicOp::Xor,
                AtomicOpKind::IMIN => AtomicOp::Min,
                AtomicOpKind::IMAX => AtomicOp::Max,
                AtomicOpKind::UMIN => AtomicOp::UMin,
                AtomicOpKind::UMAX => AtomicOp::UMax,
                AtomicOpKind::EXCHANGE => AtomicOp::Xchg,
                unknown => return Err(error!(Invalid, "{unknown} is no atomic operation")),
            }),
        };
        let (value, expected) = (self.named(call, "newValue")?, self.named(call, "compareValue")?);
        let (update, access) =
            (Update { op, bits: scalar.bits, value, expected }, self.access(call, scalar)?);
        Ok(self.compute(|to| Step::ResourceAtomic { update, to, access }))
    }

    fn sample(&mut self, call: OpCall<'_>, scalar: Scalar) -> Result<Slots> {
        let op = call.op();
        let level = match op {
            Op::SAMPLE
            | Op::SAMPLE_BIAS
            | Op::SAMPLE_CMP
            | Op::SAMPLE_CMP_BIAS
            | Op::CALCULATE_LOD => {
                self.code.uses_quads = true;
                Level::Implicit { bias: self.named(call, "bias")? }
            }
            Op::SAMPLE_GRAD | Op::SAMPLE_CMP_GRAD => {
                Level::Gradients([self.numbered(call, "ddx")?, self.numbered(call, "ddy")?])
            }
            Op::SAMPLE_CMP_LEVEL => Level::Explicit(self.named(call, "lod")?),
            _ => Level::Explicit(self.named(call, "LOD")?),
        };
        let result = match op {
            Op::TEXTURE_GATHER | Op::TEXTURE_GATHER_CMP => {
                Sampled::Gathered { channel: self.named(call, "channel")? }
            }
            Op::TEXTURE_GATHER_RAW => Sampled::GatheredRaw,
            Op::CALCULATE_LOD => {
                Sampled::LevelOfDetail { is_clamped: self.named(call, "clamped")? }
            }
            _ => Sampled::Filtered,
        };
        let sample = Sample {
            texture: self.positional(call, 0)?,
            sampler: self.positional(call, 1)?,
            coordinates: self.numbered(call, "coord")?,
            offsets: self.numbered(call, "offset")?,
            level,
            min_level: self.optional(call, "clamp")?,
            reference: self.optional(call, "compareValue")?,
            result,
            scalar,
            to: self.fresh(4),
        };
        let to = sample.to;
        self.push(Step::Sample(Box::new(sample)));
        if op == Op::CALCULATE_LOD {
            return Ok(smallvec![to]);
        }
        Ok((to..to + 4).chain([self.literal(MAPPED)]).collect())
    }
}
