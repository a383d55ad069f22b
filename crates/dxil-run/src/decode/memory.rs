//! Variables, addresses, loads and stores.

use dxil::ir::eval::sign_extend;
use dxil::ir::{AddressSpace, Constant, ConstantKind, GlobalVariable, Type, TypeKind, Value};
use dxil::limits::MAX_RUN_BYTES;

use super::Decoder;
use super::values::Slots;
use crate::code::{Binary, Indexing, Object, Pointer, Slot, Space, Step, Transfer};
use crate::error::{Result, error};

impl Decoder<'_> {
    pub(super) fn size_of(&self, ty: Type) -> Result<u32> {
        let name = || ty.display(self.cx);
        let size = self.layout.size_of(ty);
        let size = size.ok_or_else(|| error!(Unsupported, "the type `{}` has no size", name()))?;
        if size >= MAX_RUN_BYTES as u64 {
            return Err(error!(Limit, "`{}` takes {MAX_RUN_BYTES} bytes or more", name()));
        }
        Ok(size as u32)
    }

    /// The type and the offset of each member of an aggregate.
    pub(super) fn members(&self, ty: Type) -> Result<Vec<(Type, u32)>> {
        self.size_of(ty)?;
        if let TypeKind::Struct { fields, .. } = self.cx.type_kind(ty) {
            let offsets = self.layout.field_offsets(ty).unwrap_or_default();
            return Ok(fields.iter().zip(offsets).map(|(&ty, at)| (ty, at as u32)).collect());
        }
        let Some(element) = self.cx.member_type(ty, 0) else { return Ok(Vec::new()) };
        let (count, stride) =
            (self.cx.member_count(ty).unwrap_or(0) as u32, self.size_of(element)?);
        Ok((0..count).map(|index| (element, index * stride)).collect())
    }

    pub(super) fn add_object(&mut self, space: Space, size: usize, name: String) -> Result<usize> {
        let mut start = 0;
        if let Some(image) = self.code.images.get_mut(space as usize) {
            // Races are looked for in words, so no two objects share one.
            start = image.bytes.len().next_multiple_of(8);
            if size >= MAX_RUN_BYTES - start {
                return Err(error!(Limit, "the variables take {MAX_RUN_BYTES} bytes or more"));
            }
            image.bytes.resize(start + size, 0);
            image.is_written.resize(start + size, false);
        }
        self.code.objects.push(Object { space, start, size, name });
        Ok(self.code.objects.len() - 1)
    }

    /// The object of a global variable.
    pub(super) fn variable(&mut self, variable: GlobalVariable) -> Result<usize> {
        if let Some(&object) = self.variables.get(&variable) {
            return Ok(object);
        }
        let (cx, def) = (self.cx, &self.shader.module[variable]);
        let is_shared =
            cx.address_space(cx.constant_type(variable)) == Some(AddressSpace::GROUP_SHARED);
        let space = match def.initializer {
            _ if is_shared => Space::Shared,
            None if self.shader.is_library() => Space::Resource,
            _ if def.is_constant => Space::Constant,
            _ => Space::Private,
        };
        let size = if space == Space::Resource { 0 } else { self.size_of(def.ty())? };
        let name = format!("@{}", dxil::Escaped(def.name()));
        let object = self.add_object(space, size as usize, name)?;
        self.variables.insert(variable, object);
        // Direct3D gives groupshared memory no initial value. Legalization adds the code for a `zeroinitializer`.
        let is_cleared = |it| cx.is_zero(it) && matches!(self.shader.origin_digest(), Ok(None));
        if let Some(initializer) = def.initializer.filter(|&it| !is_shared || is_cleared(it)) {
            self.initialize(space, self.code.objects[object].start, initializer)?;
        }
        Ok(object)
    }

    fn initialize(&mut self, space: Space, start: usize, constant: Constant) -> Result<()> {
        let ty = self.cx.constant_type(constant);
        let range = start..start + self.size_of(ty)? as usize;
        self.charge(1)?;
        match self.cx.constant_kind(constant) {
            ConstantKind::Undef => return Ok(()),
            ConstantKind::Null => {}
            ConstantKind::Aggregate(members) => {
                for (&member, (_, offset)) in members.iter().zip(self.members(ty)?) {
                    self.initialize(space, start + offset as usize, member)?;
                }
                return Ok(());
            }
            ConstantKind::Int(bits) | ConstantKind::Float(bits) => {
                let bytes = &mut self.code.images[space as usize].bytes[range.clone()];
                for (byte, value) in bytes.iter_mut().zip(bits.to_le_bytes()) {
                    *byte = value;
                }
            }
            _ => return Err(error!(Unsupported, "a variable starts with an address in it")),
        }
        self.code.images[space as usize].is_written[range].fill(true);
        Ok(())
    }

    /// A pointer to a new private object, which is unwritten each time that the code gets here.
    pub(super) fn alloca(&mut self, ty: Type, count: u64) -> Result<Slot> {
        let size = usize::try_from(count.saturating_mul(self.size_of(ty)?.into()));
        let name = format!("an `alloca {}`", ty.display(self.cx));
        let object = self.add_object(Space::Private, size.unwrap_or(usize::MAX), name)?;
        self.push(Step::Alloca(object as u32));
        Ok(self.literal(Pointer::to(object).0))
    }

    pub(super) fn element_address(&mut self, base: Value, indices: &[Value]) -> Result<Slot> {
        let cx = self.cx;
        let mut ty = cx.pointee(self.type_of(base)).expect("a verified base is a pointer");
        let mut pointer = self.slot(base)?;
        for (position, &index) in indices.iter().enumerate() {
            let (slot, bits) = (self.slot(index)?, self.scalar(self.type_of(index))?.bits);
            let (slot, bits, op) = match cx.type_kind(ty) {
                _ if position == 0 => {
                    (slot, bits, Indexing { stride: self.size_of(ty)?, len: None })
                }
                TypeKind::Struct { fields, .. } => {
                    let field = cx.as_uint(index).expect("a verified field is a constant") as usize;
                    let offset = self.layout.field_offset(ty, field).unwrap_or(0) as u32;
                    ty = fields[field];
                    (self.literal(1), 32, Indexing { stride: offset, len: Some(0) })
                }
                kind => {
                    let len = cx.member_count(ty).and_then(|len| len.try_into().ok()).or(Some(0));
                    ty = kind.parts().next().expect("a verified index is into an aggregate");
                    (slot, bits, Indexing { stride: self.size_of(ty)?, len })
                }
            };
            pointer = match (self.known.get(&pointer), self.known.get(&slot)) {
                (_, Some(0)) => pointer,
                (Some(&pointer), Some(&index)) => {
                    self.literal(Pointer(pointer).indexed(sign_extend(index, bits), op).0)
                }
                _ => self.compute(|to| Step::Index(Binary { op, bits, to, args: [pointer, slot] })),
            };
        }
        Ok(pointer)
    }

    pub(super) fn load(&mut self, pointer: Value, ty: Type) -> Result<Slots> {
        let (pointer, shape) = (self.slot(pointer)?, self.shape(ty)?);
        let load = |&(scalar, offset)| {
            let transfer =
                |value| Transfer { scalar, offset, value, pointer, precedes_atomic: false };
            self.compute(|to| Step::Load(transfer(to)))
        };
        Ok(shape.scalars.iter().map(load).collect())
    }

    pub(super) fn store(&mut self, pointer: Value, value: Value) -> Result<()> {
        let (pointer, shape) = (self.slot(pointer)?, self.shape(self.type_of(value))?);
        for (&(scalar, offset), value) in shape.scalars.iter().zip(self.value(value)?) {
            self.push(Step::Store(Transfer {
                scalar,
                offset,
                value,
                pointer,
                precedes_atomic: false,
            }));
        }
        Ok(())
    }
}
