//! Sampling, loading, storing and measuring textures.

use dxil::ir::Value;
use dxil::lower::{Atomic, Components, LowerExt, Overflow, Sign};
use dxil::resources::ResourceHandle;
use naga::{AtomicFunction, Expression, ImageQuery, SampleLevel};

use super::{Expr, Lowering, Operand, sign};
use crate::error::{Error, Result};

/// A [`SampleLevel`], with its operands evaluated.
enum Level {
    Implicit,
    Exact(Value),
    Bias(Value),
    Gradient(Components, Components),
}

impl Lowering<'_, '_> {
    pub(super) fn handle(&mut self, expr: Expr) -> Result<ResourceHandle> {
        match self.operand(expr)? {
            Operand::Resource(handle) => Ok(handle),
            _ => Err(Error::invalid("an operand is not a resource")),
        }
    }

    /// A layer or a level, which may be an integer, as the `float` that sampling takes.
    fn float(&mut self, expr: Expr) -> Result<Value> {
        let (value, from, ty) =
            (self.value(expr)?, sign(self.component(expr)?), self.b.context().f32());
        Ok(self.b.math().convert(value, from, ty, Sign::Signed, Overflow::Undefined))
    }

    fn texel_address(&mut self, coordinate: Expr, layer: Option<Expr>) -> Result<Components> {
        let coordinate = self.word(coordinate)?;
        let mut address = self.b.math().members(coordinate);
        address.extend(layer.map(|layer| self.word(layer)).transpose()?);
        Ok(address)
    }

    /// Evaluates an `ImageSample`, an `ImageLoad` or an `ImageQuery`.
    pub(super) fn read_image(&mut self, expr: Expr) -> Result<Value> {
        let ty = self.type_of(expr)?;
        let len = self.b.context().vector_len(ty).unwrap_or(1) as usize;
        let components = match self.function.expressions[expr] {
            Expression::ImageQuery { image, query } => self.query(image, query)?,
            Expression::ImageLoad { image, coordinate, array_index, sample, level } => {
                let address = self.texel_address(coordinate, array_index)?;
                self.fetch(image, &address, level, sample)?
            }
            ref sample => self.sample(sample)?,
        };
        Ok(self.b.math().from_scalars(ty, &components[..len]))
    }

    /// The answer comes first; a size is followed by the number of layers.
    fn query(&mut self, image: Expr, query: ImageQuery) -> Result<Components> {
        let image = self.handle(image)?;
        Ok(match query {
            ImageQuery::Size { level: None } => Components::from_slice(&image.size(&mut self.b)),
            ImageQuery::Size { level: Some(level) } => {
                let level = self.word(level)?;
                Components::from_slice(&image.level_size(&mut self.b, level))
            }
            ImageQuery::NumLayers => image.size(&mut self.b).iter().rev().copied().collect(),
            ImageQuery::NumLevels => Components::from_elem(image.level_count(&mut self.b), 1),
            ImageQuery::NumSamples => Components::from_elem(image.sample_count(&mut self.b), 1),
        })
    }

    fn fetch(
        &mut self,
        image: Expr,
        address: &[Value],
        level: Option<Expr>,
        sample: Option<Expr>,
    ) -> Result<Components> {
        let (cx, image) = (self.b.context(), self.handle(image)?);
        let level = level.map(|level| self.word(level)).transpose()?;
        let sample = sample.map(|sample| self.word(sample)).transpose()?;
        let fetch = image.fetch(&mut self.b, address);
        let texel = match (level, sample) {
            (_, Some(sample)) => fetch.sample(sample).emit(),
            (Some(level), None) => fetch.level(level).emit(),
            (None, None) => fetch.emit(),
        };
        // A format of one channel is declared as such, and WGSL reads it as (r, 0, 0, 1).
        let &[red] = &texel[..] else { return Ok(Components::from_slice(&texel)) };
        let ty = self.b.type_of(red);
        let one =
            if cx.float_bits(ty).is_some() { cx.const_float(ty, 1.0) } else { cx.const_int(ty, 1) };
        Ok(Components::from_slice(&[red, cx.zero(ty).into(), cx.zero(ty).into(), one.into()]))
    }

    fn sample(&mut self, expression: &Expression) -> Result<Components> {
        let &Expression::ImageSample {
            image,
            sampler,
            gather,
            coordinate,
            array_index,
            offset,
            level,
            depth_ref,
            clamp_to_edge,
        } = expression
        else {
            return Err(Error::invalid("an expression does not read a texture"));
        };
        let (image, sampler) = (self.handle(image)?, self.handle(sampler)?);
        let mut coordinates = self.components(coordinate)?;
        if clamp_to_edge {
            self.keep_off_edges(image, &mut coordinates);
        }
        coordinates.extend(array_index.map(|layer| self.float(layer)).transpose()?);
        let offset = offset.map(|offset| self.texel_offset(offset)).transpose()?;
        let reference = depth_ref.map(|reference| self.value(reference)).transpose()?;

        if let Some(channel) = gather {
            let mut gather =
                image.gather(&mut self.b, sampler, &coordinates[..]).channel(channel.index());
            if let Some(offset) = offset {
                gather = gather.offset(&offset[..]);
            }
            if let Some(reference) = reference {
                gather = gather.compare(reference);
            }
            return Ok(Components::from_slice(&gather.emit()));
        }

        let level = match level {
            SampleLevel::Auto => Level::Implicit,
            SampleLevel::Zero => Level::Exact(self.b.value(0.0f32)),
            SampleLevel::Exact(level) => Level::Exact(self.float(level)?),
            SampleLevel::Bias(bias) => Level::Bias(self.bias(bias)?),
            SampleLevel::Gradient { x, y } => {
                Level::Gradient(self.components(x)?, self.components(y)?)
            }
        };
        let mut sample = image.sample(&mut self.b, sampler, &coordinates[..]);
        if let Some(offset) = offset {
            sample = sample.offset(&offset[..]);
        }
        if let Some(reference) = reference {
            sample = sample.compare(reference);
        }
        let sample = match level {
            Level::Implicit => sample,
            Level::Exact(level) => sample.level(level),
            Level::Bias(bias) => sample.bias(bias),
            Level::Gradient(x, y) => sample.gradient(&x[..], &y[..]),
        };
        Ok(Components::from_slice(&sample.emit()))
    }

    /// naga does not check the range that WGSL and Direct3D give an offset.
    fn texel_offset(&mut self, offset: Expr) -> Result<Components> {
        let (components, cx) = (self.components(offset)?, self.b.context());
        match components
            .iter()
            .filter_map(|&component| cx.as_int(component))
            .find(|by| !(-8..8).contains(by))
        {
            Some(by) => Err(Error::invalid(&format!("a texel offset is from -8 to 7, not {by}"))),
            None => Ok(components),
        }
    }

    /// WGSL clamps a bias to this range, and the validator refuses a constant outside it.
    fn bias(&mut self, bias: Expr) -> Result<Value> {
        let (bias, low, high) = (self.value(bias)?, self.b.value(-16.0f32), self.b.value(15.99f32));
        Ok(self.b.math().clamp(Sign::Signed, bias, low, high))
    }

    /// Keeps coordinates half a texel inside the texture, so that filtering never wraps around.
    fn keep_off_edges(&mut self, image: ResourceHandle, coordinates: &mut [Value]) {
        let b = &mut self.b;
        for (coordinate, &texels) in coordinates.iter_mut().zip(image.size(b).iter()) {
            let texels = b.uitofp(texels, b.context().f32());
            let low = b.fdiv(0.5f32, texels);
            let high = b.fsub(1.0f32, low);
            *coordinate = b.math().clamp(Sign::Signed, *coordinate, low, high);
        }
    }

    pub(super) fn image_store(
        &mut self,
        image: Expr,
        coordinate: Expr,
        layer: Option<Expr>,
        value: Expr,
    ) -> Result<()> {
        let (image, address, texel) =
            (self.handle(image)?, self.texel_address(coordinate, layer)?, self.components(value)?);
        let channels = image.info().element().map_or(texel.len(), |element| element.count().into());
        image.store(&mut self.b, &address[..], &texel[..channels]);
        Ok(())
    }

    pub(super) fn image_atomic(
        &mut self,
        image: Expr,
        coordinate: Expr,
        layer: Option<Expr>,
        fun: AtomicFunction,
        value: Expr,
    ) -> Result<()> {
        let (image, address) = (self.handle(image)?, self.texel_address(coordinate, layer)?);
        let ty = self.type_of(value)?;
        self.require_atomics(ty)?;
        let texel = Atomic::resource(&mut self.b, image, &address[..], ty);
        self.atomic(&texel, fun, value, None)
    }
}
