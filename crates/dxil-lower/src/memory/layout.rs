//! Layouts: a type with the byte offset of each of its parts.

use std::collections::HashMap;
use std::sync::Arc;

use dxil_core::limits::MAX_NESTING;
use dxil_ir::{Context, Error, ErrorKind, Type, TypeKind};

/// std140 rounds the alignment of arrays and structs up to that of a `vec4`.
const STD140_ALIGN: u32 = 16;

/// A language's rules for laying out a type. In all of them an `i1` takes four bytes, a 16-bit type two, and a
/// matrix is an array of its columns.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Packing {
    /// HLSL's `cbuffer`: nothing straddles a row of 16 bytes, and an array's element or a struct starts one.
    ConstantBuffer,
    /// HLSL's structured buffers, and GLSL's `scalar`: everything is aligned as its largest scalar.
    Scalar,
    /// GLSL's `std140`.
    Std140,
    /// GLSL's `std430`.
    Std430,
    /// WGSL's, with no `@align` or `@size`.
    Wgsl,
}

/// A type, and where its parts lie in a buffer. A clone shares the tree.
///
/// An array of length 0 is one that runs to the end of its buffer.
///
/// ```
/// use dxil_lower::{Layout, Packing};
///
/// let cx = dxil_ir::Context::new();
/// let light = cx.literal_struct(&[cx.f32(), cx.vector(cx.f32(), 3)]);
/// let offset = |packing| Layout::new(&cx, light, packing).map(|it| it.offset(1));
/// assert_eq!(offset(Packing::ConstantBuffer)?, Some(4));
/// assert_eq!(offset(Packing::Std140)?, Some(16));
/// # Ok::<(), dxil_ir::Error>(())
/// ```
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Layout(pub(super) Arc<Node>);

#[derive(Debug, PartialEq, Eq)]
pub(super) struct Node {
    ty: Type,
    size: u32,
    scalars: u64,
    depth: u32,
    /// Whether it has an array that runs to the end of the buffer.
    pub(super) is_unsized: bool,
    pub(super) parts: Parts,
}

#[derive(Debug, PartialEq, Eq)]
pub(super) enum Parts {
    Scalar,
    /// Those of a vector or an array. A column of a row-major matrix is a vector with a long stride.
    Elements {
        element: Layout,
        len: u32,
        stride: u32,
    },
    Members(Vec<(u32, Layout)>),
}

pub(super) fn fits(bytes: impl TryInto<u32>) -> Result<u32, Error> {
    bytes.try_into().map_err(|_| Error::new(ErrorKind::Limit, "a layout is larger than 4 GiB"))
}

pub(super) fn check_depth(depth: u32) -> Result<(), Error> {
    // A matrix is two levels here.
    if depth > MAX_NESTING + 2 {
        return Err(Error::new(
            ErrorKind::Limit,
            format!("a type is nested more than {MAX_NESTING} deep"),
        ));
    }
    Ok(())
}

pub(super) fn wrong_type(cx: &Context, ty: Type, wanted: &str) -> Error {
    Error::new(
        ErrorKind::Type,
        format!("this layout is for {wanted}, not for `{}`", ty.display(cx)),
    )
}

pub(super) const ANY_TYPE: &str =
    "`i1`, numbers of 8 to 64 bits, and vectors, arrays and structs of them";

fn scalar_bytes(cx: &Context, ty: Type) -> Result<u32, Error> {
    match cx.number_bits(ty) {
        Some(1) => Ok(4),
        Some(bits @ (8 | 16 | 32 | 64)) => Ok(bits / 8),
        _ => Err(wrong_type(cx, ty, ANY_TYPE)),
    }
}

impl Layout {
    /// The layout that a language gives a type.
    ///
    /// # Errors
    ///
    /// If no buffer can hold the type, or it is larger than 4 GiB or nested too deep.
    pub fn new(cx: &Context, ty: Type, packing: Packing) -> Result<Self, Error> {
        match packing {
            Packing::ConstantBuffer => super::hlsl::pack(cx, ty),
            _ => Ok(Packer { cx, packing, known: HashMap::new() }.pack(ty, 0)?.0),
        }
    }

    /// An array of `len` elements that start `stride` bytes apart.
    ///
    /// # Errors
    ///
    /// If `stride` is 0, or the array is larger than 4 GiB or nested too deep.
    pub fn array(cx: &Context, element: Self, len: u32, stride: u32) -> Result<Self, Error> {
        Self::elements(cx.array(element.ty(), len.into()), element, len, stride)
    }

    /// A matrix of type `ty`, an array of columns, whose rows lie `stride` bytes apart.
    ///
    /// # Errors
    ///
    /// If `ty` is no array of vectors, or as for [`array`](Self::array).
    pub fn row_major(cx: &Context, ty: Type, stride: u32) -> Result<Self, Error> {
        let (TypeKind::Array { element, len: columns @ 1.., .. }, Some(rows)) =
            (cx.type_kind(ty), cx.member_type(ty, 0).and_then(|it| cx.vector_len(it)))
        else {
            return Err(wrong_type(cx, ty, "an array of vectors"));
        };
        let (scalar, bytes) = (cx.scalar_type(element), scalar_bytes(cx, cx.scalar_type(element))?);
        let column = Self::elements(element, Self::scalar(scalar, bytes), rows, stride)?;
        Self::elements(ty, column, fits(columns)?, bytes)
    }

    /// A struct of type `ty`, with the offset and the layout of each member. They may lie in any order.
    ///
    /// # Errors
    ///
    /// If the members are not those of `ty`, or the struct is larger than 4 GiB or nested too deep.
    pub fn structure(cx: &Context, ty: Type, members: Vec<(u32, Self)>) -> Result<Self, Error> {
        let types = members.iter().map(|(_, member)| member.ty());
        if !matches!(cx.type_kind(ty), TypeKind::Struct { fields, .. } if types.eq(fields.iter().copied()))
        {
            return Err(wrong_type(cx, ty, "a struct of its members' types"));
        }
        let mut node =
            Node { ty, size: 0, scalars: 0, depth: 0, is_unsized: false, parts: Parts::Scalar };
        for (offset, Self(member)) in &members {
            node.size = node.size.max(fits(u64::from(*offset) + u64::from(member.size))?);
            node.scalars = node.scalars.saturating_add(member.scalars.max(1));
            node.depth = node.depth.max(member.depth + 1);
            node.is_unsized |= member.is_unsized;
        }
        check_depth(node.depth)?;
        Ok(Self(Arc::new(Node { parts: Parts::Members(members), ..node })))
    }

    pub(super) fn scalar(ty: Type, size: u32) -> Self {
        Self(Arc::new(Node {
            ty,
            size,
            scalars: 1,
            depth: 0,
            is_unsized: false,
            parts: Parts::Scalar,
        }))
    }

    pub(super) fn elements(ty: Type, element: Self, len: u32, stride: u32) -> Result<Self, Error> {
        if stride == 0 {
            return Err(Error::new(
                ErrorKind::Type,
                "the stride of an array or a matrix cannot be 0",
            ));
        }
        let Node { size, scalars, depth, is_unsized, .. } = *element.0;
        check_depth(depth + 1)?;
        Ok(Self(Arc::new(Node {
            ty,
            size: fits(
                len.checked_sub(1)
                    .map_or(0, |others| u64::from(others) * u64::from(stride) + u64::from(size)),
            )?,
            scalars: scalars.max(1).saturating_mul(len.into()),
            depth: depth + 1,
            is_unsized: is_unsized || len == 0,
            parts: Parts::Elements { element, len, stride },
        })))
    }

    /// The type of the value.
    pub fn ty(&self) -> Type {
        self.0.ty
    }

    /// The bytes from its start to the end of its last scalar. Padding after that is not counted.
    pub fn size(&self) -> u32 {
        self.0.size
    }

    /// How many scalars the value has. An empty struct within it counts as one.
    pub fn scalar_count(&self) -> u64 {
        self.0.scalars
    }

    /// The bytes between the elements of an array, the columns of a matrix or the components of a vector.
    pub fn stride(&self) -> Option<u32> {
        if let Parts::Elements { stride, .. } = self.0.parts { Some(stride) } else { None }
    }

    /// The bytes before a member, an element, a column or a component.
    pub fn offset(&self, position: u32) -> Option<u32> {
        self.part(position).map(|(offset, _)| offset)
    }

    /// The layout of a member, an element, a column or a component.
    pub fn member(&self, position: u32) -> Option<&Self> {
        self.part(position).map(|(_, layout)| layout)
    }

    pub(super) fn part(&self, position: u32) -> Option<(u32, &Self)> {
        match &self.0.parts {
            Parts::Scalar => None,
            Parts::Elements { element, len, stride } => {
                (position < *len || *len == 0).then_some((position.wrapping_mul(*stride), element))
            }
            Parts::Members(members) => {
                members.get(position as usize).map(|(offset, it)| (*offset, it))
            }
        }
    }
}

/// The packings that go by alignment: section 7.6.2.2 of OpenGL 4.6, and "Memory Layout" of WGSL.
struct Packer<'a> {
    cx: &'a Context,
    packing: Packing,
    known: HashMap<Type, (Layout, Footprint)>,
}

/// What a type takes up, with its padding.
#[derive(Clone, Copy)]
struct Footprint {
    size: u64,
    align: u64,
}

impl Packer<'_> {
    fn pack(&mut self, ty: Type, depth: u32) -> Result<(Layout, Footprint), Error> {
        check_depth(depth)?;
        if let Some(known) = self.known.get(&ty) {
            return Ok(known.clone());
        }
        let least_align = if self.packing == Packing::Std140 { STD140_ALIGN.into() } else { 1 };
        let packed = match self.cx.type_kind(ty) {
            TypeKind::Vector { element, len: len @ 1.., .. } => {
                let bytes = scalar_bytes(self.cx, element)?;
                let (len64, bytes64) = (u64::from(len), u64::from(bytes));
                let aligned =
                    if self.packing == Packing::Scalar { 1 } else { len64.next_power_of_two() };
                let layout = Layout::elements(ty, Layout::scalar(element, bytes), len, bytes)?;
                return Ok((layout, Footprint { size: len64 * bytes64, align: aligned * bytes64 }));
            }
            TypeKind::Array { element, len, .. } => {
                let (element, Footprint { size, align }) = self.pack(element, depth + 1)?;
                let (len, align) = (fits(len)?, align.max(least_align));
                let stride = fits(size.next_multiple_of(align))?;
                (
                    Layout::elements(ty, element, len, stride)?,
                    Footprint { size: fits(u64::from(stride) * u64::from(len))?.into(), align },
                )
            }
            TypeKind::Struct { fields, opaque: false, .. } => {
                let (mut members, mut end, mut align) = (Vec::new(), 0u64, least_align);
                for &field in fields {
                    let (member, footprint) = self.pack(field, depth + 1)?;
                    let offset = end.next_multiple_of(footprint.align);
                    members.push((fits(offset)?, member));
                    (end, align) = (offset + footprint.size, align.max(footprint.align));
                }
                (
                    Layout::structure(self.cx, ty, members)?,
                    Footprint { size: end.next_multiple_of(align), align },
                )
            }
            _ => {
                let bytes = scalar_bytes(self.cx, ty)?;
                return Ok((
                    Layout::scalar(ty, bytes),
                    Footprint { size: bytes.into(), align: bytes.into() },
                ));
            }
        };
        self.known.insert(ty, packed.clone());
        Ok(packed)
    }
}
