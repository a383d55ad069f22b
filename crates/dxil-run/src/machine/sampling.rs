//! The ops that take a sampler: their operands, from a lane and its quad.

use dxil::ir::eval::{from_float, to_float, truncate};
use dxil::resources::Geometry;

use super::Machine;
use super::filtering::Lookup;
use super::handles::View;
use super::memory::read_number;
use super::registers::{Lanes, Undefined};
use crate::code::{Level, Sample, Sampled, Slot};
use crate::error::Result;
use crate::{Descriptor, Sampler};

impl Machine<'_> {
    pub(super) fn sample(&mut self, sample: &Sample) -> Result<()> {
        let (lanes, results) = (self.active(), sample.to..sample.to + 4);
        self.clear(results.clone());
        let mut without_quad = Lanes::NONE;
        self.for_each_handle(lanes, sample.texture, |this, texture, lanes| {
            let Some(view) = this.view(texture, lanes)? else { return Ok(()) };
            this.for_each_handle(lanes, sample.sampler, |this, sampler, lanes| {
                let Some(sampler) = this.sampler(sampler, lanes)? else { return Ok(()) };
                without_quad = without_quad | this.lanes_without_quad(sample, view);
                for lane in lanes.iter() {
                    let values = this.sample_lane(sample, view, &sampler, lane);
                    for (slot, value) in results.clone().zip(values) {
                        this.wave.registers.set(slot, lane, value);
                    }
                }
                Ok(())
            })
        })?;
        let undefined = (self.wave.registers.undefined_in(lanes, &sample.coordinates))
            .or(Undefined { lanes: without_quad, origin: Some(self.wave.control.step()) });
        for slot in results {
            self.wave.registers.mark(lanes, slot, undefined);
        }
        Ok(())
    }

    /// Those of `lanes` whose choice of a mip level takes coordinates that an inactive lane never computed.
    fn lanes_without_quad(&self, sample: &Sample, view: View<'_>) -> Lanes {
        let has_levels = matches!(&self.bindings.descriptors[view.position], Descriptor::Texture(it) if it.levels > 1);
        let gives_level = matches!(sample.result, Sampled::LevelOfDetail { .. });
        if !matches!(sample.level, Level::Implicit { .. }) || !(has_levels || gives_level) {
            return Lanes::NONE;
        }
        let axes = &sample.coordinates[..Geometry::of(view.kind).axes];
        let missing = self.wave.registers.undefined_in(!self.active(), axes).lanes;
        view.lanes.filter(|lane| missing.0 >> (lane & !3) & 0b111 != 0)
    }

    fn sample_lane(
        &self,
        sample: &Sample,
        view: View<'_>,
        sampler: &Sampler,
        lane: usize,
    ) -> [u64; 4] {
        let Descriptor::Texture(texture) = &self.bindings.descriptors[view.position] else {
            return [0; 4];
        };
        let get = |slot| self.wave.registers.get(slot, lane);
        let float_at = |slot: Slot, lane| to_float(self.wave.registers.get(slot, lane), 32);
        let float = |slot| float_at(slot, lane);
        let lookup = Lookup {
            texture,
            sampler,
            geometry: Geometry::of(view.kind),
            coordinates: sample.coordinates.map(float),
            offsets: sample.offsets.map(|slot| i64::from(get(slot) as i32)),
            reference: sample.reference.map(float),
        };
        let footprint = match sample.level {
            Level::Explicit(level) => lookup.at_level(float(level)),
            Level::Gradients(gradients) => lookup.footprint(gradients.map(|it| it.map(float)), 0.0),
            Level::Implicit { bias } => {
                // Coarse derivatives: from the quad's first lane to its neighbour in each direction.
                let first = lane & !3;
                let gradient = |next| {
                    std::array::from_fn(|axis| {
                        let slot = sample.coordinates[axis];
                        float_at(slot, first + next) - float_at(slot, first)
                    })
                };
                lookup.footprint([1, 2].map(gradient), float(bias))
            }
        };
        let min_level = sample.min_level.map(float);
        match sample.result {
            Sampled::Filtered => {
                lookup.filter(footprint, min_level).map(|it| sample.scalar.narrow(it))
            }
            Sampled::Gathered { channel } => {
                lookup.gather(get(channel) as usize % 4).map(|word| sample.scalar.narrow(word))
            }
            Sampled::GatheredRaw => lookup.gather_bytes().map(|bytes| {
                truncate(read_number(&bytes[..bytes.len().min(8)]), sample.scalar.bits)
            }),
            Sampled::LevelOfDetail { is_clamped } => {
                let level = match get(is_clamped) {
                    0 => footprint.level,
                    _ => lookup.existing_level(lookup.clamped(footprint.level, None)),
                };
                [from_float(level, 32); 4]
            }
        }
    }
}
