//! Loads and stores through pointers of every storage class.

use dxil::ir::{Builder, Value};
use dxil::limits::MAX_VALUE_PARTS;
use dxil::lower::Place;
use smallvec::SmallVec;
use spirv::{Decoration, MemoryAccess, StorageClass};

use super::Lowering;
use super::operands::Operand;
use super::pointers::{Pointer, Root};
use crate::error::{Error, Result, malformed};
use crate::globals::Kind;
use crate::module::{Id, Instruction};
use crate::resources::Part;

impl Lowering<'_, '_> {
    /// Counts a value that is moved as a whole against the limits, and gives the number of its scalars.
    pub(super) fn spend_on_value(&mut self, ty: Id) -> Result<usize> {
        let scalars = self.globals.ty(ty)?.scalars;
        if scalars > MAX_VALUE_PARTS as u64 {
            return Err(Error::limit(format_args!(
                "a value has more than {MAX_VALUE_PARTS} scalars"
            )));
        }
        self.spend(scalars as usize).map(|()| scalars as usize)
    }

    pub(super) fn address(&mut self, base: Value, path: &[Value]) -> Value {
        if path.is_empty() {
            return base;
        }
        let mut indices = SmallVec::<[Value; 8]>::from_elem(self.b.value(0u32), 1);
        indices.extend_from_slice(path);
        self.b.gep(base, &indices)
    }

    /// Calls `access` with the place in a buffer that `pointer` points at.
    pub(super) fn with_place<T>(
        &mut self,
        pointer: &Pointer,
        access: impl FnOnce(&mut Builder<'_>, Place<'_>) -> T,
    ) -> Result<T> {
        let (handle, block, path) = self.open_resource(pointer, Part::View)?;
        let layout = self.globals.layout(block)?;
        let mut place = match pointer.variable.class {
            StorageClass::PushConstant | StorageClass::ShaderRecordBufferKHR => {
                Place::root_constants(handle, &layout)
            }
            _ => Place::new(handle, &layout),
        };
        for &index in path {
            place = match self.cx.as_uint(index) {
                Some(position) if place.layout().stride().is_none() => {
                    place.member(&mut self.b, position as u32)
                }
                _ => place.index(&mut self.b, index),
            };
        }
        Ok(access(&mut self.b, place))
    }

    pub(super) fn load_instruction(&mut self, inst: Instruction<'_>) -> Result<Operand> {
        let pointer = self.pointer(inst.word(2)?)?;
        let is_marked =
            inst.operands.get(3).is_some_and(|mask| mask & MemoryAccess::VOLATILE.bits() != 0);
        // The passes may merge or drop a plain load, and so end a loop that waits for another thread.
        if matches!(
            pointer.variable.class,
            StorageClass::StorageBuffer | StorageClass::Uniform | StorageClass::Workgroup
        ) && self.globals.ty(pointer.ty)?.value == Some(self.cx.i32())
            && (is_marked || self.is_volatile(&pointer))
        {
            return self.atomic_load(pointer.into()).map(Operand::Value);
        }
        self.load(pointer)
    }

    fn is_volatile(&self, pointer: &Pointer) -> bool {
        let decorations = &self.globals.module.decorations;
        let member = pointer.path.first().and_then(|&first| self.cx.as_uint(first));
        decorations.has(pointer.variable.id, Decoration::Volatile)
            || member.is_some_and(|member| {
                decorations.has((pointer.variable.ty, member as u32), Decoration::Volatile)
            })
    }

    pub(super) fn load(&mut self, pointer: Pointer) -> Result<Operand> {
        let is_value = self.globals.ty(pointer.ty)?.value.is_some();
        if is_value {
            self.spend_on_value(pointer.ty)?;
        }
        Ok(Operand::Value(match pointer.root {
            Root::Resource if !is_value => return Ok(pointer.into()),
            Root::Resource => self.with_place(&pointer, |b, place| place.load(b))?,
            Root::Memory(base) => {
                let address = self.address(base, &pointer.path);
                self.b.load(address)
            }
            Root::Input(varying) => self.load_input(varying, &pointer, None)?,
            Root::Output(varying) => self.load_output(varying, &pointer)?,
            Root::Alias => match self.run.aliases.get(&pointer.variable.id) {
                Some(&stored) if pointer.path.is_empty() => return self.operand(stored),
                _ => return Err(opaque_local()),
            },
        }))
    }

    pub(super) fn store_instruction(&mut self, inst: Instruction<'_>) -> Result<()> {
        let [pointer, stored] = inst.words()?;
        let pointer = self.pointer(pointer)?;
        if pointer.root == Root::Alias {
            let is_first = self
                .run
                .aliases
                .insert(pointer.variable.id, stored)
                .is_none_or(|before| before == stored);
            return if is_first && pointer.path.is_empty() { Ok(()) } else { Err(opaque_local()) };
        }
        let value = self.value(stored)?;
        self.store(&pointer, value)
    }

    pub(super) fn store(&mut self, pointer: &Pointer, value: Value) -> Result<()> {
        self.spend_on_value(pointer.ty)?;
        if self.globals.value_type(pointer.ty)? != self.b.type_of(value) {
            return Err(malformed!("the value is not of the type that its pointer points at"));
        }
        match pointer.root {
            Root::Resource => self.with_place(pointer, |b, place| place.store(b, value))?,
            Root::Memory(base) => {
                let address = self.address(base, &pointer.path);
                self.b.store(address, value);
            }
            Root::Output(varying) => self.store_output(varying, pointer, value)?,
            Root::Input(_) | Root::Alias => {
                return Err(malformed!("%{} cannot be stored to", pointer.variable.id));
            }
        }
        Ok(())
    }

    pub(super) fn copy_memory(&mut self, inst: Instruction<'_>) -> Result<()> {
        let (target, source) = (self.pointer(inst.word(0)?)?, self.pointer(inst.word(1)?)?);
        match self.load(source)? {
            Operand::Value(value) => self.store(&target, value),
            _ => Err(opaque_local()),
        }
    }

    pub(super) fn array_length(&mut self, inst: Instruction<'_>) -> Result<Value> {
        let mut pointer = self.pointer(inst.word(2)?)?;
        self.step(&mut pointer, self.b.value(inst.word(3)?))?;
        if !matches!(self.globals.ty(pointer.ty)?.kind, Kind::Array { len: 0, .. }) {
            return Err(malformed!("`OpArrayLength` takes a runtime array"));
        }
        self.with_place(&pointer, |b, place| place.len(b))
    }
}

fn opaque_local() -> Error {
    Error::lacking(
        "variables that hold resources or pointers: run `spirv-opt --legalize-hlsl` first",
    )
}
