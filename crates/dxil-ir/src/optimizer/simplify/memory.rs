//! Store-to-load forwarding and dead stores, by version numbers of memory, as EarlyCSE's generations do.

use hashbrown::HashMap;

use crate::optimizer::intrinsics::PassContext;
use crate::{AddressSpace, Block, Body, ConstantKind, Context, Inst, InstKind, Value};

/// Private objects share this many alias classes, so that the versions stay small enough to copy for each block.
const PRIVATE_CLASSES: usize = 4;
/// How many `getelementptr`s are followed back to an object.
const MAX_STEPS: usize = 4;

/// A set of alias classes: those of private memory, then groupshared and other spaces, then resources.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) struct Classes(u8);

impl Classes {
    const PRIVATE: Self = Self((1 << PRIVATE_CLASSES) - 1);
    const SHARED: Self = Self(1 << PRIVATE_CLASSES);
    pub(super) const RESOURCES: Self = Self(2 << PRIVATE_CLASSES);
    pub(super) const NOT_PRIVATE: Self = Self(Self::SHARED.0 | Self::RESOURCES.0);
    pub(super) const ALL: Self = Self(Self::PRIVATE.0 | Self::NOT_PRIVATE.0);

    pub(super) fn is_private(self) -> bool {
        self.0 & Self::NOT_PRIVATE.0 == 0
    }

    fn members(self) -> impl Iterator<Item = usize> {
        (0..PRIVATE_CLASSES + 2).filter(move |class| self.0 >> class & 1 != 0)
    }
}

/// A version for each alias class. It changes at anything that may write to that class.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub(super) struct Versions([u32; PRIVATE_CLASSES + 2]);

#[derive(Clone, Copy)]
pub(super) struct Contents {
    pub(super) value: Value,
    pub(super) block: Block,
    version: u32,
    /// The store that put the value there, and the time of that.
    store: Option<(Inst, u32)>,
}

#[derive(Default)]
pub(super) struct Memory {
    pub(super) versions: Versions,
    /// Goes up at each write, read and block.
    clock: u32,
    /// When each class was last read. The end of a block counts as a read.
    reads: Versions,
    contents: HashMap<Value, Contents>,
    allocas: HashMap<Inst, Classes>,
}

impl Versions {
    fn newest(self, classes: Classes) -> u32 {
        classes.members().map(|class| self.0[class]).max().unwrap_or(0)
    }

    fn set(&mut self, classes: Classes, time: u32) {
        for class in classes.members() {
            self.0[class] = time;
        }
    }
}

impl Memory {
    /// Allocas take the classes in turn. Their handles would not do, as those depend on the debug info.
    pub(super) fn add_alloca(&mut self, alloca: Inst) {
        self.allocas.insert(alloca, Classes(2 << (self.allocas.len() % (PRIVATE_CLASSES - 1))));
    }

    /// What `pointer` may point into.
    pub(super) fn classes_of(&self, cx: &Context, body: &Body, mut pointer: Value) -> Classes {
        match cx.address_space(body.value_type(cx, pointer)) {
            Some(AddressSpace::DEFAULT) => {}
            Some(AddressSpace::GROUP_SHARED) => return Classes::SHARED,
            Some(AddressSpace::GENERIC) | None => return Classes::ALL,
            Some(_) => return Classes::NOT_PRIVATE,
        }
        for _ in 0..MAX_STEPS {
            match (pointer.as_inst(), body.definition(pointer)) {
                (_, Some(InstKind::GetElementPtr { pointer: base, .. })) => pointer = base,
                (Some(alloca), Some(InstKind::Alloca { .. })) => {
                    return self.allocas.get(&alloca).copied().unwrap_or(Classes::PRIVATE);
                }
                // Globals have one class, as their handles depend on what else the context holds.
                _ if pointer.as_constant().is_some() => return Classes(1),
                _ => break,
            }
        }
        Classes::PRIVATE
    }

    /// A number that is the same at two places only if nothing is written to `classes` between them.
    pub(super) fn version(&self, classes: Classes) -> u32 {
        self.versions.newest(classes)
    }

    /// Starts a block from the versions at the ends of its predecessors. `None` is one that comes later.
    pub(super) fn enter(&mut self, incoming: impl Iterator<Item = Option<Versions>>) {
        self.clock += 1;
        let unknown = Versions([self.clock; _]);
        let meet = |a: Versions, b: Versions| {
            Versions(std::array::from_fn(|class| {
                if a.0[class] == b.0[class] { a.0[class] } else { self.clock }
            }))
        };
        self.versions =
            incoming.map(|versions| versions.unwrap_or(unknown)).reduce(meet).unwrap_or(unknown);
        self.reads = unknown;
    }

    pub(super) fn note_read(&mut self, classes: Classes) {
        self.clock += 1;
        self.reads.set(classes, self.clock);
    }

    pub(super) fn note_write(&mut self, classes: Classes) {
        self.clock += 1;
        self.versions.set(classes, self.clock);
    }

    /// What was last seen at `pointer`, if nothing has been written to its classes since.
    pub(super) fn contents(&self, pointer: Value, classes: Classes) -> Option<Contents> {
        self.contents.get(&pointer).copied().filter(|known| known.version == self.version(classes))
    }

    /// Records what a load gave or a store put, and returns an earlier store there that is now dead.
    pub(super) fn remember(
        &mut self,
        (pointer, classes): (Value, Classes),
        value: Value,
        block: Block,
        store: Option<Inst>,
    ) -> Option<Inst> {
        let store = store.map(|store| (store, self.clock));
        let new = Contents { value, block, version: self.version(classes), store };
        let (earlier, time) = self.contents.insert(pointer, new)?.store?;
        (self.reads.newest(classes) < time).then_some(earlier)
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
