//! A table's registers: overlaps, and finding free ones.

use dxil_core::ResourceClass;
use hashbrown::HashMap;

use crate::error::{Error, ErrorKind, Result};
use crate::{Binding, Resource, ResourceTable};

/// Registers.
impl ResourceTable {
    /// Pairs of resources that share a register. Each resource that overlaps an earlier range comes second
    /// in one pair.
    pub fn overlaps(&self) -> Vec<(&Resource, &Resource)> {
        let mut pairs = Vec::new();
        for space in self.sorted_by_register().chunk_by(share_a_space) {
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
        let mut registers = FreeRegisters::new(self);
        let unassigned = self.iter().enumerate().filter(|(_, it)| it.binding.register().is_none());
        let (bounded, unbounded): (Vec<_>, Vec<_>) =
            unassigned.partition(|(_, it)| it.binding.count().is_some());
        let mut bindings: Vec<Binding> = self.iter().map(Resource::binding).collect();
        for (position, resource) in bounded.into_iter().chain(unbounded) {
            let binding = registers.assign(resource.class(), resource.binding, default_space);
            let no_room = || {
                Error::new(ErrorKind::Range, format!("there are no free registers for {resource}"))
            };
            bindings[position] = binding.ok_or_else(no_room)?;
        }
        self.set_bindings(bindings);
        Ok(())
    }

    /// The resources that have a valid range, sorted by class, space and first register.
    fn sorted_by_register(&self) -> Vec<&Resource> {
        let mut bound =
            Vec::from_iter(self.iter().filter(|it| it.binding.last_register().is_some()));
        dxil_core::sort_by_key(&mut bound, |it| {
            (it.class(), it.binding.space(), it.binding.register())
        });
        bound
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

fn share_a_space(a: &&Resource, b: &&Resource) -> bool {
    (a.class(), a.binding.space()) == (b.class(), b.binding.space())
}

/// The free registers of every class and space.
struct FreeRegisters(HashMap<(ResourceClass, u32), Gaps>);

impl FreeRegisters {
    fn new(table: &ResourceTable) -> Self {
        let sorted = table.sorted_by_register();
        let gaps = |taken: &[&Resource]| {
            Some(((taken[0].class(), taken[0].binding.space()?), Gaps::between(taken)))
        };
        Self(sorted.chunk_by(share_a_space).filter_map(gaps).collect())
    }

    /// Takes the lowest free registers for a binding that has none, or gives `None` if there is no room.
    fn assign(
        &mut self,
        class: ResourceClass,
        binding: Binding,
        default_space: u32,
    ) -> Option<Binding> {
        let space = binding.space().unwrap_or(default_space);
        let gaps = self.0.entry((class, space)).or_insert_with(|| Gaps::between(&[]));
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
    /// A max segment tree over the gaps' sizes: node `n` holds the greater of `2n` and `2n + 1`. It finds the
    /// first fit in logarithmic time.
    sizes: Vec<u64>,
}

impl Gaps {
    /// `taken` is sorted by first register.
    fn between(taken: &[&Resource]) -> Self {
        let runs = taken.iter().filter_map(|it| {
            Some(it.binding.register()?.into()..u64::from(it.binding.last_register()?) + 1)
        });
        let leaves = (taken.len() + 1).next_power_of_two();
        let mut gaps = Self { starts: Vec::new(), sizes: vec![0; 2 * leaves] };
        let mut start = 0;
        for (gap, run) in runs.chain(std::iter::once(u64::MAX..u64::MAX)).enumerate() {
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
