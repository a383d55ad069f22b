//! A module's resources: their ids, and the ways to find one.

use std::sync::OnceLock;

use dxil_core::ResourceClass;
use dxil_ir::{AddressSpace, CastOp, Constant, Context, GlobalVariable, Module, TypeKind, passes};
use dxil_ops::DxType;
use hashbrown::HashMap;

use crate::identity::{Identity, Key};
use crate::reference::Source;
use crate::resource::Symbol;
use crate::{Binding, Resource, ResourceInfo, ResourceRef, Target, symbol};

/// The resources of one module, by class and then in the order of their ids.
#[derive(Clone, Debug)]
pub struct ResourceTable {
    target: Target,
    /// A list for each of [`ResourceClass::KNOWN`], which is also the order of the metadata.
    lists: [Vec<Resource>; 4],
    next_ids: [u32; 4],
    next_key: Key,
    /// The resources whose id is not their position, which only an invalid module has.
    misplaced: HashMap<(ResourceClass, u32), Slot>,
    /// Whether code may hold placeholder handles to resources that have no register yet.
    pub(crate) has_pending: bool,
    index: OnceLock<Index>,
}

/// A resource's list, and its position in that.
pub(crate) type Slot = (usize, usize);

/// Finds a resource by its binding or its global variable.
#[derive(Clone, Debug, Default)]
pub(crate) struct Index {
    pub(crate) by_binding: HashMap<(ResourceClass, Binding), Slot>,
    pub(crate) by_global: HashMap<GlobalVariable, Slot>,
}

/// Looking up.
impl ResourceTable {
    /// An empty table.
    pub fn new(target: Target) -> Self {
        Self {
            target,
            lists: Default::default(),
            next_ids: [0; 4],
            next_key: Key::first(),
            misplaced: HashMap::new(),
            has_pending: false,
            index: OnceLock::new(),
        }
    }

    /// The target that its handles are made for.
    pub fn target(&self) -> Target {
        self.target
    }

    /// Whether there are no resources.
    pub fn is_empty(&self) -> bool {
        self.lists.iter().all(Vec::is_empty)
    }

    /// Every resource: SRVs, UAVs, constant buffers and then samplers.
    pub fn iter(&self) -> impl Iterator<Item = &Resource> + Clone {
        self.lists.iter().flatten()
    }

    /// The resources of one class.
    pub fn of_class(&self, class: ResourceClass) -> &[Resource] {
        self.lists.get(class.raw() as usize).map_or(&[], Vec::as_slice)
    }

    /// The resource with this id. In a valid module that is its position in [`of_class`](Self::of_class).
    pub fn get(&self, class: ResourceClass, id: u32) -> Option<&Resource> {
        self.slot(class, id).map(|slot| self.at(slot))
    }

    /// A reference to a resource of this table, for creating handles.
    pub fn reference(&self, cx: &Context, resource: &Resource) -> ResourceRef {
        let Identity { key, dropped_symbol } = resource.identity;
        let global = resource.global(cx).or_else(|| symbol::global(cx, dropped_symbol?));
        let global = global.filter(|_| self.target.is_library());
        let source = Source::Table { key, id: resource.id, binding: resource.binding, global };
        ResourceRef { info: resource.info, source, target: self.target }
    }

    /// The descriptor heap, or for a sampler the sampler heap, with its descriptors taken to be `info`
    /// (shader model 6.6). They have no records, so the table does not change.
    pub fn heap(&self, info: ResourceInfo) -> ResourceRef {
        ResourceRef { info, source: Source::Heap, target: self.target }
    }

    /// Every resource with its slot, in the order of [`iter`](Self::iter).
    pub(crate) fn slots(&self) -> impl DoubleEndedIterator<Item = (Slot, &Resource)> {
        self.lists.iter().enumerate().flat_map(|(list, resources)| {
            resources.iter().enumerate().map(move |(position, it)| ((list, position), it))
        })
    }

    pub(crate) fn at(&self, (list, position): Slot) -> &Resource {
        &self.lists[list][position]
    }

    /// The caller must not change the id, the binding or the symbol, which the index depends on.
    pub(crate) fn at_mut(&mut self, (list, position): Slot) -> &mut Resource {
        &mut self.lists[list][position]
    }

    pub(crate) fn slot(&self, class: ResourceClass, id: u32) -> Option<Slot> {
        match self.of_class(class).get(id as usize) {
            Some(resource) if resource.id == id => Some((class.raw() as usize, id as usize)),
            _ => self.misplaced.get(&(class, id)).copied(),
        }
    }

    pub(crate) fn index(&self, cx: &Context) -> &Index {
        self.index.get_or_init(|| {
            let mut index = Index::default();
            // Backwards, so that of two with one key the first stays.
            for (slot, resource) in self.slots().rev() {
                index.by_binding.insert(resource.operand_key(), slot);
                index.by_global.extend(resource.global(cx).map(|global| (global, slot)));
            }
            index
        })
    }
}

/// Editing.
impl ResourceTable {
    /// Adds a resource under the next id of its class. In a library it also adds the resource's global
    /// variable to `module`, unless its symbol is one. Bindings are checked by [`finish`](Self::finish).
    pub fn add(
        &mut self,
        cx: &Context,
        module: &mut Module,
        mut resource: Resource,
    ) -> ResourceRef {
        resource.id = self.next_ids[resource.class().raw() as usize];
        if self.target.is_library() && resource.global(cx).is_none() {
            self.add_global(cx, module, &mut resource);
        }
        self.has_pending |= !self.target.is_library() && resource.binding.register().is_none();
        let slot = self.push_new(resource);
        self.reference(cx, self.at(slot))
    }

    /// Adds a resource under the id that it has, as one that no reference names yet.
    pub(crate) fn push_new(&mut self, mut resource: Resource) -> Slot {
        resource.identity = Identity { key: self.next_key.take(), dropped_symbol: None };
        self.push(resource)
    }

    /// An empty table that can replace this one without invalidating references.
    pub(crate) fn empty_copy(&self) -> Self {
        Self { next_key: self.next_key, has_pending: self.has_pending, ..Self::new(self.target) }
    }

    pub(crate) fn push(&mut self, resource: Resource) -> Slot {
        let list = resource.class().raw() as usize;
        self.next_ids[list] = self.next_ids[list].max(resource.id.saturating_add(1));
        let position = self.lists[list].len();
        if resource.id as usize != position {
            self.misplaced.entry((resource.class(), resource.id)).or_insert((list, position));
        }
        self.lists[list].push(resource);
        self.index.take();
        (list, position)
    }

    fn add_global(&self, cx: &Context, module: &mut Module, resource: &mut Resource) {
        let pointer = cx.constant_type(resource.symbol(cx));
        let declared = cx.pointee(pointer).unwrap_or(pointer);
        // From 6.6 the global holds handles, and only a cast in the record keeps the HLSL type.
        let held = match (self.target.annotates(), cx.type_kind(declared)) {
            (false, _) => declared,
            (true, TypeKind::Array { .. }) => {
                cx.array(DxType::Handle.ty(cx), resource.binding.count().unwrap_or(0).into())
            }
            (true, _) => DxType::Handle.ty(cx),
        };
        let global = module.add_variable(cx, global_name(resource), held, AddressSpace::DEFAULT);
        module[global].is_constant = true;
        let cast = (held != declared).then(|| cx.const_cast(CastOp::Bitcast, global, pointer).ok());
        resource.symbol = Symbol::Given(cast.flatten().unwrap_or(global.into()));
    }

    /// Sets every binding, in the order of [`iter`](Self::iter).
    pub(crate) fn set_bindings(&mut self, bindings: Vec<Binding>) {
        for (resource, binding) in self.lists.iter_mut().flatten().zip(bindings) {
            resource.binding = binding;
        }
        self.index.take();
    }

    /// Runs [`passes::remove_unused_globals`], and gives `undef` as its symbol to each resource whose global that
    /// removes. The resource keeps its id and its registers, and its references still work.
    pub fn remove_unused_globals(
        &mut self,
        cx: &Context,
        module: &mut Module,
        roots: impl IntoIterator<Item = Constant>,
    ) {
        // Outside a library, only a resource's record uses its global.
        let symbols = self.iter().filter(|_| !self.target.is_library());
        let symbols = symbols.filter_map(|resource| resource.global(cx)).map(Constant::from);
        passes::remove_unused_globals(cx, module, roots.into_iter().chain(symbols));
        for resource in self.lists.iter_mut().flatten() {
            if resource.global(cx).is_some_and(|global| module.variable(global).is_none()) {
                let symbol = resource.symbol(cx);
                resource.identity.dropped_symbol = Some(symbol);
                resource.symbol = Symbol::Given(cx.undef(cx.constant_type(symbol)));
                self.index.take();
            }
        }
    }

    /// Restores the symbol of each resource whose global a new handle has since added back.
    pub(crate) fn adopt_restored_globals(&mut self, cx: &Context, module: &mut Module) {
        for resource in self.lists.iter_mut().flatten() {
            if let Some(symbol) = resource.identity.dropped_symbol
                && let Some(global) = symbol::global(cx, symbol)
                && module.variable(global).is_some()
            {
                module.rename(global, global_name(resource));
                module[global].is_constant = true;
                (resource.symbol, resource.identity.dropped_symbol) = (Symbol::Given(symbol), None);
                self.index.take();
            }
        }
    }

    /// Names each resource that has no name after its match in `named`, which undoes
    /// [`strip_names`](Self::strip_names).
    ///
    /// If a class has the same kinds in the same order in both, its resources match by position, so they may have
    /// been moved. Otherwise a match has the same kind and binding.
    pub fn restore_names(&mut self, cx: &Context, named: &Self) {
        let kind = |resource: &Resource| resource.info.kind();
        let place = |resource: &Resource| (kind(resource), resource.binding());
        for (own, named) in self.lists.iter_mut().zip(&named.lists) {
            let by_place: Option<HashMap<_, _>> = (own.iter().map(kind).ne(named.iter().map(kind)))
                .then(|| named.iter().map(|it| (place(it), it)).collect());
            for (position, resource) in own.iter_mut().enumerate() {
                let found = match &by_place {
                    Some(by_place) => by_place.get(&place(resource)).copied(),
                    None => named.get(position),
                };
                if let Some(found) = found.filter(|_| resource.name.is_empty()) {
                    resource.symbol = Symbol::Given(resource.symbol(cx));
                    resource.name.clone_from(&found.name);
                }
            }
        }
    }

    /// Marks the UAVs with the ids for which `is_target` holds as the targets of 64-bit atomics, and no others.
    pub fn set_atomic64(&mut self, is_target: impl Fn(u32) -> bool) {
        for uav in &mut self.lists[ResourceClass::UAV.raw() as usize] {
            uav.info = uav.info.with_atomic64(is_target(uav.id));
        }
    }

    /// Empties every name, as DXC does in the program of a finished shader that is not a library.
    pub fn strip_names(&mut self, cx: &Context) {
        for resource in self.lists.iter_mut().flatten() {
            // A constant buffer's type is named after it.
            resource.symbol = Symbol::Given(resource.symbol(cx));
            resource.name.clear();
        }
    }
}

fn global_name(resource: &Resource) -> &[u8] {
    if resource.name.is_empty() { b"resource" } else { resource.name() }
}
