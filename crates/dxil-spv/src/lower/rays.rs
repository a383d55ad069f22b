//! The ray tracing stages, and their payloads and attributes.
//!
//! Such a variable is private memory. It is copied to and from a struct of its scalars, so that stages agree on a
//! layout however each declares it.

use dxil::ShaderKind;
use dxil::ir::{self, Context, Value};
use dxil::limits::MAX_SPIRV_INTERFACE_SCALARS;
use dxil::lower::{LowerExt, Sign};
use dxil::ops::BuilderExt;
use dxil::shader::{RayTracing, Stage};
use spirv::{Decoration, Op, StorageClass};

use super::pointers::{Pointer, Root};
use super::{Input, Lowering};
use crate::error::{Error, Result, malformed};
use crate::globals::Variable;
use crate::module::{Id, Instruction};
use crate::resources::Part;

const PAYLOAD: &str = "struct.Payload";
const ATTRIBUTES: &str = "struct.Attributes";

/// The entry point's variable of a class. Before SPIR-V 1.4 its interface does not list that.
fn variable_of(input: Input<'_>, class: StorageClass) -> Option<Variable> {
    let mut listed = input.entry.interface.iter().filter_map(|&id| input.globals.variable(id).ok());
    let mut all = input
        .globals
        .variables
        .iter()
        .filter(|_| input.globals.module.entry_points().len() == 1)
        .copied();
    listed.find(|it| it.class == class).or_else(|| all.find(|it| it.class == class))
}

fn incoming(input: Input<'_>) -> Option<Variable> {
    match input.stage() {
        ShaderKind::CALLABLE => variable_of(input, StorageClass::IncomingCallableDataKHR),
        ShaderKind::ANY_HIT | ShaderKind::CLOSEST_HIT | ShaderKind::MISS => {
            variable_of(input, StorageClass::IncomingRayPayloadKHR)
        }
        _ => None,
    }
}

fn push_fields(cx: &Context, ty: ir::Type, fields: &mut Vec<ir::Type>, steps: &mut u64) {
    match cx.member_count(ty) {
        Some(count) => {
            for position in 0..count {
                let (Some(left), Some(member)) =
                    (steps.checked_sub(1), cx.member_type(ty, position))
                else {
                    return;
                };
                *steps = left;
                push_fields(cx, member, fields, steps);
            }
        }
        None => fields.push(if cx.number_bits(ty) < Some(16) { cx.i32() } else { ty }),
    }
}

/// The struct that a variable travels in. Where a stage declares none, Direct3D still wants one.
fn carrier(input: Input<'_>, name: &str, variable: Option<Variable>) -> Result<ir::Type> {
    let (cx, mut fields) = (input.globals.cx, Vec::new());
    if let Some(variable) = variable {
        // Its vectors, arrays and structs count too, so that empty ones cannot make the walk long.
        let mut steps = 2 * MAX_SPIRV_INTERFACE_SCALARS;
        push_fields(cx, input.globals.value_type(variable.ty)?, &mut fields, &mut steps);
        if steps == 0 || fields.len() as u64 > MAX_SPIRV_INTERFACE_SCALARS {
            return Err(Error::limit(format_args!(
                "a payload has more than {MAX_SPIRV_INTERFACE_SCALARS} scalars"
            ))
            .or_at(variable.offset));
        }
    }
    if fields.is_empty() {
        fields = if name == ATTRIBUTES { vec![cx.f32(); 2] } else { vec![cx.i32()] };
    }
    Ok(cx.named_struct(name, &fields))
}

pub(super) fn stage(input: Input<'_>) -> Result<Stage> {
    let payload = carrier(input, PAYLOAD, incoming(input))?;
    let attributes =
        || carrier(input, ATTRIBUTES, variable_of(input, StorageClass::HitAttributeKHR));
    Ok(Stage::from(match input.stage() {
        ShaderKind::RAY_GENERATION => RayTracing::generation(),
        ShaderKind::INTERSECTION => RayTracing::intersection(),
        ShaderKind::ANY_HIT => RayTracing::any_hit(payload, attributes()?),
        ShaderKind::CLOSEST_HIT => RayTracing::closest_hit(payload, attributes()?),
        ShaderKind::MISS => RayTracing::miss(payload),
        _ => RayTracing::callable(payload),
    }))
}

impl Lowering<'_, '_> {
    fn memory_of(&mut self, variable: Variable) -> Result<Value> {
        match self.pointer(variable.id)?.root {
            Root::Memory(address) => Ok(address),
            _ => Err(malformed!("%{} cannot be a payload", variable.id)),
        }
    }

    fn copy_in(&mut self, variable: Variable, carrier: Value) -> Result<()> {
        let (memory, mut field) = (self.memory_of(variable)?, 0u32..);
        let value = self.read_value(self.globals.value_type(variable.ty)?, &mut |this, ty| {
            let address = this.b.member_address(carrier, field.next().unwrap_or(0));
            let scalar = this.b.load(address);
            Ok(this.convert(scalar, Sign::Unsigned, ty))
        })?;
        self.b.store(memory, value);
        Ok(())
    }

    fn copy_out(&mut self, variable: Variable, carrier: Value) -> Result<()> {
        let memory = self.memory_of(variable)?;
        let value = self.b.load(memory);
        for (field, scalar) in (0u32..).zip(self.b.math().scalars(value)) {
            let address = self.b.member_address(carrier, field);
            let ty = self.cx.pointee(self.b.type_of(address)).unwrap_or(self.cx.i32());
            let scalar = self.convert(scalar, Sign::Unsigned, ty);
            self.b.store(address, scalar);
        }
        Ok(())
    }

    pub(super) fn open_incoming_payload(&mut self) -> Result<()> {
        let has_attributes =
            matches!(self.input.stage(), ShaderKind::ANY_HIT | ShaderKind::CLOSEST_HIT);
        let attributes = has_attributes
            .then(|| variable_of(self.input, StorageClass::HitAttributeKHR))
            .flatten();
        for (position, variable) in [incoming(self.input), attributes].into_iter().enumerate() {
            if let Some(variable) = variable {
                let parameter = self.b.param(position);
                self.copy_in(variable, parameter)?;
            }
        }
        Ok(())
    }

    pub(super) fn close_incoming_payload(&mut self) -> Result<()> {
        let Some(variable) = incoming(self.input) else { return Ok(()) };
        let parameter = self.b.param(0);
        self.spend(self.input.entry.interface.len())?;
        self.copy_out(variable, parameter)
    }

    /// Calls `pass` with a struct that holds the payload `id`, and takes back what the call leaves there.
    ///
    /// NVIDIA's older instructions name a payload of `class` by its location.
    fn pass_payload(
        &mut self,
        id: Id,
        class: Option<StorageClass>,
        pass: impl FnOnce(&mut Self, Value),
    ) -> Result<()> {
        let variable = match (class, self.globals.integer(id)) {
            (Some(class), Ok(location)) => {
                let (variables, decorations) =
                    (&self.globals.variables, &self.globals.module.decorations);
                self.spend(variables.len())?;
                let found = variables.iter().find(|it| {
                    it.class == class
                        && decorations.get(it.id, Decoration::Location) == Some(location)
                });
                *found.ok_or_else(|| malformed!("no payload has the location {location}"))?
            }
            _ => match self.pointer(id)? {
                Pointer { variable, path, .. } if path.is_empty() => variable,
                _ => return Err(malformed!("a payload must be a whole variable")),
            },
        };
        let address = self.b.alloca(carrier(self.input, PAYLOAD, Some(variable))?);
        self.copy_out(variable, address)?;
        pass(self, address);
        self.copy_in(variable, address)
    }

    pub(super) fn acceleration_structure(&mut self, id: Id) -> Result<Value> {
        let pointer = self.pointer(id)?;
        Ok(self.open_resource(&pointer, Part::View)?.0.value())
    }

    /// The origin, the least distance, the direction and the greatest distance, as scalars.
    pub(super) fn ray(&mut self, ids: &[Id]) -> Result<[Value; 8]> {
        let parts = self.values::<4>(ids)?;
        let scalars: Vec<_> =
            parts.into_iter().flat_map(|part| self.b.math().members(part)).collect();
        scalars
            .try_into()
            .map_err(|_| malformed!("a ray has two vectors of three, and two distances"))
    }

    pub(super) fn trace_ray(&mut self, inst: Instruction<'_>) -> Result<()> {
        let scene = self.acceleration_structure(inst.word(0)?)?;
        let [flags, mask, offset, stride, miss] = self.values(inst.rest(1))?;
        let [x, y, z, least, dx, dy, dz, most] = self.ray(inst.rest(6))?;
        self.pass_payload(
            inst.word(10)?,
            (inst.op == Op::TraceNV).then_some(StorageClass::RayPayloadKHR),
            |this, payload| {
                this.b.dx().trace_ray(
                    scene, flags, mask, offset, stride, miss, x, y, z, least, dx, dy, dz, most,
                    payload,
                );
            },
        )
    }

    pub(super) fn call_shader(&mut self, inst: Instruction<'_>) -> Result<()> {
        let (index, class) = (
            self.value(inst.word(0)?)?,
            (inst.op == Op::ExecuteCallableNV).then_some(StorageClass::CallableDataKHR),
        );
        self.pass_payload(inst.word(1)?, class, |this, parameter| {
            this.b.dx().call_shader(index, parameter)
        })
    }

    pub(super) fn report_hit(&mut self, inst: Instruction<'_>) -> Result<Value> {
        let ([distance, kind], variable) =
            (self.values(inst.rest(2))?, variable_of(self.input, StorageClass::HitAttributeKHR));
        self.spend(self.globals.variables.len() + self.input.entry.interface.len())?;
        let attributes = self.b.alloca(carrier(self.input, ATTRIBUTES, variable)?);
        if let Some(variable) = variable {
            self.copy_out(variable, attributes)?;
        }
        Ok(self.b.dx().report_hit(distance, kind, attributes))
    }
}
