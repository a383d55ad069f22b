//! What each result id stands for.
//!
//! Structured jumps leave one construct at a time, so a value that dominates its use in SPIR-V may not do so here.
//! One that is used after its scope has closed is therefore carried in a variable.

use dxil::ir::{self, Value};
use dxil::lower::{Components, LowerExt, Overflow, Sign};
use spirv::Decoration;

use super::Lowering;
use super::pointers::Pointer;
use crate::error::{Error, Result, malformed};
use crate::globals::Definition;
use crate::module::Id;

#[derive(Clone)]
pub(super) enum Operand {
    Value(Value),
    /// A pointer. An image, a sampler or an acceleration structure is the pointer that it was loaded from.
    Pointer(Box<Pointer>),
    /// An image and a sampler that were combined.
    Sampled(Box<[Pointer; 2]>),
    /// An image, and the coordinates of `OpImageTexelPointer`.
    Texel(Box<Pointer>, Value),
}

pub(super) struct Local {
    operand: Operand,
    scope: u32,
}

/// The variable that holds each value past its scope.
#[derive(Default)]
struct Carriers(hashbrown::HashMap<Value, ir::Variable>);

impl Operand {
    /// The IR values in it that may vary.
    pub(super) fn values_mut(&mut self) -> impl Iterator<Item = &mut Value> {
        let (pointers, value) = match self {
            Self::Value(value) => (&mut [][..], Some(value)),
            Self::Pointer(pointer) => (std::slice::from_mut(&mut **pointer), None),
            Self::Sampled(pair) => (&mut pair[..], None),
            Self::Texel(image, coordinates) => {
                (std::slice::from_mut(&mut **image), Some(coordinates))
            }
        };
        pointers.iter_mut().flat_map(|pointer| &mut pointer.path).chain(value)
    }

    pub(super) fn pointers_mut(&mut self) -> &mut [Pointer] {
        match self {
            Self::Value(_) => &mut [],
            Self::Pointer(pointer) | Self::Texel(pointer, _) => std::slice::from_mut(pointer),
            Self::Sampled(pair) => &mut pair[..],
        }
    }
}

impl From<Pointer> for Operand {
    fn from(pointer: Pointer) -> Self {
        Self::Pointer(Box::new(pointer))
    }
}

impl Lowering<'_, '_> {
    pub(super) fn define(&mut self, id: Id, mut operand: Operand) {
        if !matches!(operand, Operand::Value(_)) && self.is_non_uniform(id) {
            for pointer in operand.pointers_mut() {
                pointer.is_non_uniform = true;
            }
        }
        let scope = self.run.frames.last().map_or(0, |frame| frame.scope);
        self.run.locals.insert(id, Local { operand, scope });
    }

    /// Defines a result, which must be of the type that its instruction states.
    pub(super) fn define_value(&mut self, ty: Id, id: Id, value: Value) -> Result<()> {
        let (stated, found) = (self.globals.value_type(ty)?, self.b.type_of(value));
        if stated != found {
            let [stated, found] = [stated, found].map(|ty| ty.display(self.cx));
            return Err(malformed!(
                "the result is a `{found}`, and its type is stated as `{stated}`"
            ));
        }
        self.define(id, Operand::Value(value));
        Ok(())
    }

    pub(super) fn is_non_uniform(&self, id: Id) -> bool {
        self.has_non_uniform_ids && self.globals.module.decorations.has(id, Decoration::NonUniform)
    }

    pub(super) fn operand(&mut self, id: Id) -> Result<Operand> {
        if let Some(local) = self.run.locals.get(id) {
            let mut operand = local.operand.clone();
            if !self.scopes[local.scope as usize] {
                for value in operand.values_mut() {
                    *value = self.carry(*value);
                }
            }
            return Ok(operand);
        }
        match self.globals.get(id) {
            Some(&Definition::Constant(constant)) => Ok(Operand::Value(constant.into())),
            Some(&Definition::Variable(variable)) => {
                let pointer = self
                    .in_prologue(|this| this.open_variable(variable))
                    .map_err(|error| error.or_at(variable.offset))?;
                let operand = Operand::from(pointer);
                self.run.locals.insert(id, Local { operand: operand.clone(), scope: 0 });
                Ok(operand)
            }
            _ => Err(self.globals.misuse(id, "a value here")),
        }
    }

    fn carry(&mut self, value: Value) -> Value {
        let Some(definition) = value.as_inst() else { return value };
        let known = self.b.extension::<Carriers>().0.get(&value).copied();
        let variable = known.unwrap_or_else(|| {
            let (variable, block) = (self.b.declare(self.b.type_of(value)), self.b.current_block());
            self.b.position_after(definition);
            self.b.set(variable, value);
            self.b.switch_to(block);
            self.b.extension::<Carriers>().0.insert(value, variable);
            variable
        });
        self.b.get(variable)
    }

    pub(super) fn value(&mut self, id: Id) -> Result<Value> {
        match self.operand(id)? {
            Operand::Value(value) => Ok(value),
            _ => Err(Error::unsupported(format_args!(
                "%{id}, a pointer or a resource, as an operand of this instruction"
            ))),
        }
    }

    pub(super) fn pointer(&mut self, id: Id) -> Result<Pointer> {
        match self.operand(id)? {
            Operand::Pointer(pointer) => Ok(*pointer),
            _ => Err(malformed!(
                "%{id} is not the pointer or the resource that this instruction takes"
            )),
        }
    }

    pub(super) fn values<const N: usize>(&mut self, ids: &[Id]) -> Result<[Value; N]> {
        let ids: &[Id; N] =
            ids.first_chunk().ok_or_else(|| malformed!("the instruction has too few operands"))?;
        let mut values = [Value::from(self.prologue); N];
        for (value, &id) in values.iter_mut().zip(ids) {
            *value = self.value(id)?;
        }
        Ok(values)
    }

    /// An integer, or a vector of them, in 32 bits.
    pub(super) fn word(&mut self, id: Id) -> Result<Value> {
        let value = self.value(id)?;
        if self.cx.int_bits(self.cx.scalar_type(self.b.type_of(value))).is_none() {
            return Err(malformed!("%{id} is not an integer"));
        }
        Ok(match self.cx.as_int(value) {
            Some(constant) => self.b.value(constant as i32),
            // An index is signed, but a narrow one of an unsigned type is meant as such, and a negative one is out of bounds.
            None => self.convert(value, Sign::Unsigned, self.cx.i32()),
        })
    }

    /// The components of a scalar or a vector, as `ty`s.
    pub(super) fn components(&mut self, id: Id, ty: ir::Type) -> Result<Components> {
        let value = self.value(id)?;
        let converted = self.convert(value, Sign::Signed, ty);
        Ok(self.b.math().members(converted))
    }

    /// Converts each component by value. `sign` is that of the integers on either side.
    pub(super) fn convert(&mut self, value: Value, sign: Sign, ty: ir::Type) -> Value {
        if self.cx.scalar_type(self.b.type_of(value)) == self.cx.scalar_type(ty) {
            return value;
        }
        self.b.math().convert(value, sign, ty, sign, Overflow::Undefined)
    }
}
