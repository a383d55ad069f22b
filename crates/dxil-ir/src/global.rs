//! Functions and global variables: their identities, and the definitions that a module holds.

use std::sync::Arc;

use smallvec::SmallVec;

use crate::handle::handle;
use crate::operators::keywords;
use crate::{Align, AttributeList, Body, CallingConvention, Constant, Type};

handle! {
    /// A function's identity, and its address as a constant. A [`Module`](crate::Module) defines it.
    Function
}

handle! {
    /// A global variable's identity, and its address as a constant. A [`Module`](crate::Module) defines it.
    GlobalVariable
}

impl From<Function> for Constant {
    fn from(function: Function) -> Self {
        Self(function.0)
    }
}

impl From<GlobalVariable> for Constant {
    fn from(variable: GlobalVariable) -> Self {
        Self(variable.0)
    }
}

keywords! {
    /// Who else can see a global. DXC uses little but `external` and `internal`.
    Linkage {
        External = 0 "external", Appending = 2 "appending", Internal = 3 "internal",
        ExternalWeak = 7 "extern_weak", Common = 8 "common", Private = 9 "private",
        AvailableExternally = 12 "available_externally", WeakAny = 16 "weak", WeakOdr = 17 "weak_odr",
        LinkOnceAny = 18 "linkonce", LinkOnceOdr = 19 "linkonce_odr",
    }
}

impl Linkage {
    /// Whether only the global's own module can see it.
    pub fn is_local(self) -> bool {
        matches!(self, Self::Internal | Self::Private)
    }
}

keywords! {
    /// A visibility other than the default.
    pub(crate) Visibility { Hidden = 1 "hidden", Protected = 2 "protected", }
}

keywords! {
    /// A DLL storage class other than the default.
    pub(crate) DllStorage { Import = 1 "dllimport", Export = 2 "dllexport", }
}

keywords! {
    /// The model of a `thread_local` variable. Text omits the first, which is the default.
    pub(crate) ThreadLocal {
        GeneralDynamic = 1 "generaldynamic", LocalDynamic = 2 "localdynamic", InitialExec = 3 "initialexec",
        LocalExec = 4 "localexec",
    }
}

keywords! {
    /// Which of several comdats of one name a linker keeps.
    pub(crate) ComdatSelection {
        Any = 1 "any", ExactMatch = 2 "exactmatch", Largest = 3 "largest", NoDuplicates = 4 "noduplicates",
        SameSize = 5 "samesize",
    }
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Comdat {
    pub(crate) name: Arc<[u8]>,
    pub(crate) selection: ComdatSelection,
}

/// The names of nearly all ops fit inline.
pub(crate) type SymbolName = SmallVec<[u8; 32]>;

/// A global's name, and what only a CPU's linker cares about, which is kept so that nothing is lost.
#[derive(Clone, Debug, Default)]
pub(crate) struct Symbol {
    pub(crate) name: SymbolName,
    pub(crate) visibility: Option<Visibility>,
    pub(crate) dll_storage: Option<DllStorage>,
    pub(crate) section: Option<Arc<[u8]>>,
    pub(crate) comdat: Option<Comdat>,
}

/// What a module says about a [`GlobalVariable`].
#[derive(Clone, Debug)]
pub struct VariableDef {
    /// Who else can see it.
    pub linkage: Linkage,
    /// Its first value. A variable with none is defined elsewhere.
    pub initializer: Option<Constant>,
    /// `constant`: nothing stores to it.
    pub is_constant: bool,
    /// Its alignment.
    pub align: Align,
    /// `unnamed_addr`: only its contents matter.
    pub unnamed_addr: bool,
    pub(crate) ty: Type,
    pub(crate) symbol: Symbol,
    pub(crate) thread_local: Option<ThreadLocal>,
    pub(crate) externally_initialized: bool,
}

impl VariableDef {
    pub(crate) fn new(ty: Type) -> Self {
        Self {
            linkage: Linkage::External,
            initializer: None,
            is_constant: false,
            align: Align::UNSTATED,
            unnamed_addr: false,
            ty,
            symbol: Symbol::default(),
            thread_local: None,
            externally_initialized: false,
        }
    }

    /// Its name, which may be empty.
    pub fn name(&self) -> &[u8] {
        &self.symbol.name
    }

    /// The type of what it holds. The variable itself is a pointer to that.
    pub fn ty(&self) -> Type {
        self.ty
    }
}

/// What a module says about a [`Function`].
#[derive(Clone, Debug)]
pub struct FunctionDef {
    /// Who else can see it.
    pub linkage: Linkage,
    /// Its attributes, and those of its parameters and result.
    pub attributes: AttributeList,
    /// How it is called.
    pub convention: CallingConvention,
    /// Its alignment.
    pub align: Align,
    /// `unnamed_addr`: only its code matters.
    pub unnamed_addr: bool,
    /// Its code. A function with none is a declaration.
    pub body: Option<Box<Body>>,
    pub(crate) ty: Type,
    pub(crate) symbol: Symbol,
}

impl FunctionDef {
    pub(crate) fn new(ty: Type) -> Self {
        Self {
            linkage: Linkage::External,
            attributes: AttributeList::EMPTY,
            convention: CallingConvention::C,
            align: Align::UNSTATED,
            unnamed_addr: false,
            body: None,
            ty,
            symbol: Symbol::default(),
        }
    }

    /// Its name, which may be empty.
    pub fn name(&self) -> &[u8] {
        &self.symbol.name
    }

    /// Its function type. The function itself is a pointer to that.
    pub fn ty(&self) -> Type {
        self.ty
    }
}
