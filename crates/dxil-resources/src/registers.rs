//! A table's registers: overlaps, and finding free ones.

use std::collections::{BTreeMap, HashMap};

use dxil_core::ResourceClass;

use crate::error::{Error, ErrorKind, Result};
use crate::{Binding, Resource, ResourceTable};

/// Registers.
impl ResourceTable {
    /// Pairs of resources that share a register. Each resource that overlaps an earlier range comes second
    /// in one pair.
    pub fn overlaps(&self) -> Vec<(&Resource, &Resource)> {
        let mut bound: Vec<_> =
            self.iter().filter(|resource| resource.binding.last_register().is_some()).collect();
        bound.sort_by_key(|resource| {
            (resource.class(), resource.binding.space(), resource.binding.register())
        });
        let mut pairs = Vec::new();
        for space in
            bound.chunk_by(|a, b| (a.class(), a.binding.space()) == (b.class(), b.binding.space()))
        {
            let mut farthest = space[0];
            for &next in &space[1..] {
                if farthest.binding.overlaps(next.binding) {
                    pairs.push((farthest, next));
                }
                if next.binding.last_register() > farthest.binding.last_register() {
                    farthest = next;
                }
            }
        }
        pairs
    }

    /// Gives each resource that has no register the lowest free ones of its space, or else of `default_space`.
    /// An unbounded array starts after all others.
    ///
    /// [`finish`](Self::finish) does this with space 0, except in a library, which may leave it to a linker.
    ///
    /// # Errors
    ///
    /// If there is no room for one. The table is then unchanged.
    pub fn assign_registers(&mut self, default_space: u32) -> Result<()> {
        if self.iter().all(|resource| resource.binding.register().is_some()) {
            return Ok(());
        }
        let mut registers = Registers::default();
        self.iter().for_each(|resource| registers.take(resource.class(), resource.binding));
        let mut waiting: Vec<_> =
            self.iter().enumerate().filter(|(_, r)| r.binding.register().is_none()).collect();
        waiting.sort_by_key(|(_, resource)| resource.binding.count().is_none());
        let mut bindings: Vec<Binding> = self.iter().map(Resource::binding).collect();
        for (position, resource) in waiting {
            let binding = registers.assign(resource.class(), resource.binding, default_space);
            let no_room = || {
                Error::new(ErrorKind::Range, format!("there are no free registers for {resource}"))
            };
            bindings[position] = binding.ok_or_else(no_room)?;
        }
        self.set_bindings(bindings);
        Ok(())
    }

    /// Checks that each range has registers, fits in 32 bits and overlaps no other.
    pub(crate) fn check_bindings(&self) -> Result<()> {
        for resource in self.iter() {
            let fault = match resource.binding {
                binding if binding.count() == Some(0) => "is an array of no resources",
                binding if binding.register().is_some() && binding.last_register().is_none() => {
                    "runs past the last register"
                }
                _ => continue,
            };
            return Err(Error::new(ErrorKind::Range, format!("{resource} {fault}")));
        }
        match self.overlaps().first() {
            Some((first, second)) => {
                Err(Error::new(ErrorKind::Overlap, format!("{second} overlaps {first}")))
            }
            None => Ok(()),
        }
    }
}

/// The taken registers of every class and space.
#[derive(Clone, Debug, Default)]
struct Registers(HashMap<(ResourceClass, u32), Space>);

impl Registers {
    /// Marks a binding's registers as taken, if it has any.
    fn take(&mut self, class: ResourceClass, binding: Binding) {
        if let (Some(space), Some(first), Some(last)) =
            (binding.space(), binding.register(), binding.last_register())
        {
            self.0.entry((class, space)).or_default().take(first.into(), u64::from(last) + 1);
        }
    }

    /// Takes the lowest free registers for a binding that has none, or gives `None` if there is no room.
    fn assign(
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
