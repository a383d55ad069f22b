//! The registers that each element binds, in one sorted list for the overlap and coverage checks.

use std::fmt;

use dxil_core::ResourceClass;

use crate::{Location, Place, RootElement, RootSignature, Visibility};

/// A run of registers. The order is by class, space and first register.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) struct Registers {
    pub(crate) class: ResourceClass,
    pub(crate) space: u32,
    pub(crate) first: u32,
    pub(crate) last: u32,
}

impl Registers {
    /// `count` registers, cut at the last one that exists. A count of `u32::MAX` is unbounded.
    pub(crate) fn counted(class: ResourceClass, space: u32, first: u32, count: u32) -> Self {
        let last = match count {
            u32::MAX => u32::MAX,
            _ => first.saturating_add(count.saturating_sub(1)),
        };
        Self { class, space, first, last }
    }

    pub(crate) fn same_space(self, other: Self) -> bool {
        (self.class, self.space) == (other.class, other.space)
    }
}

impl fmt::Display for Registers {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let letter = self.class.register_letter().unwrap_or('?');
        write!(f, "{letter}{}", self.first)?;
        match self.last {
            last if last == self.first => {}
            u32::MAX => f.write_str(" and up")?,
            last => write!(f, " to {letter}{last}")?,
        }
        if self.space == 0 { Ok(()) } else { write!(f, " in space {}", self.space) }
    }
}

/// What one root parameter, range or static sampler binds.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Slot {
    pub(crate) registers: Registers,
    pub(crate) visibility: Visibility,
    pub(crate) place: Place,
    /// Where the application supplies the first register.
    pub(crate) location: Location,
}

impl RootSignature {
    /// Every binding that has a register, sorted by its registers.
    pub(crate) fn sorted_slots(&self) -> Vec<Slot> {
        let mut slots =
            Vec::with_capacity(self.elements.iter().map(|it| it.ranges().len().max(1)).sum());
        let (mut parameter, mut index) = (0, 0);
        for (position, element) in self.elements.iter().enumerate() {
            let place = Place::of(position);
            let visibility = element.visibility().unwrap_or(Visibility::ALL);
            let mut single = |class, space, register, location| {
                let registers = Registers::counted(class, space, register, 1);
                slots.push(Slot { registers, visibility, place, location });
            };
            match element {
                RootElement::Flags(_) => {}
                RootElement::Constants(it) => {
                    let location = Location::Constants { parameter };
                    single(ResourceClass::CBUFFER, it.space, it.register, location);
                }
                RootElement::Descriptor(it) => {
                    single(it.class, it.space, it.register, Location::Descriptor { parameter });
                }
                RootElement::StaticSampler(it) => {
                    let location = Location::StaticSampler { index };
                    single(ResourceClass::SAMPLER, it.space, it.register, location);
                    index += 1;
                }
                RootElement::Table(table) => {
                    for (index, (it, start)) in table.placed_ranges().enumerate() {
                        if it.count > 0 {
                            let registers =
                                Registers::counted(it.class, it.space, it.register, it.count);
                            let location =
                                Location::Table { parameter, offset: start.unwrap_or(0) };
                            let place = place.with_range(index);
                            slots.push(Slot { registers, visibility, place, location });
                        }
                    }
                }
            }
            parameter += usize::from(element.is_parameter());
        }
        // Those with the same registers stay in the order of their places.
        dxil_core::sort_by_key(&mut slots, |slot| slot.registers);
        slots
    }
}
