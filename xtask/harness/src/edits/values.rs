//! The constants, types and operands that edits put in.

use dxil::ir::{AddressSpace, Constant, ConstantKind, Function, Inst, Type, TypeKind, Value};
use dxil::ops::DxType;

use super::Editor;

/// Boundary values of the validation rules.
const INTEGERS: [i64; 20] =
    [-1, -8, -9, 7, 8, 15, 16, 31, 32, 33, 64, 128, 129, 255, 256, 257, 1024, 1025, 4096, 65537];
const FLOATS: [f64; 9] = [0.0, 1.0, -1.0, 0.5, 16.0, -16.5, 65.0, f64::INFINITY, f64::NAN];

impl Editor<'_> {
    /// A constant of the same type, most often close to `old`.
    pub(super) fn near(&mut self, old: Constant) -> Option<Constant> {
        let cx = self.cx;
        let ty = cx.constant_type(old);
        match cx.type_kind(ty) {
            TypeKind::Int(bits) => {
                let old = cx.as_int(old).unwrap_or(0);
                let new = match self.rng.u8(..8) {
                    0 | 1 => old.wrapping_add(1),
                    2 => old.wrapping_sub(1),
                    3 | 4 => self.rng.i64(0..6),
                    5 => self.rng.i64(0..34),
                    6 => old ^ 1 << self.rng.u32(..bits.min(40)),
                    _ => self.pick(INTEGERS)?,
                };
                Some(cx.const_int(ty, new))
            }
            TypeKind::Float(_) => Some(cx.const_float(ty, self.pick(FLOATS)?)),
            TypeKind::Struct { fields, .. } if cx.constant_kind(old) != ConstantKind::Undef => {
                let members = (0..fields.len() as u64).map(|it| cx.constant_member(old, it));
                let mut members: Vec<_> = members.collect::<Option<_>>()?;
                let position = self.pick(0..members.len())?;
                members[position] = self.near(members[position])?;
                cx.const_aggregate(ty, &members).ok()
            }
            TypeKind::Label | TypeKind::Metadata | TypeKind::Void => None,
            _ => self.pick([cx.undef(ty), cx.zero(ty)]),
        }
    }

    /// A value of type `ty` for an operand of `user`: a constant, or one that comes earlier in the function.
    pub(super) fn operand(&mut self, function: Function, user: Inst, ty: Type) -> Option<Value> {
        let (cx, body) = (self.cx, self.module.body(function)?);
        if cx.type_kind(ty) == TypeKind::Metadata {
            return None;
        }
        let earlier = body.all_insts().take_while(|&inst| inst != user);
        let values =
            earlier.flat_map(|inst| body.operands(inst).iter().copied().chain([inst.into()]));
        let mut values: Vec<_> = values.filter(|&it| body.value_type(cx, it) == ty).collect();
        match self.rng.u8(..8) {
            0 => Some(cx.undef(ty).into()),
            1 | 2 => self.near(cx.zero(ty)).map(Value::from),
            // The latest is the likeliest to dominate its new use.
            3 | 4 if !values.is_empty() => values.pop(),
            _ => self.pick(values).or(Some(cx.zero(ty).into())),
        }
    }

    pub(super) fn scalar_type(&mut self) -> Option<Type> {
        let cx = self.cx;
        self.pick([cx.i1(), cx.i8(), cx.i16(), cx.i32(), cx.i64(), cx.f16(), cx.f32(), cx.f64()])
    }

    /// A type for something in memory.
    pub(super) fn data_type(&mut self) -> Option<Type> {
        let cx = self.cx;
        let scalar = self.scalar_type()?;
        let array = cx.array(scalar, 4);
        self.pick([
            scalar,
            array,
            array,
            cx.array(scalar, 8192),
            cx.array(array, 2),
            cx.vector(scalar, 4),
            cx.pointer(scalar),
            cx.int(24),
            cx.named_struct("struct.Edited", &[scalar, cx.array(array, 2)]),
            cx.named_struct("struct.Edited", &[cx.pointer(scalar)]),
            cx.named_struct("dx.Edited", &[scalar]),
            DxType::Handle.ty(cx),
            DxType::Dimensions.ty(cx),
        ])
    }

    pub(super) fn address_space(&mut self) -> Option<AddressSpace> {
        let (own, shared) = (AddressSpace::DEFAULT, AddressSpace::GROUP_SHARED);
        self.pick([own, own, shared, shared, AddressSpace::GENERIC, AddressSpace::DEVICE])
    }
}
