//! naga's types, as the lowering sees them: how many scalars each has, and where its parts are.

use dxil::limits::MAX_NESTING;
use naga::proc::{Alignment, IndexableLength, TypeResolution};
use naga::{Handle, Module, Scalar, Type, TypeInner};

use crate::error::{Error, ErrorKind, Result};

/// The type of a value, or of what a pointer points at.
#[derive(Clone, Copy, Debug)]
pub(super) enum Shape {
    Scalar(Scalar),
    Atomic(Scalar),
    Vector {
        scalar: Scalar,
        len: u32,
    },
    Matrix {
        scalar: Scalar,
        columns: u32,
        rows: u32,
    },
    /// An array, with no `len` if its buffer's size decides that.
    Array {
        base: Handle<Type>,
        len: Option<u32>,
        stride: u32,
    },
    Struct(Handle<Type>),
    /// A texture, a sampler or a binding array.
    Opaque,
}

/// What a vector, a matrix or an array is a row of.
#[derive(Clone, Copy)]
pub(super) struct Elements {
    pub(super) shape: Shape,
    pub(super) len: Option<u32>,
    /// The bytes from one to the next in a buffer.
    pub(super) stride: u32,
}

#[derive(Clone, Copy)]
pub(super) struct Member {
    pub(super) shape: Shape,
    /// The bytes before it in a buffer.
    pub(super) offset: u32,
    /// The extent of the members before it.
    pub(super) before: Extent,
}

/// How much a shape holds. The counts saturate.
#[derive(Clone, Copy, Default)]
pub(super) struct Extent {
    pub(super) scalars: u32,
    /// A variable has a cell for each member that is not a struct, however many arrays are around it.
    pub(super) cells: u32,
    pub(super) has_array: bool,
    depth: u32,
}

struct Entry {
    shape: Shape,
    extent: Extent,
    members: Vec<Member>,
}

/// The shapes of a module's types. None nests deeper than [`MAX_NESTING`], so walks of them may recurse.
pub(super) struct Shapes(Vec<Entry>);

impl Shapes {
    pub(super) fn new(module: &Module) -> Result<Self> {
        // A type comes after those that it is made of.
        let mut shapes = Self(Vec::with_capacity(module.types.len()));
        for (handle, _) in module.types.iter() {
            let entry = shapes.entry(module, handle);
            shapes.0.push(
                entry.map_err(|error| error.or_at(module.types.get_span(handle).to_range()))?,
            );
        }
        Ok(shapes)
    }

    fn entry(&self, module: &Module, handle: Handle<Type>) -> Result<Entry> {
        let (shape, mut members) = match module.types[handle].inner {
            TypeInner::Array { base, size, stride } => {
                let len = match size.resolve(module.to_ctx()) {
                    Ok(IndexableLength::Known(len)) => Some(len),
                    Ok(IndexableLength::Dynamic) => None,
                    Err(cause) => return Err(Error::new(ErrorKind::Override, cause)),
                };
                (Shape::Array { base, len, stride }, Vec::new())
            }
            TypeInner::Struct { ref members, .. } => {
                (Shape::Struct(handle), Vec::with_capacity(members.len()))
            }
            ref inner => (self.of_unnamed(inner), Vec::new()),
        };
        let mut extent = Extent::default();
        if let TypeInner::Struct { members: declared, .. } = &module.types[handle].inner {
            for member in declared {
                let Entry { shape, extent: own, .. } = self.0[member.ty.index()];
                members.push(Member { shape, offset: member.offset, before: extent });
                extent = Extent {
                    scalars: extent.scalars.saturating_add(own.scalars),
                    cells: extent.cells.saturating_add(own.cells),
                    has_array: extent.has_array || own.has_array,
                    depth: extent.depth.max(own.depth + 1),
                };
            }
        } else {
            extent = self.extent(shape);
        }
        if extent.depth > MAX_NESTING {
            let message = format_args!("a type is nested more than {MAX_NESTING} deep");
            return Err(Error::new(ErrorKind::Limit, message));
        }
        Ok(Entry { shape, extent, members })
    }

    pub(super) fn of(&self, ty: Handle<Type>) -> Shape {
        self.0[ty.index()].shape
    }

    pub(super) fn of_expression(&self, ty: &TypeResolution) -> Shape {
        match ty {
            TypeResolution::Handle(ty) => self.of(*ty),
            TypeResolution::Value(inner) => self.of_unnamed(inner),
        }
    }

    /// Arrays and structs always have a handle.
    fn of_unnamed(&self, inner: &TypeInner) -> Shape {
        match *inner {
            TypeInner::Scalar(scalar) | TypeInner::ValuePointer { size: None, scalar, .. } => {
                Shape::Scalar(scalar)
            }
            TypeInner::Atomic(scalar) => Shape::Atomic(scalar),
            TypeInner::Vector { size, scalar }
            | TypeInner::ValuePointer { size: Some(size), scalar, .. } => {
                Shape::Vector { scalar, len: size.into() }
            }
            TypeInner::Matrix { columns, rows, scalar } => {
                Shape::Matrix { scalar, columns: columns.into(), rows: rows.into() }
            }
            TypeInner::Pointer { base, .. } => self.of(base),
            _ => Shape::Opaque,
        }
    }

    pub(super) fn extent(&self, shape: Shape) -> Extent {
        let plain = |scalars| Extent { scalars, cells: 1, has_array: false, depth: 0 };
        match shape {
            Shape::Scalar(_) | Shape::Atomic(_) => plain(1),
            Shape::Vector { len, .. } => plain(len),
            Shape::Matrix { columns, rows, .. } => plain(columns * rows),
            Shape::Array { base, len, .. } => {
                let Extent { scalars, cells, depth, .. } = self.0[base.index()].extent;
                let scalars = scalars.saturating_mul(len.unwrap_or(0));
                Extent { scalars, cells, has_array: true, depth: depth + 1 }
            }
            Shape::Struct(ty) => self.0[ty.index()].extent,
            Shape::Opaque => Extent::default(),
        }
    }

    pub(super) fn elements(&self, shape: Shape) -> Option<Elements> {
        Some(match shape {
            Shape::Vector { scalar, len } => Elements {
                shape: Shape::Scalar(scalar),
                len: Some(len),
                stride: scalar.width.into(),
            },
            Shape::Matrix { scalar, columns, rows } => {
                // A column of three is as long as one of four.
                let stride = Alignment::TWO.round_up(rows) * u32::from(scalar.width);
                Elements { shape: Shape::Vector { scalar, len: rows }, len: Some(columns), stride }
            }
            Shape::Array { base, len, stride } => Elements { shape: self.of(base), len, stride },
            _ => return None,
        })
    }

    /// The members of a struct. Any other shape has none.
    pub(super) fn members(&self, shape: Shape) -> &[Member] {
        match shape {
            Shape::Struct(ty) => &self.0[ty.index()].members,
            _ => &[],
        }
    }

    /// Visits each scalar of a shape, in the order that a value holds them.
    pub(super) fn for_each_scalar(&self, shape: Shape, visit: &mut impl FnMut(Leaf)) {
        let root = Leaf { scalar: Scalar::BOOL, offset: 0, cell: 0, position: 0, count: 1 };
        self.walk(shape, root, visit);
    }

    fn walk(&self, shape: Shape, at: Leaf, visit: &mut impl FnMut(Leaf)) {
        if let Shape::Scalar(scalar) | Shape::Atomic(scalar) = shape {
            visit(Leaf { scalar, ..at });
        } else if let Some(Elements { shape, len: Some(len), stride }) = self.elements(shape) {
            for index in 0..len {
                let (offset, position) = (at.offset + index * stride, at.position * len + index);
                self.walk(shape, Leaf { offset, position, count: at.count * len, ..at }, visit);
            }
        }
        for member in self.members(shape) {
            let (offset, cell) = (at.offset + member.offset, at.cell + member.before.cells);
            self.walk(member.shape, Leaf { offset, cell, ..at }, visit);
        }
    }
}

/// One scalar of a shape, and where it is from the shape's start.
#[derive(Clone, Copy)]
pub(super) struct Leaf {
    pub(super) scalar: Scalar,
    /// In a buffer, the bytes before it.
    pub(super) offset: u32,
    /// In a variable, its cell.
    pub(super) cell: u32,
    /// Which it is of the `count` scalars that the shape has in that cell.
    pub(super) position: u32,
    pub(super) count: u32,
}

impl Shape {
    /// The component of a scalar, a vector or a matrix.
    pub(super) fn scalar(self) -> Option<Scalar> {
        match self {
            Self::Scalar(scalar) | Self::Atomic(scalar) => Some(scalar),
            Self::Vector { scalar, .. } | Self::Matrix { scalar, .. } => Some(scalar),
            Self::Array { .. } | Self::Struct(_) | Self::Opaque => None,
        }
    }
}
