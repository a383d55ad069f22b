//! Store-to-load forwarding and dead stores, by version numbers of memory, as EarlyCSE's generations do.

use hashbrown::HashMap;

use crate::optimizer::intrinsics::PassContext;
use crate::{AddressSpace, Block, ConstantKind, Inst, InstKind, Value};

/// A version for each alias class. It changes at anything that may write to that class.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub(super) struct Versions {
    private: u32,
    other: u32,
}

#[derive(Clone, Copy)]
pub(super) struct Contents {
    pub(super) value: Value,
    pub(super) block: Block,
    version: u32,
    /// The store that put the value there, and the count of reads at that time.
    store: Option<(Inst, u32)>,
}

#[derive(Default)]
pub(super) struct Memory {
    pub(super) versions: Versions,
    newest: u32,
    /// Counts what may see a stored value: reads, and the ends of blocks.
    reads: u32,
    contents: HashMap<Value, Contents>,
}

impl Memory {
    /// A number that is the same at two places only if nothing at all is written between them.
    pub(super) fn version(&self) -> u32 {
        self.versions.private.max(self.versions.other)
    }

    /// The default space holds what is private. A generic pointer may point at anything.
    fn version_in(&self, space: AddressSpace) -> u32 {
        match space {
            AddressSpace::DEFAULT => self.versions.private,
            AddressSpace::GENERIC => self.version(),
            _ => self.versions.other,
        }
    }

    /// Starts a block from the versions at the ends of its predecessors. `None` is one that comes later.
    pub(super) fn enter(&mut self, incoming: impl Iterator<Item = Option<Versions>>) {
        self.newest += 1;
        self.reads += 1;
        let new = self.newest;
        let meet = |a, b| if a == b { a } else { new };
        let unknown = Versions { private: new, other: new };
        let met = incoming.map(|versions| versions.unwrap_or(unknown)).reduce(|a, b| Versions {
            private: meet(a.private, b.private),
            other: meet(a.other, b.other),
        });
        self.versions = met.unwrap_or(unknown);
    }

    pub(super) fn note_read(&mut self) {
        self.reads += 1;
    }

    pub(super) fn note_write(&mut self, space: AddressSpace) {
        self.newest += 1;
        if matches!(space, AddressSpace::DEFAULT | AddressSpace::GENERIC) {
            self.versions.private = self.newest;
        }
        if space != AddressSpace::DEFAULT {
            self.versions.other = self.newest;
        }
    }

    /// What was last seen at `pointer`, if nothing has been written since.
    pub(super) fn contents(&self, pointer: Value, space: AddressSpace) -> Option<Contents> {
        self.contents.get(&pointer).copied().filter(|known| known.version == self.version_in(space))
    }

    /// Records what a load gave or a store put, and returns an earlier store there that is now dead.
    pub(super) fn remember(
        &mut self,
        (pointer, space): (Value, AddressSpace),
        value: Value,
        block: Block,
        store: Option<Inst>,
    ) -> Option<Inst> {
        let store = store.map(|store| (store, self.reads));
        let new = Contents { value, block, version: self.version_in(space), store };
        let (earlier, reads) = self.contents.insert(pointer, new)?.store?;
        (reads == self.reads).then_some(earlier)
    }
}

/// The local constant variable that a constant address is in, and the indices that lead there.
fn constant_place<'a>(pcx: PassContext<'a>, pointer: Value) -> Option<(Value, &'a [Value])> {
    let cx = pcx.cx;
    let (base, path) = match cx.constant_kind(pointer.as_constant()?) {
        ConstantKind::Expr(expr) => match expr.kind() {
            InstKind::GetElementPtr { pointer, indices: [first, path @ ..], .. }
                if cx.is_zero(*first) =>
            {
                (pointer, path)
            }
            _ => return None,
        },
        _ => (pointer, &[][..]),
    };
    let def = pcx.module.variable(cx.as_variable(base)?)?;
    (def.is_constant && def.linkage.is_local()).then_some((base, path))
}

/// Whether an address is in a constant that is kept, such as `dx.break.cond`. Nothing may be concluded from it.
pub(super) fn is_marker(pcx: PassContext<'_>, pointer: Value) -> bool {
    let base = constant_place(pcx, pointer).and_then(|(base, _)| base.as_constant());
    base.is_some_and(|base| pcx.pipeline.is_kept(base))
}

/// What a constant address in a constant variable holds.
pub(super) fn constant_contents(pcx: PassContext<'_>, pointer: Value) -> Option<Value> {
    let cx = pcx.cx;
    let (base, path) = constant_place(pcx, pointer).filter(|_| !is_marker(pcx, pointer))?;
    let def = pcx.module.variable(cx.as_variable(base)?)?;
    let step = |whole, &index| cx.constant_member(whole, cx.as_uint(index)?);
    Some(path.iter().try_fold(def.initializer?, step)?.into())
}
