//! A table's registers: overlaps, and finding free ones.

use std::ops::Range;

use dxil_core::ResourceClass;
use hashbrown::HashMap;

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
        let mut registers = FreeRegisters::beside(self);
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

/// The free registers of every class and space.
struct FreeRegisters(HashMap<(ResourceClass, u32), Gaps>);

impl FreeRegisters {
    fn beside(table: &ResourceTable) -> Self {
        let mut taken = HashMap::<_, Vec<_>>::default();
        for resource in table.iter() {
            let binding = resource.binding;
            if let (Some(space), Some(first), Some(last)) =
                (binding.space(), binding.register(), binding.last_register())
            {
                let run = first.into()..u64::from(last) + 1;
                taken.entry((resource.class(), space)).or_default().push(run);
            }
        }
        Self(taken.into_iter().map(|(key, runs)| (key, Gaps::between(runs))).collect())
    }

    /// Takes the lowest free registers for a binding that has none, or gives `None` if there is no room.
    fn assign(
        &mut self,
        class: ResourceClass,
        binding: Binding,
        default_space: u32,
    ) -> Option<Binding> {
        let space = binding.space().unwrap_or(default_space);
        let gaps = self.0.entry((class, space)).or_insert_with(|| Gaps::between(Vec::new()));
        // Only the last gap holds this many, and it then has none left in 32 bits.
        let count = binding.count().map_or(1 << u32::BITS, u64::from);
        let placed = Binding::new(space, gaps.take(count).try_into().ok()?);
        let placed = binding.count().map_or(placed.unbounded(), |count| placed.array(count));
        placed.last_register().map(|_| placed)
    }
}

/// The free runs of one space, in order. The last has no end.
struct Gaps {
    starts: Vec<u64>,
    /// A tree whose leaves are the gaps' sizes, where node `n` holds the greater of `2n` and `2n + 1`. It leads
    /// to the first gap that is large enough, past any number that are not.
    sizes: Vec<u64>,
}

impl Gaps {
    fn between(mut taken: Vec<Range<u64>>) -> Self {
        taken.sort_unstable_by_key(|run| run.start);
        let leaves = (taken.len() + 1).next_power_of_two();
        let mut gaps = Self { starts: Vec::new(), sizes: vec![0; 2 * leaves] };
        let mut start = 0;
        for (gap, run) in taken.into_iter().chain(std::iter::once(u64::MAX..u64::MAX)).enumerate() {
            gaps.starts.push(start);
            gaps.resize(leaves + gap, run.start.saturating_sub(start));
            start = start.max(run.end);
        }
        gaps
    }

    /// Takes `count` registers from the start of the first gap that has them.
    fn take(&mut self, count: u64) -> u64 {
        let (leaves, mut node) = (self.sizes.len() / 2, 1);
        while node < leaves {
            node = 2 * node + usize::from(self.sizes[2 * node] < count);
        }
        self.resize(node, self.sizes[node] - count);
        let start = &mut self.starts[node - leaves];
        std::mem::replace(start, *start + count)
    }

    fn resize(&mut self, mut node: usize, size: u64) {
        self.sizes[node] = size;
        while node > 1 {
            node /= 2;
            self.sizes[node] = self.sizes[2 * node].max(self.sizes[2 * node + 1]);
        }
    }
}
