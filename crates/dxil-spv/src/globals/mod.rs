//! The types, constants and variables of a module, with its specialization constants set.

mod constants;
mod layouts;
mod specialization;
mod types;

use std::cell::{Cell, RefCell};

use dxil::ir::{self, Constant, Context};
use dxil::limits::MAX_CODE_GROWTH;
use dxil::lower::Layout;
use hashbrown::HashMap;
use spirv::{Op, StorageClass};

pub(crate) use self::specialization::check_overrides;
pub(crate) use self::types::{Image, Kind, Type};
use crate::error::{Error, Result, malformed};
use crate::module::{Id, IdMap, Instruction};
use crate::{Module, Options};

/// The work that each word of a module may cause without counting as growth. So what a module spells out is
/// allowed, however long it is.
const STEPS_PER_WORD: usize = 16;

pub(crate) struct Globals<'a> {
    pub(crate) cx: &'a Context,
    pub(crate) module: &'a Module,
    definitions: IdMap<Definition>,
    /// In the module's order.
    pub(crate) variables: Vec<Variable>,
    pub(crate) has_16_bit_types: bool,
    layouts: RefCell<HashMap<Id, Layout>>,
    /// How many more members of constants may be made.
    budget: Cell<usize>,
}

pub(crate) enum Definition {
    Type(Type),
    Constant(Constant),
    Variable(Variable),
    Instructions(InstructionSet),
    /// It is an error only where it is used, as another entry point may not need it.
    Refused(Error),
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum InstructionSet {
    Glsl,
    DebugInfo,
    /// Its instructions may be left out.
    NonSemantic,
}

#[derive(Clone, Copy)]
pub(crate) struct Variable {
    pub(crate) id: Id,
    pub(crate) class: StorageClass,
    /// The type that it holds.
    pub(crate) ty: Id,
    pub(crate) initializer: Option<Id>,
    pub(crate) offset: usize,
}

/// The steps and the instructions that a module may expand to.
pub(crate) fn growth_limit(module: &Module) -> usize {
    MAX_CODE_GROWTH + STEPS_PER_WORD * module.word_count()
}

impl<'a> Globals<'a> {
    pub(crate) fn new(cx: &'a Context, module: &'a Module, options: &Options<'_>) -> Result<Self> {
        let mut globals = Self {
            cx,
            module,
            definitions: module.id_map(),
            variables: Vec::new(),
            has_16_bit_types: false,
            layouts: RefCell::default(),
            budget: Cell::new(growth_limit(module)),
        };
        for &offset in &module.declarations {
            globals
                .declare(module.instruction(offset)?, options)
                .map_err(|error| error.or_at(offset))?;
        }
        Ok(globals)
    }

    fn declare(&mut self, inst: Instruction<'_>, options: &Options<'_>) -> Result<()> {
        let (id, definition) = match inst.op {
            // The real definition follows.
            Op::TypeForwardPointer => {
                self.definitions.insert(
                    inst.word(0)?,
                    Definition::Refused(crate::capabilities::device_addresses().or_at(inst.offset)),
                );
                return Ok(());
            }
            Op::ExtInstImport => (inst.word(0)?, instruction_set(&inst.string(1)?.0)),
            Op::Variable => (inst.word(1)?, self.read_variable(inst).map(Definition::Variable)),
            Op::UntypedVariableKHR => (inst.word(1)?, Err(inst.unsupported())),
            op if op.is_type() => (inst.word(0)?, self.read_type(inst).map(Definition::Type)),
            op if op.is_constant() || op == Op::Undef => {
                (inst.word(1)?, self.read_constant(inst, options).map(Definition::Constant))
            }
            _ => return Ok(()),
        };
        let definition = match definition {
            Err(error) if error.kind() == crate::ErrorKind::Unsupported => {
                Definition::Refused(error.or_at(inst.offset))
            }
            other => other?,
        };
        if let Definition::Variable(variable) = definition {
            self.variables.push(variable);
        }
        match self.definitions.insert(id, definition) {
            None | Some(Definition::Refused(_)) => Ok(()),
            Some(_) => Err(malformed!("%{id} is defined twice")),
        }
    }

    /// Reads an `OpVariable`, here or in a function.
    pub(crate) fn read_variable(&self, inst: Instruction<'_>) -> Result<Variable> {
        let [pointer, id] = inst.words()?;
        let class = inst.known(2, StorageClass::from_u32)?;
        let Kind::Pointer(ty) = self.ty(pointer)?.kind else {
            return Err(malformed!("the type of a variable must be a pointer"));
        };
        Ok(Variable {
            id,
            class,
            ty,
            initializer: inst.operands.get(3).copied(),
            offset: inst.offset,
        })
    }

    pub(crate) fn get(&self, id: Id) -> Option<&Definition> {
        self.definitions.get(id)
    }

    /// Why `id` cannot serve as `wanted`.
    #[cold]
    pub(crate) fn misuse(&self, id: Id, wanted: &str) -> Error {
        match self.get(id) {
            Some(Definition::Refused(error)) => error.clone(),
            _ => malformed!("%{id} is not defined as {wanted}"),
        }
    }

    pub(crate) fn ty(&self, id: Id) -> Result<&Type> {
        match self.get(id) {
            Some(Definition::Type(ty)) => Ok(ty),
            _ => Err(self.misuse(id, "a type")),
        }
    }

    /// The IR's type for the values of a type.
    pub(crate) fn value_type(&self, id: Id) -> Result<ir::Type> {
        self.ty(id)?.value.ok_or_else(|| {
            Error::unsupported(format_args!(
                "the type %{id} as that of a value here, as it is or holds a pointer or a resource"
            ))
        })
    }

    pub(crate) fn constant(&self, id: Id) -> Result<Constant> {
        match self.get(id) {
            Some(&Definition::Constant(constant)) => Ok(constant),
            _ => Err(self.misuse(id, "a constant")),
        }
    }

    pub(crate) fn integer(&self, id: Id) -> Result<u32> {
        let number = self.cx.as_uint(self.constant(id)?).and_then(|number| number.try_into().ok());
        number.ok_or_else(|| malformed!("%{id} is not an integer of up to 32 bits"))
    }

    pub(crate) fn variable(&self, id: Id) -> Result<Variable> {
        match self.get(id) {
            Some(&Definition::Variable(variable)) => Ok(variable),
            _ => Err(self.misuse(id, "a variable")),
        }
    }
}

fn instruction_set(name: &str) -> Result<Definition> {
    match name {
        "GLSL.std.450" => Ok(Definition::Instructions(InstructionSet::Glsl)),
        _ if name.starts_with("NonSemantic.Shader.DebugInfo.") => {
            Ok(Definition::Instructions(InstructionSet::DebugInfo))
        }
        _ if name.starts_with("NonSemantic.") || name.contains("DebugInfo") => {
            Ok(Definition::Instructions(InstructionSet::NonSemantic))
        }
        _ => Err(Error::unsupported(format_args!("the instruction set `{}`", dxil::Escaped(name)))),
    }
}
