//! A resource as a shader declares it: a name, a binding and what it is.

use std::fmt;

use dxil_core::{Escaped, ResourceClass, SamplerKind};
use dxil_ir::{Constant, Context, GlobalVariable, Metadata, Type};

use crate::identity::Identity;
use crate::{Binding, ResourceInfo, TypedElement, TypedKind, UavFlags, symbol};

/// A resource as a shader declares it. It prints as a message names it: ``UAV `output` (u0, space1)``.
///
/// The constructors here are short for [`new`](Self::new) with the commonest [`ResourceInfo`]s.
///
/// `==` compares the id, name, binding, info and tags, and how the symbol was given. A resource whose symbol is
/// yet to be made thus differs from the one that its record reads back as: compare their records instead.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Resource {
    pub(crate) id: u32,
    pub(crate) name: Vec<u8>,
    pub(crate) binding: Binding,
    pub(crate) info: ResourceInfo,
    pub(crate) symbol: Symbol,
    pub(crate) unknown_tags: Vec<(u32, Option<Metadata>)>,
    pub(crate) identity: Identity,
    pub(crate) needs_bounds_checks: bool,
}

/// What a record's symbol is made from.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Symbol {
    Info,
    ElementType(Type),
    HlslType(Type),
    Given(Constant),
}

impl Resource {
    /// Any resource. Its id is 0 until a [`ResourceTable`](crate::ResourceTable) numbers it.
    pub fn new(name: impl AsRef<[u8]>, binding: Binding, info: ResourceInfo) -> Self {
        Self {
            id: 0,
            name: name.as_ref().into(),
            binding,
            info,
            symbol: Symbol::Info,
            unknown_tags: Vec::new(),
            identity: Identity::default(),
            needs_bounds_checks: false,
        }
    }

    /// A `ByteAddressBuffer`.
    pub fn raw_buffer(name: impl AsRef<[u8]>, binding: Binding) -> Self {
        Self::new(name, binding, ResourceInfo::raw_buffer())
    }

    /// An `RWByteAddressBuffer`.
    pub fn rw_raw_buffer(name: impl AsRef<[u8]>, binding: Binding) -> Self {
        Self::new(name, binding, ResourceInfo::rw_raw_buffer(UavFlags::empty()))
    }

    /// A `StructuredBuffer` whose elements are `stride` bytes apart.
    pub fn structured_buffer(name: impl AsRef<[u8]>, binding: Binding, stride: u32) -> Self {
        Self::new(name, binding, ResourceInfo::structured_buffer(stride, 1))
    }

    /// An `RWStructuredBuffer` whose elements are `stride` bytes apart. It has a counter if the code uses one.
    pub fn rw_structured_buffer(name: impl AsRef<[u8]>, binding: Binding, stride: u32) -> Self {
        Self::new(name, binding, ResourceInfo::rw_structured_buffer(stride, 1, UavFlags::empty()))
    }

    /// A read-only texture or typed buffer.
    pub fn typed(
        name: impl AsRef<[u8]>,
        binding: Binding,
        kind: TypedKind,
        element: TypedElement,
    ) -> Self {
        Self::new(name, binding, ResourceInfo::typed(kind, element))
    }

    /// A writable texture or typed buffer.
    pub fn rw_typed(
        name: impl AsRef<[u8]>,
        binding: Binding,
        kind: TypedKind,
        element: TypedElement,
    ) -> Self {
        Self::new(name, binding, ResourceInfo::rw_typed(kind, element, UavFlags::empty()))
    }

    /// A constant buffer whose last member ends at byte `size`.
    pub fn cbuffer(name: impl AsRef<[u8]>, binding: Binding, size: u32) -> Self {
        Self::new(name, binding, ResourceInfo::cbuffer(size))
    }

    /// A `SamplerState`.
    pub fn sampler(name: impl AsRef<[u8]>, binding: Binding) -> Self {
        Self::new(name, binding, ResourceInfo::sampler(SamplerKind::DEFAULT))
    }

    /// A `SamplerComparisonState`.
    pub fn comparison_sampler(name: impl AsRef<[u8]>, binding: Binding) -> Self {
        Self::new(name, binding, ResourceInfo::sampler(SamplerKind::COMPARISON))
    }

    /// This resource with another id, for a record that stands in no table.
    #[must_use]
    pub fn with_id(self, id: u32) -> Self {
        Self { id, ..self }
    }

    /// This resource with other registers, before it is added to a table.
    #[must_use]
    pub fn with_binding(self, binding: Binding) -> Self {
        Self { binding, ..self }
    }

    /// This resource with the type of a buffer's or a texture's element, or with the struct that lays out a
    /// constant buffer. It only shapes the symbol, which listings and reflection show.
    #[must_use]
    pub fn with_element_type(self, ty: Type) -> Self {
        Self { symbol: Symbol::ElementType(ty), ..self }
    }

    /// This resource with the type that [`hlsl_type`](Self::hlsl_type) gives. It too only shapes the symbol.
    #[must_use]
    pub fn with_hlsl_type(self, ty: Type) -> Self {
        Self { symbol: Symbol::HlslType(ty), ..self }
    }

    /// This resource with a symbol of the caller's making: an `undef` pointer to its type, or a global.
    #[must_use]
    pub fn with_symbol(self, symbol: Constant) -> Self {
        Self { symbol: Symbol::Given(symbol), ..self }
    }

    /// Its number among the resources of its class.
    pub fn id(&self) -> u32 {
        self.id
    }

    /// Its name, which is empty once reflection is stripped.
    pub fn name(&self) -> &[u8] {
        &self.name
    }

    /// Its registers.
    pub fn binding(&self) -> Binding {
        self.binding
    }

    /// What it is.
    pub fn info(&self) -> &ResourceInfo {
        &self.info
    }

    /// Whether it has the mark of [`set_needs_bounds_checks`](crate::ResourceTable::set_needs_bounds_checks).
    pub fn needs_bounds_checks(&self) -> bool {
        self.needs_bounds_checks
    }

    /// The resource class.
    pub fn class(&self) -> ResourceClass {
        self.info.class
    }

    /// The record's symbol: a pointer to the resource's HLSL type, or to an array of it.
    pub fn symbol(&self, cx: &Context) -> Constant {
        let made = |element| symbol::hlsl_type(cx, &self.name, &self.info, element);
        let ty = match self.symbol {
            Symbol::Given(symbol) => return symbol,
            Symbol::HlslType(ty) => ty,
            Symbol::ElementType(element) => made(Some(element)),
            Symbol::Info => made(None),
        };
        cx.undef(cx.pointer(match self.binding.count() {
            Some(1) => ty,
            count => cx.array(ty, count.unwrap_or(0).into()),
        }))
    }

    /// The type of one resource, without the symbol's pointer and arrays. `None` if the symbol is no pointer.
    pub fn hlsl_type(&self, cx: &Context) -> Option<Type> {
        symbol::pointed_type(cx, self.symbol(cx))
    }

    /// The global variable through which a library's code reaches the resource.
    pub fn global(&self, cx: &Context) -> Option<GlobalVariable> {
        let Symbol::Given(symbol) = self.symbol else { return None };
        symbol::global(cx, symbol)
    }

    /// What `createHandleFromBinding` names it by.
    pub(crate) fn operand_key(&self) -> (ResourceClass, Binding) {
        (self.class(), self.binding.as_operand())
    }

    /// The record's tags that its class does not have, with their values. They are written back as they are.
    pub fn unknown_tags(&self) -> &[(u32, Option<Metadata>)] {
        &self.unknown_tags
    }
}

impl fmt::Display for Resource {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match &self.name[..] {
            [] => write!(f, "{} {}", self.class(), self.id)?,
            name => write!(f, "{} `{}`", self.class(), Escaped(name))?,
        }
        match self.binding.register() {
            Some(_) => write!(f, " ({})", self.binding.display(self.class())),
            None => Ok(()),
        }
    }
}
