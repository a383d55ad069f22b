//! Reading, writing and measuring images at integer coordinates, and what sampling shares with that.

use dxil::ir::{self, IntPredicate, Value};
use dxil::lower::{Components, LowerExt, Sign};
use dxil::resources::{Geometry, ResourceHandle, Values, component_type};
use spirv::{BuiltIn, Dim, ImageOperands as Mask, Op};

use super::Lowering;
use super::operands::Operand;
use super::pointers::Pointer;
use crate::error::{Error, Result, malformed};
use crate::globals::{Image, Kind};
use crate::module::{Id, Instruction};
use crate::resources::Part;

const CUBE_FACES: u32 = 6;

/// The optional operands of an image instruction.
#[derive(Default)]
pub(super) struct ImageOperands {
    pub(super) bias: Option<Id>,
    pub(super) level: Option<Id>,
    pub(super) gradient: Option<[Id; 2]>,
    pub(super) offset: Option<Id>,
    /// One for each texel of a gather.
    pub(super) offsets: Option<Id>,
    sample: Option<Id>,
    pub(super) least_level: Option<Id>,
}

impl ImageOperands {
    /// Reads those whose mask is at `position`. They follow it in the order of its bits.
    pub(super) fn read(inst: Instruction<'_>, mut position: usize) -> Result<Self> {
        let (mask, mut operands) =
            (inst.operands.get(position).copied().unwrap_or(0), Self::default());
        let mut next = || {
            position += 1;
            inst.word(position)
        };
        for bit in Mask::from_bits_truncate(mask).iter() {
            match bit {
                Mask::BIAS => operands.bias = Some(next()?),
                Mask::LOD => operands.level = Some(next()?),
                Mask::GRAD => operands.gradient = Some([next()?, next()?]),
                Mask::CONST_OFFSET | Mask::OFFSET => operands.offset = Some(next()?),
                Mask::CONST_OFFSETS | Mask::OFFSETS => operands.offsets = Some(next()?),
                Mask::SAMPLE => operands.sample = Some(next()?),
                Mask::MIN_LOD => operands.least_level = Some(next()?),
                Mask::MAKE_TEXEL_AVAILABLE | Mask::MAKE_TEXEL_VISIBLE => _ = next()?,
                _ => {}
            }
        }
        Ok(operands)
    }
}

/// The first `count` components. SPIR-V allows more than are needed.
pub(super) fn leading(mut components: Components, count: usize) -> Result<Components> {
    if components.len() < count {
        return Err(malformed!(
            "the image takes {count} components here, not {}",
            components.len()
        ));
    }
    components.truncate(count);
    Ok(components)
}

impl Lowering<'_, '_> {
    /// The image and the sampler of a sampled image.
    pub(super) fn sampled_image(&mut self, id: Id) -> Result<[Pointer; 2]> {
        match self.operand(id)? {
            Operand::Sampled(pair) => Ok(*pair),
            Operand::Pointer(combined) => Ok([(*combined).clone(), *combined]),
            _ => Err(malformed!("%{id} is not a sampled image")),
        }
    }

    pub(super) fn open_image(&mut self, pointer: &Pointer) -> Result<(ResourceHandle, Image)> {
        let (Kind::Image(image) | Kind::SampledImage(image)) = self.globals.ty(pointer.ty)?.kind
        else {
            return Err(malformed!("%{} is not an image", pointer.variable.id));
        };
        Ok((self.open_resource(pointer, Part::View)?.0, image))
    }

    fn image_operand(&mut self, id: Id) -> Result<(ResourceHandle, Image)> {
        let [image, _] = self.sampled_image(id)?;
        self.open_image(&image)
    }

    fn sign_of(&self, image: Image) -> Result<Sign> {
        let is_unsigned =
            matches!(self.globals.ty(image.component)?.kind, Kind::Int { is_signed: false });
        Ok(if is_unsigned { Sign::Unsigned } else { Sign::Signed })
    }

    /// A result of type `ty` from a texel. That of a sparse instruction starts with a residency code.
    pub(super) fn texel_result(
        &mut self,
        image: Image,
        channels: &[Value],
        reads: &[Values],
        ty: ir::Type,
    ) -> Result<Value> {
        if self.cx.vector_len(ty).is_none() && self.cx.member_count(ty) == Some(2) {
            let [Some(code), Some(texel)] = [0, 1].map(|it| {
                self.cx
                    .member_type(ty, it)
                    .filter(|&it| self.cx.number_bits(self.cx.scalar_type(it)).is_some())
            }) else {
                return Err(malformed!("a sparse result is a code and a texel"));
            };
            let mut is_mapped = self.b.value(true);
            for read in reads {
                let is_this_mapped = read.is_mapped(&mut self.b);
                is_mapped = self.b.and(is_mapped, is_this_mapped);
            }
            let parts = [
                self.convert(is_mapped, Sign::Unsigned, code),
                self.texel_result(image, channels, reads, texel)?,
            ];
            return Ok(self.b.aggregate(ty, &parts));
        }
        let (scalar, sign, mut components) =
            (self.cx.scalar_type(ty), self.sign_of(image)?, Components::new());
        for position in 0..self.cx.vector_len(ty).unwrap_or(1) as usize {
            // An image of one channel is declared as such, and reads as (r, 0, 0, 1).
            let channel =
                channels.get(position).copied().unwrap_or(self.b.value(u32::from(position == 3)));
            components.push(self.convert(channel, sign, scalar));
        }
        Ok(self.b.math().from_scalars(ty, &components))
    }

    pub(super) fn is_resident(&mut self, inst: Instruction<'_>) -> Result<Value> {
        let code = self.word(inst.word(2)?)?;
        Ok(self.b.icmp(IntPredicate::Ne, code, 0u32))
    }

    pub(super) fn texel_address(
        &mut self,
        handle: ResourceHandle,
        coordinates: Components,
    ) -> Result<Components> {
        leading(coordinates, Geometry::of(handle.info().kind()).coordinates())
    }

    pub(super) fn read_texel(&mut self, inst: Instruction<'_>, ty: ir::Type) -> Result<Value> {
        let ((handle, image), operands, word) =
            (self.image_operand(inst.word(2)?)?, ImageOperands::read(inst, 4)?, self.cx.i32());
        let mut address = self.components(inst.word(3)?, word)?;
        if image.dim == Dim::DimSubpassData {
            address = self.attachment_address(handle)?;
        }
        let mut address = self.texel_address(handle, address)?;
        if let Some(offset) = operands.offset {
            for (coordinate, step) in address.iter_mut().zip(self.components(offset, word)?) {
                *coordinate = self.b.add(*coordinate, step);
            }
        }
        let has_levels = !image.is_storage && !image.is_multisample && image.dim != Dim::DimBuffer;
        let level =
            operands.level.filter(|_| has_levels).map(|level| self.word(level)).transpose()?;
        let sample = operands.sample.map(|sample| self.word(sample)).transpose()?;
        let fetch = handle.fetch(&mut self.b, &address[..]);
        let texel = match (level, sample) {
            (_, Some(sample)) => fetch.sample(sample).emit(),
            (Some(level), None) => fetch.level(level).emit(),
            (None, None) => fetch.emit(),
        };
        self.texel_result(image, &texel, std::slice::from_ref(&texel), ty)
    }

    /// An input attachment is read at the fragment's own pixel.
    fn attachment_address(&mut self, handle: ResourceHandle) -> Result<Components> {
        let mut address = Components::new();
        for axis in 0..2 {
            let centre = self.implied_built_in(BuiltIn::FragCoord, axis)?;
            address.push(self.b.fptoui(centre, self.cx.i32()));
        }
        if Geometry::of(handle.info().kind()).is_array {
            address.push(self.implied_built_in(BuiltIn::ViewIndex, 0)?);
        }
        Ok(address)
    }

    pub(super) fn write_texel(&mut self, inst: Instruction<'_>) -> Result<()> {
        let ([image, coordinates, texel], operands) =
            (inst.words()?, ImageOperands::read(inst, 3)?);
        let (handle, image) = self.image_operand(image)?;
        if operands.level.is_some() {
            return Err(Error::lacking("writes to a chosen level of an image"));
        }
        let address = self.components(coordinates, self.cx.i32())?;
        let address = self.texel_address(handle, address)?;
        let element =
            handle.info().element().ok_or_else(|| malformed!("the image has no texels"))?;
        let (texel, ty) = (self.value(texel)?, component_type(self.cx, element.component()));
        let texel = self.convert(texel, self.sign_of(image)?, ty);
        let mut channels = self.b.math().members(texel);
        channels.resize(element.count().into(), self.cx.zero(ty).into());
        match operands.sample.map(|sample| self.word(sample)).transpose()? {
            Some(sample) => handle.store_sample(&mut self.b, &address[..], sample, &channels[..]),
            None => handle.store(&mut self.b, &address[..], &channels[..]),
        }
        Ok(())
    }

    pub(super) fn query_image(&mut self, inst: Instruction<'_>, ty: ir::Type) -> Result<Value> {
        let (handle, image) = self.image_operand(inst.word(2)?)?;
        let mut answer = match inst.op {
            Op::ImageQueryLevels => Components::from_elem(handle.level_count(&mut self.b), 1),
            Op::ImageQuerySamples => Components::from_elem(handle.sample_count(&mut self.b), 1),
            Op::ImageQuerySizeLod if !image.is_storage => {
                let level = self.word(inst.word(3)?)?;
                Components::from_slice(&handle.level_size(&mut self.b, level))
            }
            _ => Components::from_slice(&handle.size(&mut self.b)),
        };
        if let [_, _, layers] = &mut answer[..]
            && image.is_storage
            && image.dim == Dim::DimCube
        {
            *layers = self.b.udiv(*layers, CUBE_FACES);
        }
        let mut answer = leading(answer, self.cx.vector_len(ty).unwrap_or(1) as usize)?;
        for number in &mut answer {
            *number = self.convert(*number, Sign::Unsigned, ty);
        }
        Ok(self.b.math().from_scalars(ty, &answer))
    }
}
