//! The instructions that go through a sampler.

use dxil::ShaderModel;
use dxil::ir::{self, Value};
use dxil::lower::{Components, LowerExt, Sign};
use dxil::resources::{Geometry, ResourceHandle, Values};
use spirv::Op;

use super::Lowering;
use super::images::{ImageOperands, leading};
use crate::error::{Error, Result, malformed};
use crate::globals::Kind;
use crate::module::{Id, Instruction};
use crate::resources::Part;

/// The offsets that an instruction of Direct3D can hold.
const IMMEDIATE_OFFSETS: std::ops::Range<i64> = -8..8;

#[derive(Clone, Copy)]
pub(super) struct Form {
    compares: bool,
    projects: bool,
    gathers: bool,
}

pub(super) fn form(op: Op) -> Option<Form> {
    let (compares, projects, gathers) = match op {
        Op::ImageSampleImplicitLod
        | Op::ImageSampleExplicitLod
        | Op::ImageSparseSampleImplicitLod
        | Op::ImageSparseSampleExplicitLod => (false, false, false),
        Op::ImageSampleDrefImplicitLod
        | Op::ImageSampleDrefExplicitLod
        | Op::ImageSparseSampleDrefImplicitLod
        | Op::ImageSparseSampleDrefExplicitLod => (true, false, false),
        Op::ImageSampleProjImplicitLod | Op::ImageSampleProjExplicitLod => (false, true, false),
        Op::ImageSampleProjDrefImplicitLod | Op::ImageSampleProjDrefExplicitLod => {
            (true, true, false)
        }
        Op::ImageGather | Op::ImageSparseGather => (false, false, true),
        Op::ImageDrefGather | Op::ImageSparseDrefGather => (true, false, true),
        _ => return None,
    };
    Some(Form { compares, projects, gathers })
}

/// What a sample and a gather both take.
struct Request {
    texture: ResourceHandle,
    sampler: ResourceHandle,
    coordinates: Components,
    reference: Option<Value>,
}

impl Lowering<'_, '_> {
    fn float(&mut self, id: Option<Id>) -> Result<Option<Value>> {
        let value = id.map(|id| self.value(id)).transpose()?;
        Ok(value.map(|value| self.convert(value, Sign::Signed, self.cx.f32())))
    }

    pub(super) fn sample(
        &mut self,
        inst: Instruction<'_>,
        form: Form,
        ty: ir::Type,
    ) -> Result<Value> {
        let [image, sampler] = self.sampled_image(inst.word(2)?)?;
        let (texture, image) = self.open_image(&image)?;
        let sampler = self.open_resource(&sampler, Part::Sampler { compares: form.compares })?.0;
        let operands = ImageOperands::read(inst, 4 + usize::from(form.compares || form.gathers))?;
        let count = Geometry::of(texture.info().kind()).coordinates();
        let coordinates = self.components(inst.word(3)?, self.cx.f32())?;
        let mut coordinates = leading(coordinates, count + usize::from(form.projects))?;
        let mut reference = self.float(form.compares.then(|| inst.word(4)).transpose()?)?;
        if let Some(divisor) = form.projects.then(|| coordinates.pop()).flatten() {
            for value in coordinates.iter_mut().chain(&mut reference) {
                *value = self.b.fdiv(*value, divisor);
            }
        }
        let request = Request { texture, sampler, coordinates, reference };
        if form.gathers {
            let channel = if form.compares { 0 } else { self.globals.integer(inst.word(4)?)? };
            let (texels, reads) = self.gather(&request, channel, &operands)?;
            return self.texel_result(image, &texels, &reads, ty);
        }
        if matches!(self.globals.ty(image.component)?.kind, Kind::Int { .. }) {
            self.input.require(ShaderModel::V6_7, "sampling an image of integers")?;
        }
        let texel = self.filter(&request, &operands)?;
        self.texel_result(image, &texel, std::slice::from_ref(&texel), ty)
    }

    fn filter(&mut self, request: &Request, operands: &ImageOperands) -> Result<Values> {
        let (cx, axes) = (self.cx, Geometry::of(request.texture.info().kind()).axes);
        let (level, least_level) = (self.float(operands.level)?, self.float(operands.least_level)?);
        // The validator refuses a constant bias outside the range that Direct3D clamps it to.
        let bias = self.float(operands.bias)?.map(|bias| {
            cx.as_float(bias).map_or(bias, |it| self.b.value((it as f32).clamp(-16.0, 15.99)))
        });
        let mut gradient = Vec::new();
        for id in operands.gradient.into_iter().flatten() {
            gradient.push(leading(self.components(id, cx.f32())?, axes)?);
        }
        let offset = operands.offset.map(|offset| self.components(offset, cx.i32())).transpose()?;
        if let Some(step) = offset
            .iter()
            .flatten()
            .filter_map(|&step| cx.as_int(step))
            .find(|step| !IMMEDIATE_OFFSETS.contains(step))
        {
            return Err(Error::lacking(format_args!(
                "texel offset of {step}: they go from -8 to 7"
            )));
        }
        if level.is_none() && gradient.is_empty() {
            self.require_derivatives()?;
        }
        if request.reference.is_some() && (bias.is_some() || !gradient.is_empty()) {
            self.input.require(ShaderModel::V6_8, "a comparison with a bias or a gradient")?;
        } else if request.reference.is_some()
            && level.is_some_and(|level| cx.as_float(level) != Some(0.0))
        {
            self.input.require(ShaderModel::V6_7, "a comparison at a level other than 0")?;
        }

        let mut sample =
            request.texture.sample(&mut self.b, request.sampler, &request.coordinates[..]);
        if let Some(reference) = request.reference {
            sample = sample.compare(reference);
        }
        if let Some(offset) = offset {
            sample = sample.offset(&offset[..]);
        }
        if let Some(least_level) = least_level {
            sample = sample.clamp(least_level);
        }
        Ok(match (level, bias, &gradient[..]) {
            (Some(level), ..) => sample.level(level).emit(),
            (_, Some(bias), _) => sample.bias(bias).emit(),
            (.., [x, y]) => sample.gradient(&x[..], &y[..]).emit(),
            _ => sample.emit(),
        })
    }

    /// Gives the four texels, and the reads that they came from.
    fn gather(
        &mut self,
        request: &Request,
        channel: u32,
        operands: &ImageOperands,
    ) -> Result<(Components, Vec<Values>)> {
        if operands.bias.or(operands.level).is_some() {
            return Err(Error::lacking("gathers from a chosen level"));
        }
        let offsets = match (operands.offsets, operands.offset) {
            (Some(each), _) => self
                .value(each)
                .map(|each| self.b.math().members(each))?
                .into_iter()
                .map(Some)
                .collect(),
            (None, one) => vec![one.map(|one| self.value(one)).transpose()?],
        };
        let mut reads = Vec::new();
        for offset in offsets.into_iter().take(4) {
            let offset = offset.map(|offset| self.convert(offset, Sign::Signed, self.cx.i32()));
            let mut gather = request
                .texture
                .gather(&mut self.b, request.sampler, &request.coordinates[..])
                .channel(channel);
            if let Some(reference) = request.reference {
                gather = gather.compare(reference);
            }
            if let Some(offset) = offset {
                gather = gather.offset(offset);
            }
            reads.push(gather.emit());
        }
        let texels = match &reads[..] {
            [all] => Components::from_slice(all),
            // Each offset names the texel that a gather gives last.
            [_, _, _, _] => reads.iter().map(|read| read[3]).collect(),
            _ => return Err(malformed!("a gather takes one offset or four")),
        };
        Ok((texels, reads))
    }

    pub(super) fn query_level_of_detail(
        &mut self,
        inst: Instruction<'_>,
        ty: ir::Type,
    ) -> Result<Value> {
        self.require_derivatives()?;
        let [image, sampler] = self.sampled_image(inst.word(2)?)?;
        let (texture, image) = self.open_image(&image)?;
        // Either kind of sampler serves, so it is the one that the samples use.
        let compares = image.is_depth || self.shared.resources.compares(sampler.variable.id);
        if compares {
            self.input
                .require(ShaderModel::V6_8, "the level of detail for a comparison sampler")?;
        }
        let sampler = self.open_resource(&sampler, Part::Sampler { compares })?.0;
        let coordinates = self.components(inst.word(3)?, self.cx.f32())?;
        let coordinates = leading(coordinates, Geometry::of(texture.info().kind()).axes)?;
        let accessed = texture.level_of_detail(&mut self.b, sampler, &coordinates[..]);
        let computed = texture.unclamped_level_of_detail(&mut self.b, sampler, &coordinates[..]);
        let levels = self.b.math().vector(&[accessed, computed]);
        Ok(self.convert(levels, Sign::Signed, ty))
    }
}
