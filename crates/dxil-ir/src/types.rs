//! Types.

use std::ops::Range;

use dxil_core::limits::{MAX_NESTING, MAX_TYPE_SIZE};

use crate::context::copy;
use crate::error::{Result, ensure};
use crate::handle::handle;
use crate::{Align, Context, HandleMap};

handle! {
    /// A type. Two are the same type exactly when their handles are equal.
    Type
}

dxil_core::wire_enum! {
    /// The memory that a pointer points into.
    pub struct AddressSpace(u32) {
        DEFAULT = 0 => "default",
        DEVICE = 1 => "device",
        CBUFFER = 2 => "cbuffer",
        GROUP_SHARED = 3 => "groupshared",
        GENERIC = 4 => "generic",
        IMMEDIATE_CBUFFER = 5 => "immediate cbuffer",
        NODE_RECORD = 6 => "node record",
    }
}

dxil_core::wire_enum! {
    /// A type of LLVM's CPU targets. It can be read and written, and no valid shader has one.
    pub struct ForeignType(u8) {
        X86_FP80 = 13 => "x86_fp80",
        FP128 = 14 => "fp128",
        PPC_FP128 = 15 => "ppc_fp128",
        X86_MMX = 17 => "x86_mmx",
    }
}

/// What a [`Type`] is.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
#[allow(missing_docs, reason = "the fields' names say it")]
pub enum TypeKind<'a> {
    /// `void`.
    Void,
    /// `label`.
    Label,
    /// `metadata`.
    Metadata,
    /// An integer of this many bits, with no sign of its own.
    Int(u32),
    /// `half`, `float` or `double`, by its number of bits.
    Float(u32),
    /// `T*`.
    #[non_exhaustive]
    Pointer { pointee: Type, space: AddressSpace },
    /// `[N x T]`.
    #[non_exhaustive]
    Array { element: Type, len: u64 },
    /// `<N x T>`.
    #[non_exhaustive]
    Vector { element: Type, len: u32 },
    /// A struct. A literal one has no `name`, and an identified one may have an empty name. An `opaque`
    /// struct has been declared and not defined.
    #[non_exhaustive]
    Struct { name: Option<&'a [u8]>, fields: &'a [Type], packed: bool, opaque: bool },
    /// A function's type.
    #[non_exhaustive]
    Function { result: Type, params: &'a [Type], variadic: bool },
    /// A type of LLVM's CPU targets.
    Foreign(ForeignType),
}

impl<'a> TypeKind<'a> {
    /// The types that this one is made of, in LLVM's order.
    pub fn parts(self) -> impl DoubleEndedIterator<Item = Type> + 'a {
        let (first, rest): (_, &[Type]) = match self {
            Self::Pointer { pointee: part, .. }
            | Self::Array { element: part, .. }
            | Self::Vector { element: part, .. } => (Some(part), &[]),
            Self::Struct { fields, .. } => (None, fields),
            Self::Function { result, params, .. } => (Some(result), params),
            _ => (None, &[]),
        };
        first.into_iter().chain(rest.iter().copied())
    }
}

#[derive(Clone, Copy)]
pub(crate) struct TypeEntry<'a> {
    kind: TypeKind<'a>,
    extent: Extent,
    /// The pointer to it in the default address space, once that has been asked for.
    pointer: Option<Type>,
}

/// The depth and the size of a type or a constant, as a tree: shared parts count each time.
#[derive(Clone, Copy, Default)]
pub(crate) struct Extent {
    pub(crate) depth: u32,
    pub(crate) size: u32,
}

impl Extent {
    pub(crate) const LEAF: Self = Self { depth: 1, size: 1 };

    pub(crate) fn around(parts: impl Iterator<Item = Self>) -> Self {
        parts.fold(Self::LEAF, |whole, part| Self {
            depth: whole.depth.max(part.depth.saturating_add(1)),
            size: whole.size.saturating_add(part.size),
        })
    }

    #[inline]
    pub(crate) fn check(self, what: &str, max_size: u32) -> Result<()> {
        ensure!(self.depth <= MAX_NESTING, Limit, "{what} is nested more than {MAX_NESTING} deep");
        ensure!(self.size <= max_size, Limit, "{what} has more than {max_size} parts");
        Ok(())
    }
}

/// Every context's first types, so that their handles alone tell what they are.
const PRIMITIVES: [TypeKind<'static>; 11] = [
    TypeKind::Void,
    TypeKind::Label,
    TypeKind::Metadata,
    TypeKind::Int(1),
    TypeKind::Int(8),
    TypeKind::Int(16),
    TypeKind::Int(32),
    TypeKind::Int(64),
    TypeKind::Float(16),
    TypeKind::Float(32),
    TypeKind::Float(64),
];
const INTS: Range<usize> = 3..8;
const FLOATS: Range<usize> = 8..11;

/// LLVM's widest integer and highest address space.
const MAX_INT_BITS: u32 = (1 << 23) - 1;
const MAX_ADDRESS_SPACE: u32 = (1 << 24) - 1;

macro_rules! primitives {
    ($($position:literal $method:ident $spelling:literal,)*) => {$(
        #[doc = concat!("The type `", $spelling, "`.")]
        #[inline]
        pub fn $method(&self) -> Type {
            Type(self.owner.id($position))
        }
    )*};
}

/// Making types. These check nothing: [`verify`](crate::verify) refuses a type such as `[2 x void]`.
impl Context {
    primitives! {
        0 void "void", 1 label "label", 2 metadata_type "metadata",
        3 i1 "i1", 4 i8 "i8", 5 i16 "i16", 6 i32 "i32", 7 i64 "i64",
        8 f16 "half", 9 f32 "float", 10 f64 "double",
    }

    pub(crate) fn add_primitive_types(&self) {
        let entry = |kind| TypeEntry { kind, extent: Extent::LEAF, pointer: None };
        self.write(|_, tables| tables.types.entries.extend(PRIMITIVES.map(entry)));
    }

    #[inline]
    pub(crate) fn intern_type(&self, kind: TypeKind<'_>) -> Type {
        // These are not in the hash table.
        match kind {
            TypeKind::Void => self.void(),
            TypeKind::Label => self.label(),
            TypeKind::Metadata => self.metadata_type(),
            TypeKind::Int(1) => self.i1(),
            TypeKind::Int(8) => self.i8(),
            TypeKind::Int(16) => self.i16(),
            TypeKind::Int(32) => self.i32(),
            TypeKind::Int(64) => self.i64(),
            TypeKind::Float(16) => self.f16(),
            TypeKind::Float(32) => self.f32(),
            TypeKind::Float(64) => self.f64(),
            TypeKind::Pointer { pointee, space: AddressSpace::DEFAULT } => self.pointer(pointee),
            _ => self.intern_other_type(kind),
        }
    }

    fn intern_other_type(&self, kind: TypeKind<'_>) -> Type {
        Type(self.owner.id(self.write(|arenas, tables| {
            let make = |entries: &[TypeEntry<'_>]| {
                let mut extent = Extent::around(
                    kind.parts().map(|part| entries[self.owner.index(part.0)].extent),
                );
                let kind = match kind {
                    TypeKind::Struct { name, fields, packed, opaque } => {
                        if name.is_some() {
                            extent.size = 1;
                        }
                        let name = name.map(|name| arenas.copy_bytes(name));
                        let fields = copy(&arenas.types, fields);
                        TypeKind::Struct { name, fields, packed, opaque }
                    }
                    TypeKind::Function { result, params, variadic } => {
                        TypeKind::Function { result, params: copy(&arenas.types, params), variadic }
                    }
                    TypeKind::Void => TypeKind::Void,
                    TypeKind::Label => TypeKind::Label,
                    TypeKind::Metadata => TypeKind::Metadata,
                    TypeKind::Int(bits) => TypeKind::Int(bits),
                    TypeKind::Float(bits) => TypeKind::Float(bits),
                    TypeKind::Pointer { pointee, space } => TypeKind::Pointer { pointee, space },
                    TypeKind::Array { element, len } => TypeKind::Array { element, len },
                    TypeKind::Vector { element, len } => TypeKind::Vector { element, len },
                    TypeKind::Foreign(foreign) => TypeKind::Foreign(foreign),
                };
                TypeEntry { kind, extent, pointer: None }
            };
            tables.types.intern(kind, |entry| entry.kind == kind, make)
        })))
    }

    /// An integer type of any width.
    pub fn int(&self, bits: u32) -> Type {
        self.intern_type(TypeKind::Int(bits))
    }

    /// A pointer into the default address space.
    pub fn pointer(&self, pointee: Type) -> Type {
        self.write(|_, tables| {
            let next = Type(self.owner.id(tables.types.entries.len()));
            let entry = &mut tables.types.entries[self.owner.index(pointee.0)];
            let pointer = *entry.pointer.get_or_insert(next);
            if pointer == next {
                let kind = TypeKind::Pointer { pointee, space: AddressSpace::DEFAULT };
                let extent = Extent::around([entry.extent].into_iter());
                tables.types.push(TypeEntry { kind, extent, pointer: None });
            }
            pointer
        })
    }

    /// A pointer into `space`.
    pub fn pointer_in(&self, pointee: Type, space: AddressSpace) -> Type {
        self.intern_type(TypeKind::Pointer { pointee, space })
    }

    /// `[len x element]`.
    pub fn array(&self, element: Type, len: u64) -> Type {
        self.intern_type(TypeKind::Array { element, len })
    }

    /// `<len x element>`.
    pub fn vector(&self, element: Type, len: u32) -> Type {
        self.intern_type(TypeKind::Vector { element, len })
    }

    /// The type of a function.
    pub fn function_type(&self, result: Type, params: &[Type]) -> Type {
        self.intern_type(TypeKind::Function { result, params, variadic: false })
    }

    /// A struct with no name: `{ i32, float }`.
    pub fn literal_struct(&self, fields: &[Type]) -> Type {
        self.intern_type(TypeKind::Struct { name: None, fields, packed: false, opaque: false })
    }

    /// A named struct. The same name with other fields is another type.
    pub fn named_struct(&self, name: impl AsRef<[u8]>, fields: &[Type]) -> Type {
        let name = Some(name.as_ref());
        self.intern_type(TypeKind::Struct { name, fields, packed: false, opaque: false })
    }

    /// A new identified struct that equals no other. It is opaque until
    /// [`define_struct`](Self::define_struct), so its fields can point back at it. The name may be empty.
    pub fn declare_struct(&self, name: impl AsRef<[u8]>) -> Type {
        let name = name.as_ref();
        Type(self.owner.id(self.write(|arenas, tables| {
            let name = Some(arenas.copy_bytes(name));
            let kind = TypeKind::Struct { name, fields: &[], packed: false, opaque: true };
            tables.types.push(TypeEntry { kind, extent: Extent::LEAF, pointer: None })
        })))
    }

    /// Gives a declared struct its fields.
    ///
    /// # Panics
    ///
    /// If `ty` is not an opaque struct.
    pub fn define_struct(&self, ty: Type, fields: &[Type]) {
        let TypeKind::Struct { name: Some(name), opaque: true, .. } = self.type_kind(ty) else {
            panic!("`define_struct` needs a struct that is declared and not yet defined");
        };
        self.complete_struct(ty, name, Some(fields), false);
    }

    /// Names a declared struct and, unless it stays opaque, defines it.
    pub(crate) fn complete_struct(
        &self,
        ty: Type,
        name: &[u8],
        fields: Option<&[Type]>,
        packed: bool,
    ) {
        self.write(|arenas, tables| {
            tables.types.entries[self.owner.index(ty.0)].kind = TypeKind::Struct {
                name: Some(arenas.copy_bytes(name)),
                fields: copy(&arenas.types, fields.unwrap_or_default()),
                packed,
                opaque: fields.is_none(),
            };
        });
    }
}

/// Querying types.
impl Context {
    /// What `ty` is.
    #[inline]
    pub fn type_kind(&self, ty: Type) -> TypeKind<'_> {
        self.entry(|tables| &tables.types, ty.0).kind
    }

    #[inline]
    pub(crate) fn is_primitive(&self, ty: Type) -> bool {
        self.owner.index(ty.0) < PRIMITIVES.len()
    }

    /// Whether `ty` is an integer or a vector of them.
    #[inline]
    pub(crate) fn is_int_or_vector(&self, ty: Type) -> bool {
        INTS.contains(&self.owner.index(ty.0))
            || (!self.is_primitive(ty) && matches!(self.scalar_kind(ty), TypeKind::Int(_)))
    }

    /// Whether `ty` is a float or a vector of them.
    #[inline]
    pub(crate) fn is_float_or_vector(&self, ty: Type) -> bool {
        FLOATS.contains(&self.owner.index(ty.0))
            || (!self.is_primitive(ty) && matches!(self.scalar_kind(ty), TypeKind::Float(_)))
    }

    /// What a vector's element is, or what any other type is.
    #[inline(never)]
    fn scalar_kind(&self, ty: Type) -> TypeKind<'_> {
        self.type_kind(self.scalar_type(ty))
    }

    /// The width of an integer type.
    #[inline]
    pub fn int_bits(&self, ty: Type) -> Option<u32> {
        if let TypeKind::Int(bits) = self.type_kind(ty) { Some(bits) } else { None }
    }

    /// The width of `half`, `float` or `double`.
    #[inline]
    pub fn float_bits(&self, ty: Type) -> Option<u32> {
        if let TypeKind::Float(bits) = self.type_kind(ty) { Some(bits) } else { None }
    }

    /// The width of an integer or floating-point type.
    #[inline]
    pub fn number_bits(&self, ty: Type) -> Option<u32> {
        self.int_bits(ty).or(self.float_bits(ty))
    }

    /// What a pointer type points at.
    #[inline]
    pub fn pointee(&self, ty: Type) -> Option<Type> {
        if let TypeKind::Pointer { pointee, .. } = self.type_kind(ty) {
            Some(pointee)
        } else {
            None
        }
    }

    /// The address space of a pointer type.
    #[inline]
    pub fn address_space(&self, ty: Type) -> Option<AddressSpace> {
        if let TypeKind::Pointer { space, .. } = self.type_kind(ty) { Some(space) } else { None }
    }

    /// The name of an identified struct.
    pub fn struct_name(&self, ty: Type) -> Option<&[u8]> {
        if let TypeKind::Struct { name, .. } = self.type_kind(ty) { name } else { None }
    }

    /// A vector's element type, or any other type itself.
    #[inline]
    pub fn scalar_type(&self, ty: Type) -> Type {
        if let TypeKind::Vector { element, .. } = self.type_kind(ty) { element } else { ty }
    }

    /// The length of a vector type.
    #[inline]
    pub fn vector_len(&self, ty: Type) -> Option<u32> {
        if let TypeKind::Vector { len, .. } = self.type_kind(ty) { Some(len) } else { None }
    }

    /// The number of members of a struct, an array or a vector.
    pub fn member_count(&self, ty: Type) -> Option<u64> {
        match self.type_kind(ty) {
            TypeKind::Struct { fields, .. } => Some(fields.len() as u64),
            TypeKind::Array { len, .. } => Some(len),
            TypeKind::Vector { len, .. } => Some(len.into()),
            _ => None,
        }
    }

    /// The type of a member of a struct, an array or a vector, if `index` is within it.
    #[inline]
    pub fn member_type(&self, ty: Type, index: u64) -> Option<Type> {
        match self.type_kind(ty) {
            TypeKind::Struct { fields, .. } => fields.get(usize::try_from(index).ok()?).copied(),
            TypeKind::Array { element, len } if index < len => Some(element),
            TypeKind::Vector { element, len } if index < len.into() => Some(element),
            _ => None,
        }
    }

    /// Whether an instruction can have a value of this type, and memory can hold one.
    #[inline]
    pub(crate) fn is_data_type(&self, ty: Type) -> bool {
        if self.is_primitive(ty) {
            return self.owner.index(ty.0) >= INTS.start;
        }
        !matches!(self.type_kind(ty), TypeKind::Function { .. })
    }

    /// The alignment that DXC gives a variable, a load or a store: the size of the scalar, for a scalar or
    /// an array or vector of one, and otherwise unstated.
    pub fn natural_align(&self, mut ty: Type) -> Align {
        while let TypeKind::Array { element, .. } | TypeKind::Vector { element, .. } =
            self.type_kind(ty)
        {
            ty = element;
        }
        let bits = self.number_bits(ty);
        bits.and_then(|bits| Align::new(u64::from(bits / 8))).unwrap_or(Align::UNSTATED)
    }

    pub(crate) fn type_extent(&self, ty: Type) -> Extent {
        self.entry(|tables| &tables.types, ty.0).extent
    }

    /// Checks one type against LLVM's rules and our limits, given that its parts have passed.
    pub(crate) fn check_type(&self, ty: Type) -> Result<()> {
        if self.is_primitive(ty) {
            return Ok(());
        }
        let TypeEntry { kind, extent, .. } = self.entry(|tables| &tables.types, ty.0);
        extent.check("a type", MAX_TYPE_SIZE)?;
        let legal = match kind {
            TypeKind::Int(bits) => (1..=MAX_INT_BITS).contains(&bits),
            TypeKind::Pointer { pointee, space } => {
                space.raw() <= MAX_ADDRESS_SPACE
                    && ![self.void(), self.label(), self.metadata_type()].contains(&pointee)
            }
            TypeKind::Array { element, .. } => self.is_data_type(element),
            TypeKind::Vector { element, len } => {
                use TypeKind::{Float, Int, Pointer};
                len > 0 && matches!(self.type_kind(element), Int(_) | Float(_) | Pointer { .. })
            }
            TypeKind::Struct { fields, .. } => fields.iter().all(|&field| self.is_data_type(field)),
            TypeKind::Function { result, params, .. } => {
                (result == self.void() || self.is_data_type(result))
                    && params
                        .iter()
                        .all(|&param| param == self.metadata_type() || self.is_data_type(param))
            }
            _ => true,
        };
        ensure!(legal, Type, "`{}` is not a legal type", ty.display(self));
        Ok(())
    }

    /// Checks that no struct contains itself or nests too deep. The [`Extent`] of a struct that was declared
    /// before it was defined does not tell.
    pub(crate) fn check_containment(&self, types: impl IntoIterator<Item = Type>) -> Result<()> {
        let mut known = HandleMap::new();
        ensure!(
            types.into_iter().all(|ty| self.depth(ty, 0, &mut known).is_some()),
            Limit,
            "a struct holds itself, or is nested more than {MAX_NESTING} deep"
        );
        Ok(())
    }

    /// How deep the members of `ty` nest, unless that and the levels `above` it are past the limit.
    fn depth(&self, ty: Type, above: u32, known: &mut HandleMap<Type, u32>) -> Option<u32> {
        if above + known[ty] > MAX_NESTING {
            return None;
        }
        if known[ty] == 0 {
            let mut deepest = 0;
            if self.member_count(ty).is_some() {
                for part in self.type_kind(ty).parts() {
                    deepest = deepest.max(self.depth(part, above + 1, known)?);
                }
            }
            known[ty] = deepest + 1;
        }
        Some(known[ty])
    }
}
