//! The instruction set `GLSL.std.450`.

use dxil::ir::{self, Value};
use dxil::lower::Sign::{Signed, Unsigned};
use dxil::lower::{LowerExt, Ties};
use dxil::shader::signature::Evaluation;
use spirv::GlslStd450Op as G;

use super::Lowering;
use super::pointers::Root;
use crate::error::{Result, malformed};
use crate::module::Instruction;

impl Lowering<'_, '_> {
    pub(super) fn glsl(&mut self, inst: Instruction<'_>, ty: ir::Type) -> Result<Value> {
        let (op, ids) = (inst.known(3, G::from_u32)?, inst.rest(4));
        match op {
            G::Round | G::RoundEven => self.apply(ids, |m, [x]| m.round(Ties::ToEven, x)),
            G::Trunc => self.apply(ids, |m, [x]| m.trunc(x)),
            G::Floor => self.apply(ids, |m, [x]| m.floor(x)),
            G::Ceil => self.apply(ids, |m, [x]| m.ceil(x)),
            G::Fract => self.apply(ids, |m, [x]| m.fract(x)),
            G::Modf | G::ModfStruct | G::Frexp | G::FrexpStruct => self.split(inst, op, ty),
            G::Ldexp => {
                let power = self.value(inst.word(5)?)?;
                let power = self.convert(power, Signed, self.cx.i32());
                self.apply(ids, |m, [x]| m.ldexp(x, power))
            }

            G::FAbs => self.apply(ids, |m, [x]| m.abs(x)),
            G::FSign => self.apply(ids, |m, [x]| m.sign(x)),
            G::FMin | G::NMin => self.apply(ids, |m, [x, y]| m.min(Signed, x, y)),
            G::FMax | G::NMax => self.apply(ids, |m, [x, y]| m.max(Signed, x, y)),
            G::FClamp | G::NClamp => {
                self.apply(ids, |m, [x, low, high]| m.clamp(Signed, x, low, high))
            }
            G::SAbs => self.apply_to_integers(ids, Signed, ty, |m, [x]| m.abs(x)),
            G::SSign => self.apply_to_integers(ids, Signed, ty, |m, [x]| m.sign(x)),
            G::SMin => self.apply_to_integers(ids, Signed, ty, |m, [x, y]| m.min(Signed, x, y)),
            G::SMax => self.apply_to_integers(ids, Signed, ty, |m, [x, y]| m.max(Signed, x, y)),
            G::SClamp => self.apply_to_integers(ids, Signed, ty, |m, [x, low, high]| {
                m.clamp(Signed, x, low, high)
            }),
            G::UMin => self.apply_to_integers(ids, Unsigned, ty, |m, [x, y]| m.min(Unsigned, x, y)),
            G::UMax => self.apply_to_integers(ids, Unsigned, ty, |m, [x, y]| m.max(Unsigned, x, y)),
            G::UClamp => self.apply_to_integers(ids, Unsigned, ty, |m, [x, low, high]| {
                m.clamp(Unsigned, x, low, high)
            }),
            G::FindILsb => self.apply_to_integers(ids, Signed, ty, |m, [x]| m.find_lsb(x)),
            G::FindSMsb => self.apply_to_integers(ids, Signed, ty, |m, [x]| m.find_msb(Signed, x)),
            G::FindUMsb => {
                let position = self.values(ids).map(|[x]| self.widen_bytes(x, Unsigned))?;
                let position = self.b.math().find_msb(Unsigned, position);
                Ok(self.convert(position, Signed, ty))
            }

            G::Radians => self.apply(ids, |m, [x]| m.radians(x)),
            G::Degrees => self.apply(ids, |m, [x]| m.degrees(x)),
            G::Sin => self.apply(ids, |m, [x]| m.sin(x)),
            G::Cos => self.apply(ids, |m, [x]| m.cos(x)),
            G::Tan => self.apply(ids, |m, [x]| m.tan(x)),
            G::Asin => self.apply(ids, |m, [x]| m.asin(x)),
            G::Acos => self.apply(ids, |m, [x]| m.acos(x)),
            G::Atan => self.apply(ids, |m, [x]| m.atan(x)),
            G::Atan2 => self.apply(ids, |m, [y, x]| m.atan2(y, x)),
            G::Sinh => self.apply(ids, |m, [x]| m.sinh(x)),
            G::Cosh => self.apply(ids, |m, [x]| m.cosh(x)),
            G::Tanh => self.apply(ids, |m, [x]| m.tanh(x)),
            G::Asinh => self.apply(ids, |m, [x]| m.asinh(x)),
            G::Acosh => self.apply(ids, |m, [x]| m.acosh(x)),
            G::Atanh => self.apply(ids, |m, [x]| m.atanh(x)),
            G::Pow => self.apply(ids, |m, [x, y]| m.pow(x, y)),
            G::Exp => self.apply(ids, |m, [x]| m.exp(x)),
            G::Exp2 => self.apply(ids, |m, [x]| m.exp2(x)),
            G::Log => self.apply(ids, |m, [x]| m.log(x)),
            G::Log2 => self.apply(ids, |m, [x]| m.log2(x)),
            G::Sqrt => self.apply(ids, |m, [x]| m.sqrt(x)),
            G::InverseSqrt => self.apply(ids, |m, [x]| m.rsqrt(x)),

            G::Fma => self.apply(ids, |m, [x, y, z]| m.mad(x, y, z)),
            G::FMix => self.apply(ids, |m, [x, y, t]| m.mix(x, y, t)),
            G::Step => self.apply(ids, |m, [edge, x]| m.step(edge, x)),
            G::SmoothStep => self.apply(ids, |m, [low, high, x]| m.smoothstep(low, high, x)),
            G::Length => self.apply(ids, |m, [x]| m.length(x)),
            G::Distance => self.apply(ids, |m, [x, y]| m.distance(x, y)),
            G::Cross => self.apply(ids, |m, [x, y]| m.cross(x, y)),
            G::Normalize => self.apply(ids, |m, [x]| m.normalize(x)),
            G::FaceForward => self.apply(ids, |m, [normal, incident, reference]| {
                m.face_forward(normal, incident, reference)
            }),
            G::Reflect => self.apply(ids, |m, [incident, normal]| m.reflect(incident, normal)),
            G::Refract => {
                let ratio = self.value(inst.word(6)?)?;
                let ratio = self.convert(ratio, Signed, ty);
                self.apply(ids, |m, [incident, normal]| m.refract(incident, normal, ratio))
            }
            G::Determinant => self.apply(ids, |m, [x]| m.determinant(x)),
            G::MatrixInverse => self.apply(ids, |m, [x]| m.inverse(x)),

            G::PackSnorm4x8 | G::PackSnorm2x16 => {
                self.apply(ids, |m, [x]| m.pack_normalized(Signed, Ties::ToEven, x))
            }
            G::PackUnorm4x8 | G::PackUnorm2x16 => {
                self.apply(ids, |m, [x]| m.pack_normalized(Unsigned, Ties::ToEven, x))
            }
            G::PackHalf2x16 => self.apply(ids, |m, [x]| m.pack_halves(x)),
            G::UnpackSnorm4x8 => self.apply(ids, |m, [x]| m.unpack4x8_normalized(Signed, x)),
            G::UnpackUnorm4x8 => self.apply(ids, |m, [x]| m.unpack4x8_normalized(Unsigned, x)),
            G::UnpackSnorm2x16 => self.apply(ids, |m, [x]| m.unpack2x16_normalized(Signed, x)),
            G::UnpackUnorm2x16 => self.apply(ids, |m, [x]| m.unpack2x16_normalized(Unsigned, x)),
            G::UnpackHalf2x16 => self.apply(ids, |m, [x]| m.unpack_halves(x)),
            G::PackDouble2x32 | G::UnpackDouble2x32 => self.apply(ids, |m, [x]| m.bitcast(x, ty)),

            G::InterpolateAtCentroid | G::InterpolateAtSample | G::InterpolateAtOffset => {
                self.interpolate(inst, op)
            }
            G::IMix => Err(malformed!("`IMix` is reserved")),
        }
    }

    /// `modf` or `frexp`, whose second result goes into a struct or through a pointer.
    fn split(&mut self, inst: Instruction<'_>, op: G, ty: ir::Type) -> Result<Value> {
        let x = self.value(inst.word(4)?)?;
        let [first, second] = if matches!(op, G::Modf | G::ModfStruct) {
            self.b.math().modf(x)
        } else {
            self.b.math().frexp(x)
        };
        if matches!(op, G::ModfStruct | G::FrexpStruct) {
            let second = self.convert(second, Signed, self.cx.member_type(ty, 1).unwrap_or(ty));
            return Ok(self.b.aggregate(ty, &[first, second]));
        }
        let pointer = self.pointer(inst.word(5)?)?;
        let second = self.convert(second, Signed, self.globals.value_type(pointer.ty)?);
        self.store(&pointer, second).map(|()| first)
    }

    fn interpolate(&mut self, inst: Instruction<'_>, op: G) -> Result<Value> {
        let pointer = self.pointer(inst.word(4)?)?;
        let Root::Input(varying) = pointer.root else {
            return Err(malformed!("only an input can be interpolated"));
        };
        let at = match op {
            G::InterpolateAtCentroid => Evaluation::Centroid,
            G::InterpolateAtSample => Evaluation::Sample(self.word(inst.word(5)?)?),
            _ => {
                // Direct3D counts sixteenths of a pixel, from -8 to 7.
                let offset = self.value(inst.word(5)?)?;
                let offset = self.convert(offset, Signed, self.cx.f32());
                let steps = self.b.math().mul(offset, 16f32);
                let steps = self.b.math().floor(steps);
                let steps = self.convert(steps, Signed, self.cx.i32());
                let steps = self.b.math().clamp(Signed, steps, -8, 7);
                Evaluation::Offset(self.b.math().member(steps, 0), self.b.math().member(steps, 1))
            }
        };
        self.load_input(varying, &pointer, Some(at))
    }
}
