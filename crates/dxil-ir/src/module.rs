//! A module: globals in file order, and named metadata.

use std::any::Any;
use std::borrow::Cow;
use std::panic::AssertUnwindSafe;
use std::sync::Arc;

use hashbrown::{DefaultHashBuilder, HashMap};
use smallvec::SmallVec;

use crate::global::{Symbol, SymbolName};
use crate::hash_index::HashIndex;
use crate::{
    AddressSpace, AttachmentKind, Body, Constant, Context, Function, FunctionDef, GlobalVariable,
    Metadata, Type, TypeKind, VariableDef,
};

pub(crate) type IndexMap<K, V> = indexmap::IndexMap<K, V, DefaultHashBuilder>;
pub(crate) type IndexSet<T> = indexmap::IndexSet<T, DefaultHashBuilder>;

/// The nodes under a name, of which there is nearly always one.
type Nodes = SmallVec<[Metadata; 4]>;

/// Functions, global variables and named metadata, each kept in the order in which they were added.
///
/// A module is plain data whose handles belong to one [`Context`]. A clone shares its types, constants and
/// metadata, and has the same [`Function`]s and [`GlobalVariable`]s.
#[derive(Clone, Debug)]
pub struct Module {
    triple: Cow<'static, str>,
    data_layout: String,
    variables: IndexMap<GlobalVariable, VariableDef>,
    functions: IndexMap<Function, FunctionDef>,
    /// The globals that have a name, by that name.
    symbols: HashIndex<Constant>,
    /// The last number that was put after a name to make it unique.
    last_suffix: u32,
    named_metadata: IndexMap<SmallVec<[u8; 24]>, Nodes>,
    /// The attachment kinds that the file listed, in its order, used or not.
    pub(crate) attachment_kinds: Vec<AttachmentKind>,
    /// Every method that takes `&mut self` drops this.
    pub(crate) use_lists: Option<Arc<UseLists>>,
    side_tables: Vec<Arc<SideTable>>,
}

/// A user's data. It is only ever replaced whole, so a panic cannot leave it half changed.
#[derive(Debug)]
struct SideTable(AssertUnwindSafe<Box<dyn Any + Send + Sync>>);

/// What [`Module::detach_named_metadata`] took out of a module.
#[derive(Clone, Debug)]
pub struct DetachedMetadata {
    /// Each name's position, the name and its nodes.
    lists: Vec<(usize, SmallVec<[u8; 24]>, Nodes)>,
    use_lists: Option<Arc<UseLists>>,
}

/// The orders of LLVM's use lists, which DXC stores in some debug parts and which cannot be derived.
#[derive(Debug, Default)]
pub(crate) struct UseLists {
    /// Those of each function, and under `None` those of the module.
    pub(crate) orders: HashMap<Option<Function>, Vec<UseListOrder>>,
}

#[derive(Debug)]
pub(crate) struct UseListOrder {
    /// Whether `id` is a block's position in its function, and not a value's number in bitcode.
    pub(crate) is_block: bool,
    pub(crate) id: u64,
    /// For each use, as LLVM's reader first lists them, the position that it moves to.
    pub(crate) positions: Box<[u64]>,
}

const NOT_HERE: &str = "the global is not in this module";

impl Default for Module {
    fn default() -> Self {
        Self::new()
    }
}

impl Module {
    /// An empty module with DXIL's target triple and no data layout.
    pub fn new() -> Self {
        Self {
            triple: "dxil-ms-dx".into(),
            data_layout: String::new(),
            variables: IndexMap::default(),
            functions: IndexMap::default(),
            symbols: HashIndex::default(),
            last_suffix: 0,
            named_metadata: IndexMap::default(),
            attachment_kinds: Vec::new(),
            use_lists: None,
            side_tables: Vec::new(),
        }
    }

    /// Makes room in an empty module for globals and their names.
    pub(crate) fn reserve_globals(&mut self, functions: usize, variables: usize) {
        self.functions.reserve(functions);
        self.variables.reserve(variables);
        self.symbols.reserve_total(functions + variables);
    }

    /// How many operands, bytes of names and so on it holds outside its context.
    pub(crate) fn size(&self) -> usize {
        let names: usize = self.symbols().map(|(_, symbol)| 1 + symbol.name.len()).sum();
        let lists = self.all_named_metadata().map(|(name, nodes)| name.len() + nodes.len());
        names + lists.chain(self.bodies().map(|(_, body)| body.size())).sum::<usize>()
    }

    #[inline]
    fn edit(&mut self) -> &mut Self {
        self.use_lists = None;
        self
    }

    /// The target triple.
    pub fn triple(&self) -> &str {
        &self.triple
    }

    /// Sets the target triple.
    pub fn set_triple(&mut self, triple: impl Into<String>) {
        self.edit().triple = Cow::Owned(triple.into());
    }

    /// The data layout, for [`DataLayout::new`](crate::DataLayout::new).
    pub fn data_layout(&self) -> &str {
        &self.data_layout
    }

    /// Sets the data layout.
    pub fn set_data_layout(&mut self, data_layout: impl Into<String>) {
        self.edit().data_layout = data_layout.into();
    }

    /// The value that [`set_side_table`](Self::set_side_table) stored for the type `T`.
    pub fn side_table<T: Any>(&self) -> Option<&T> {
        self.side_tables.iter().find_map(|table| table.0.downcast_ref())
    }

    /// Stores one value of each type with the module and its clones, where a [`Builder`](crate::Builder) can reach it. No
    /// file holds it.
    pub fn set_side_table<T: Any + Send + Sync>(&mut self, table: T) {
        self.side_tables.retain(|other| !other.0.is::<T>());
        self.side_tables.push(Arc::new(SideTable(AssertUnwindSafe(Box::new(table)))));
    }

    /// Numbers the attachment kinds as `other` does. Bitcode lists them all, and text only those in use.
    pub fn copy_attachment_kinds(&mut self, other: &Self) {
        self.attachment_kinds.clone_from(&other.attachment_kinds);
    }

    /// LLVM's own attachment kinds and then the file's, by number. Any other kind that is used follows.
    pub(crate) fn numbered_attachment_kinds(&self, cx: &Context) -> IndexSet<AttachmentKind> {
        cx.fixed_attachment_kinds().chain(self.attachment_kinds.iter().copied()).collect()
    }
}

/// Functions and global variables. They share one set of names: a name that is taken gets a number.
impl Module {
    /// Adds an external function of type `ty`. A [`Builder`](crate::Builder) gives it a body.
    ///
    /// # Panics
    ///
    /// If `ty` is not a function type.
    pub fn add_function(&mut self, cx: &Context, name: impl AsRef<[u8]>, ty: Type) -> Function {
        assert!(
            matches!(cx.type_kind(ty), TypeKind::Function { .. }),
            "`{}` is not a function type",
            ty.display(cx)
        );
        let function = Function(cx.new_global(cx.pointer(ty), true).0);
        self.insert_function(function, FunctionDef::new(ty));
        self.rename(function, name);
        function
    }

    /// Adds an external variable that holds a `ty` and has no initializer.
    ///
    /// A shader's own variable, unless it is groupshared, must then be made [internal](crate::Linkage::Internal).
    pub fn add_variable(
        &mut self,
        cx: &Context,
        name: impl AsRef<[u8]>,
        ty: Type,
        space: AddressSpace,
    ) -> GlobalVariable {
        let variable = GlobalVariable(cx.new_global(cx.pointer_in(ty, space), false).0);
        self.insert_variable(variable, VariableDef::new(ty));
        self.rename(variable, name);
        variable
    }

    /// Declares a variable again if it was removed, with no name.
    pub fn restore_variable(&mut self, cx: &Context, variable: GlobalVariable) {
        if let (None, Some(ty)) = (self.variable(variable), cx.pointee(cx.constant_type(variable)))
        {
            self.insert_variable(variable, VariableDef::new(ty));
        }
    }

    /// Defines a global whose handle was made earlier. It has no name until it is renamed.
    pub(crate) fn insert_function(&mut self, function: Function, def: FunctionDef) {
        self.edit().functions.insert(function, def);
    }

    /// Defines a global whose handle was made earlier. It has no name until it is renamed.
    pub(crate) fn insert_variable(&mut self, variable: GlobalVariable, def: VariableDef) {
        self.edit().variables.insert(variable, def);
    }

    /// Moves in the functions and variables of another module of the same context, with their handles. Those that
    /// this module has already are skipped, and so is the other's named metadata.
    pub fn append_globals(&mut self, other: Self) {
        for (variable, mut def) in other.variables {
            if self.variable(variable).is_none() {
                let name = std::mem::take(&mut def.symbol.name);
                self.insert_variable(variable, def);
                self.rename(variable, name);
            }
        }
        for (function, mut def) in other.functions {
            if self.function(function).is_none() {
                let name = std::mem::take(&mut def.symbol.name);
                self.insert_function(function, def);
                self.rename(function, name);
            }
        }
    }

    /// Gives a function or a variable another name, or with an empty one none.
    ///
    /// # Panics
    ///
    /// If `global` is not one of this module's.
    pub fn rename(&mut self, global: impl Into<Constant>, name: impl AsRef<[u8]>) {
        let (global, name) = (global.into(), name.as_ref());
        let old =
            std::mem::replace(&mut self.symbol_mut(global).name, SymbolName::from_slice(name));
        if !old.is_empty() {
            self.symbols.remove(self.symbols.hash(&old[..]), |other| other == global);
        }
        if !name.is_empty() && !self.claim_name(global, name) {
            loop {
                self.last_suffix += 1;
                let unique = [name, format!(".{}", self.last_suffix).as_bytes()].concat();
                if self.claim_name(global, &unique) {
                    self.symbol_mut(global).name = unique.into();
                    return;
                }
            }
        }
    }

    /// Makes `name` lead to `global`, unless it is taken.
    fn claim_name(&mut self, global: Constant, name: &[u8]) -> bool {
        let Self { symbols, functions, variables, .. } = self;
        let is_named = |other| name_of(functions, variables, other) == name;
        symbols.find_or_insert(symbols.hash(name), is_named, global).is_none()
    }

    fn global_named(&self, name: &[u8]) -> Option<Constant> {
        let is_named = |global| name_of(&self.functions, &self.variables, global) == name;
        self.symbols.find(self.symbols.hash(name), is_named)
    }

    fn symbol_mut(&mut self, global: Constant) -> &mut Symbol {
        let Self { functions, variables, .. } = self.edit();
        match functions.get_mut(&Function(global.0)) {
            Some(def) => &mut def.symbol,
            None => &mut variables.get_mut(&GlobalVariable(global.0)).expect(NOT_HERE).symbol,
        }
    }

    /// The function with this name.
    pub fn function_named(&self, name: impl AsRef<[u8]>) -> Option<Function> {
        Some(Function(self.global_named(name.as_ref())?.0))
            .filter(|&function| self.function(function).is_some())
    }

    /// The global variable with this name.
    pub fn variable_named(&self, name: impl AsRef<[u8]>) -> Option<GlobalVariable> {
        let variable = GlobalVariable(self.global_named(name.as_ref())?.0);
        self.variable(variable).map(|_| variable)
    }

    /// The definition of a function, if this module has it. `module[function]` panics instead.
    #[inline]
    pub fn function(&self, function: Function) -> Option<&FunctionDef> {
        // Validation asks at every call. Functions that were read have consecutive handles, which saves hashing.
        let first = self.functions.first()?.0;
        match self.functions.get_index(function.0.index().wrapping_sub(first.0.index())) {
            Some((&found, def)) if found == function => Some(def),
            _ => self.functions.get(&function),
        }
    }

    /// The definition of a variable, if this module has it. `module[variable]` panics instead.
    #[inline]
    pub fn variable(&self, variable: GlobalVariable) -> Option<&VariableDef> {
        self.variables.get(&variable)
    }

    /// The body of a function, if this module has the function and it is not a declaration.
    pub fn body(&self, function: Function) -> Option<&Body> {
        self.function(function)?.body.as_deref()
    }

    /// Like [`body`](Self::body), to edit.
    pub fn body_mut(&mut self, function: Function) -> Option<&mut Body> {
        self.edit().functions.get_mut(&function)?.body.as_deref_mut()
    }

    /// All functions.
    pub fn functions(
        &self,
    ) -> impl DoubleEndedIterator<Item = (Function, &FunctionDef)> + ExactSizeIterator + Clone {
        self.functions.iter().map(|(&global, def)| (global, def))
    }

    /// All functions, to edit.
    pub fn functions_mut(&mut self) -> impl Iterator<Item = (Function, &mut FunctionDef)> {
        self.edit().functions.iter_mut().map(|(&global, def)| (global, def))
    }

    /// The functions that have a body.
    pub fn bodies(&self) -> impl DoubleEndedIterator<Item = (Function, &Body)> + Clone {
        self.functions().filter_map(|(function, def)| Some((function, def.body.as_deref()?)))
    }

    /// The functions that have a body, to edit.
    pub fn bodies_mut(&mut self) -> impl Iterator<Item = (Function, &mut Body)> {
        self.functions_mut()
            .filter_map(|(function, def)| Some((function, def.body.as_deref_mut()?)))
    }

    /// All global variables.
    pub fn variables(
        &self,
    ) -> impl DoubleEndedIterator<Item = (GlobalVariable, &VariableDef)> + ExactSizeIterator + Clone
    {
        self.variables.iter().map(|(&global, def)| (global, def))
    }

    /// The symbol of each variable and then of each function, which is the order in which LLVM numbers them.
    pub(crate) fn symbols(&self) -> impl Iterator<Item = (Constant, &Symbol)> {
        let variables = self.variables().map(|(variable, def)| (variable.into(), &def.symbol));
        variables.chain(self.functions().map(|(function, def)| (function.into(), &def.symbol)))
    }

    /// All global variables, to edit.
    pub fn variables_mut(&mut self) -> impl Iterator<Item = (GlobalVariable, &mut VariableDef)> {
        self.edit().variables.iter_mut().map(|(&global, def)| (global, def))
    }

    /// Removes the functions and variables for which `keep` is false. Nothing may still refer to them: see
    /// [`passes::remove_unused_globals`](crate::passes::remove_unused_globals).
    pub fn retain_globals(&mut self, mut keep: impl FnMut(Constant) -> bool) {
        let Self { functions, variables, symbols, .. } = self.edit();
        let count = functions.len() + variables.len();
        variables.retain(|&variable, _| keep(variable.into()));
        functions.retain(|&function, _| keep(function.into()));
        if functions.len() + variables.len() < count {
            symbols.retain(|global| {
                functions.contains_key(&Function(global.0))
                    || variables.contains_key(&GlobalVariable(global.0))
            });
        }
    }
}

fn name_of<'a>(
    functions: &'a IndexMap<Function, FunctionDef>,
    variables: &'a IndexMap<GlobalVariable, VariableDef>,
    global: Constant,
) -> &'a [u8] {
    match functions.get(&Function(global.0)) {
        Some(def) => def.name(),
        None => variables.get(&GlobalVariable(global.0)).map_or(&[], VariableDef::name),
    }
}

macro_rules! index_by {
    ($handle:ty => $def:ty, $field:ident) => {
        impl std::ops::Index<$handle> for Module {
            type Output = $def;

            #[track_caller]
            fn index(&self, handle: $handle) -> &$def {
                self.$field.get(&handle).expect(NOT_HERE)
            }
        }

        impl std::ops::IndexMut<$handle> for Module {
            #[track_caller]
            fn index_mut(&mut self, handle: $handle) -> &mut $def {
                self.edit().$field.get_mut(&handle).expect(NOT_HERE)
            }
        }
    };
}

index_by!(Function => FunctionDef, functions);
index_by!(GlobalVariable => VariableDef, variables);

/// Named metadata, such as `!dx.entryPoints`: lists of nodes. Names are given without the `!`.
impl Module {
    /// The nodes under a name.
    pub fn named_metadata(&self, name: impl AsRef<[u8]>) -> Option<&[Metadata]> {
        let (name, all) = (name.as_ref(), &self.named_metadata);
        // For the few names that a shader has, a linear search is faster than hashing.
        let search = || all.iter().find(|entry| entry.0[..] == *name).map(|entry| entry.1);
        if all.len() <= 16 { search() } else { all.get(name) }.map(Nodes::as_slice)
    }

    /// Every name and its nodes.
    pub fn all_named_metadata(&self) -> impl Iterator<Item = (&[u8], &[Metadata])> + Clone {
        self.named_metadata.iter().map(|(name, nodes)| (&**name, &**nodes))
    }

    pub(crate) fn named_metadata_lists_mut(&mut self) -> impl Iterator<Item = &mut Nodes> {
        self.edit().named_metadata.values_mut()
    }

    /// Sets the nodes under a name. A name that is there already keeps its place.
    pub fn set_named_metadata(
        &mut self,
        name: impl AsRef<[u8]>,
        nodes: impl IntoIterator<Item = Metadata>,
    ) {
        self.edit()
            .named_metadata
            .insert(SmallVec::from_slice(name.as_ref()), nodes.into_iter().collect());
    }

    /// Adds nodes under a name, after any that are there.
    pub fn extend_named_metadata(
        &mut self,
        name: impl AsRef<[u8]>,
        nodes: impl IntoIterator<Item = Metadata>,
    ) {
        let position = self.add_metadata_name(name.as_ref());
        self.named_metadata[position].extend(nodes);
    }

    /// The position of a name, which is added if it is not there.
    pub(crate) fn add_metadata_name(&mut self, name: &[u8]) -> usize {
        let all = &mut self.edit().named_metadata;
        if all.is_empty() {
            all.reserve(8);
        }
        let entry = all.entry(SmallVec::from_slice(name));
        let position = entry.index();
        entry.or_default();
        position
    }

    pub(crate) fn push_named_node(&mut self, position: usize, node: Metadata) {
        self.edit().named_metadata[position].push(node);
    }

    /// Removes the names for which `keep` is false.
    pub fn retain_named_metadata(&mut self, mut keep: impl FnMut(&[u8]) -> bool) {
        self.edit().named_metadata.retain(|name, _| keep(name));
    }

    /// Takes out the names that `take` accepts, so that [`reattach`](Self::reattach) can undo it exactly.
    pub fn detach_named_metadata(
        &mut self,
        mut take: impl FnMut(&[u8]) -> bool,
    ) -> DetachedMetadata {
        let mut lists = Vec::new();
        let mut position = 0;
        self.named_metadata.retain(|name, nodes| {
            let is_taken = take(name);
            if is_taken {
                lists.push((position, name.clone(), std::mem::take(nodes)));
            }
            position += 1;
            !is_taken
        });
        // Use-list orders refer to value numbers, which depend on the metadata. Empty ones stand in for them,
        // and any edit drops those.
        let use_lists = self.use_lists.as_mut().map(std::mem::take);
        DetachedMetadata { lists, use_lists }
    }

    /// Puts detached metadata back at its old positions, replacing what has its names.
    pub fn reattach(&mut self, detached: DetachedMetadata) {
        for (position, name, nodes) in detached.lists {
            self.named_metadata.insert_before(position.min(self.named_metadata.len()), name, nodes);
        }
        self.use_lists = self.use_lists.take().and(detached.use_lists);
    }

    /// Removes a name, and returns its nodes.
    pub fn remove_named_metadata(&mut self, name: impl AsRef<[u8]>) -> Option<Vec<Metadata>> {
        self.edit().named_metadata.shift_remove(name.as_ref()).map(Nodes::into_vec)
    }
}
