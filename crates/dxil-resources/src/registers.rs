//! Which registers are taken, and finding free ones.

use std::collections::{BTreeMap, HashMap};

use dxil_core::ResourceClass;

use crate::Binding;

/// The taken registers of every class and space.
#[derive(Clone, Debug, Default)]
pub(crate) struct Registers(HashMap<(ResourceClass, u32), Space>);

impl Registers {
    /// Marks a binding's registers as taken, if it has any.
    pub(crate) fn take(&mut self, class: ResourceClass, binding: Binding) {
        if let (Some(space), Some(first), Some(last)) =
            (binding.space(), binding.register(), binding.last_register())
        {
            self.0.entry((class, space)).or_default().take(first.into(), u64::from(last) + 1);
        }
    }

    /// Takes the lowest free registers for a binding that has none, or gives `None` if there is no room.
    pub(crate) fn assign(
        &mut self,
        class: ResourceClass,
        binding: Binding,
        default_space: u32,
    ) -> Option<Binding> {
        let space = binding.space().unwrap_or(default_space);
        let first = self.0.entry((class, space)).or_default().find(binding.count());
        let placed = Binding::new(space, first.try_into().ok()?);
        let placed = binding.count().map_or(placed.unbounded(), |count| placed.array(count));
        placed.last_register()?;
        self.take(class, placed);
        Some(placed)
    }
}

#[derive(Clone, Debug, Default)]
struct Space {
    /// Runs that neither overlap nor touch, from their start to one past their end.
    taken: BTreeMap<u64, u64>,
    /// For a size, the register below which no gap of that size is left, so that no search repeats.
    searched: BTreeMap<u32, u64>,
}

impl Space {
    fn take(&mut self, mut start: u64, mut end: u64) {
        while let Some((&run, &run_end)) = self.taken.range(..=end).next_back()
            && run_end >= start
        {
            self.taken.remove(&run);
            (start, end) = (start.min(run), end.max(run_end));
        }
        self.taken.insert(start, end);
    }

    fn find(&mut self, count: Option<u32>) -> u64 {
        let Some(count) = count else {
            return self.taken.last_key_value().map_or(0, |(_, end)| *end);
        };
        let floor = self.searched.range(..=count).next_back().map_or(0, |(_, floor)| *floor);
        let mut first =
            self.taken.range(..=floor).next_back().map_or(floor, |(_, end)| floor.max(*end));
        for (&start, &end) in self.taken.range(first..) {
            if start - first >= count.into() {
                break;
            }
            first = end;
        }
        self.searched.insert(count, first);
        first
    }
}
