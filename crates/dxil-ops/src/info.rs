//! What the op table says of an op and of its parameters.

use dxil_core::ShaderModel;
use dxil_ir::AttributeKind;

use crate::overload::OverloadTypes;
use crate::shape::Shape;
use crate::{EnumKind, Op, Stages};

pub(crate) mod traits {
    pub(crate) const DERIVATIVE: u8 = 1;
    pub(crate) const GRADIENT: u8 = 2;
    pub(crate) const FEEDBACK: u8 = 4;
    pub(crate) const WAVE: u8 = 8;
    pub(crate) const BARRIER: u8 = 16;
}

/// One row of the op table.
#[derive(Debug)]
pub struct OpInfo {
    op: Op,
    name: &'static str,
    class: &'static str,
    overloads: &'static [OverloadTypes],
    params: &'static [Param],
    pub(crate) result: Shape,
    attribute: Option<AttributeKind>,
    model: ShaderModel,
    linked_model: ShaderModel,
    stages: Stages,
    traits: u8,
}

impl OpInfo {
    /// Every known op, by rising opcode.
    pub fn all() -> &'static [Self] {
        &crate::generated::facts::OPS
    }

    /// The opcode.
    pub const fn op(&self) -> Op {
        self.op
    }

    /// DXC's name for the op, such as `FMax`.
    pub const fn name(&self) -> &'static str {
        self.name
    }

    /// The op class, such as `binary`. The ops of a class share their declarations.
    pub const fn class(&self) -> &'static str {
        self.class
    }

    /// What is legal for each of the types that make up an overload. It is empty if there is no overload.
    pub const fn overloads(&self) -> &'static [OverloadTypes] {
        self.overloads
    }

    /// The parameters that follow the opcode.
    pub const fn params(&self) -> &'static [Param] {
        self.params
    }

    /// The declaration's attribute beside `nounwind`, or `None` if the op may read and write anything.
    pub const fn attribute(&self) -> Option<AttributeKind> {
        self.attribute
    }

    /// The first shader model that has the op. [`OpCall::availability`](crate::OpCall::availability)
    /// also counts a call's operands.
    pub const fn shader_model(&self) -> ShaderModel {
        self.model
    }

    /// The first shader model for which a linker can rewrite the op into older ones.
    pub const fn linked_shader_model(&self) -> ShaderModel {
        self.linked_model
    }

    /// The stages that may use the op.
    pub const fn stages(&self) -> Stages {
        self.stages
    }

    /// Whether the op's result is a derivative.
    pub const fn is_derivative(&self) -> bool {
        self.traits & traits::DERIVATIVE != 0
    }

    /// Whether the op takes derivatives across the quad, for its result or to choose a level.
    pub const fn is_gradient(&self) -> bool {
        self.traits & traits::GRADIENT != 0
    }

    /// Whether the op writes sampler feedback.
    pub const fn is_feedback(&self) -> bool {
        self.traits & traits::FEEDBACK != 0
    }

    /// Whether this is a wave or quad operation.
    pub const fn is_wave(&self) -> bool {
        self.traits & traits::WAVE != 0
    }

    /// Whether this is one of the barriers.
    pub const fn is_barrier(&self) -> bool {
        self.traits & traits::BARRIER != 0
    }

    pub(crate) const fn new(
        opcode: u32,
        name: &'static str,
        class: &'static str,
        overloads: &'static [OverloadTypes],
        params: &'static [Param],
        result: Shape,
    ) -> Self {
        Self {
            op: Op::from_raw(opcode),
            name,
            class,
            overloads,
            params,
            result,
            attribute: None,
            model: ShaderModel::V6_0,
            linked_model: ShaderModel::V6_0,
            stages: Stages::ALL,
            traits: 0,
        }
    }

    pub(crate) const fn with_attribute(self, attribute: AttributeKind) -> Self {
        Self { attribute: Some(attribute), ..self }
    }

    pub(crate) const fn since(self, model: ShaderModel, linked_model: ShaderModel) -> Self {
        Self { model, linked_model, ..self }
    }

    pub(crate) const fn only_in(self, stages: Stages) -> Self {
        Self { stages, ..self }
    }

    pub(crate) const fn with_traits(self, traits: u8) -> Self {
        Self { traits, ..self }
    }
}

/// A parameter of an op.
#[derive(Debug)]
pub struct Param {
    name: &'static str,
    pub(crate) shape: Shape,
    constant: bool,
    enum_kind: Option<EnumKind>,
    max: Option<u32>,
}

impl Param {
    /// DXC's name for the parameter, such as `inputSigId`.
    pub const fn name(&self) -> &'static str {
        self.name
    }

    /// Whether the operand must be a constant.
    pub const fn is_constant(&self) -> bool {
        self.constant
    }

    /// The enum or the flags that the operand holds.
    pub const fn enum_kind(&self) -> Option<EnumKind> {
        self.enum_kind
    }

    /// The largest value that a constant operand may have.
    pub const fn max(&self) -> Option<u32> {
        self.max
    }

    pub(crate) const fn new(name: &'static str, shape: Shape) -> Self {
        Self { name, shape, constant: false, enum_kind: None, max: None }
    }

    pub(crate) const fn constant(self) -> Self {
        Self { constant: true, ..self }
    }

    pub(crate) const fn one_of(self, kind: EnumKind) -> Self {
        Self { enum_kind: Some(kind), ..self }
    }

    pub(crate) const fn at_most(self, max: u32) -> Self {
        Self { max: Some(max), ..self }
    }
}
