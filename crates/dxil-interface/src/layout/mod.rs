//! The memory layouts of constant buffers and structured buffers.
//!
//! You declare a [`DataType`], and the shader packs it by HLSL's rules. The result is a [`Layout`],
//! which is also what a shader that was read gives for its buffers.
//!
//! ```
//! use dxil_core::ComponentType;
//! use dxil_ir::{Context, DataLayout};
//! use dxil_ops::LowPrecision;
//! use dxil_resources::Binding;
//! use dxil_interface::annotations::TypeAnnotations;
//! use dxil_interface::layout::{BufferBuilder, DataType, Orientation, StructType};
//!
//! let cx = Context::new();
//! let (mut annotations, precision) = (TypeAnnotations::new(), LowPrecision::Minimum);
//! let data_layout = DataLayout::new(&cx, precision.data_layout())?;
//! let scene = StructType::new("Scene")
//!     .member("time", DataType::scalar(ComponentType::F32))
//!     .member("view", DataType::matrix(ComponentType::F32, 3, 4, Orientation::ROW_MAJOR))
//!     .member("weights", DataType::vector(ComponentType::F32, 2).array(3));
//! // `Shader::add_cbuffer` does this, and adds the resource.
//! let builder = BufferBuilder::new(&cx, &mut annotations, data_layout, precision);
//! let (_resource, layout) = builder.cbuffer(Binding::new(0, 0), &scene)?;
//!
//! assert_eq!(layout.member("view").unwrap().offset(), 16);
//! assert_eq!(layout.member("weights").unwrap().layout().to_string(), "float2[3]");
//! assert_eq!(layout.size(), 104);
//! # Ok::<(), dxil_interface::Error>(())
//! ```

mod declare;
mod read;

use std::fmt;

use dxil_core::{ComponentType, Escaped, limits};
use dxil_ir::{Context, Type};

pub use self::declare::{BufferBuilder, DataType, StructType};
pub use self::read::LayoutReader;
pub use crate::annotations::{Matrix, Orientation};
use crate::{Error, ErrorKind, Result};

/// The bytes in a row of a constant buffer.
pub const ROW_BYTES: u32 = 16;

/// A type with its size, and the offset of each member. It prints as HLSL spells the type.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Layout {
    kind: LayoutKind,
    size: u32,
    /// Whether components of 16 bits are minimum precisions.
    min_precision: bool,
}

/// The kind of type that a [`Layout`] describes.
///
/// A component of 16 bits takes 4 bytes in a shader whose 16-bit types are minimum precisions, as does a
/// `bool` in any.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
#[allow(missing_docs, reason = "the variants' notes say it")]
pub enum LayoutKind {
    /// One number.
    #[non_exhaustive]
    Scalar { component: ComponentType },
    /// `len` numbers, side by side.
    #[non_exhaustive]
    Vector { component: ComponentType, len: u32 },
    /// Rows, or columns if it is column-major, that start `stride` bytes apart.
    #[non_exhaustive]
    Matrix { component: ComponentType, shape: Matrix, stride: u32 },
    /// `len` elements that start `stride` bytes apart.
    #[non_exhaustive]
    Array { element: Box<Layout>, len: u32, stride: u32 },
    /// Members, in the order of the source. A base class is a member named after it.
    #[non_exhaustive]
    Struct { name: Vec<u8>, members: Vec<Member> },
}

impl Layout {
    /// What it is.
    pub fn kind(&self) -> &LayoutKind {
        &self.kind
    }

    /// Its size in bytes. In a constant buffer, the padding after it in its last row is not counted.
    pub fn size(&self) -> u32 {
        self.size
    }

    /// The members of a struct, and none for another type.
    pub fn members(&self) -> &[Member] {
        if let LayoutKind::Struct { members, .. } = &self.kind { members } else { &[] }
    }

    /// The first member with this name.
    pub fn member(&self, name: impl AsRef<[u8]>) -> Option<&Member> {
        self.members().iter().find(|member| member.name == name.as_ref())
    }

    /// The innermost element of an array, and any other type itself.
    pub fn without_arrays(&self) -> &Self {
        self.levels().last().unwrap_or(self)
    }

    fn levels(&self) -> impl Iterator<Item = &Self> {
        std::iter::successors(Some(self), |layout| match &layout.kind {
            LayoutKind::Array { element, .. } => Some(element),
            _ => None,
        })
    }
}

impl fmt::Display for Layout {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let scalar = |&component: &ComponentType| match (component, self.min_precision) {
            // DXC's listings shorten these.
            (ComponentType::I16, true) => "min16int",
            (ComponentType::U16, true) => "min16uint",
            _ => hlsl_name(component, self.min_precision),
        };
        match &self.without_arrays().kind {
            LayoutKind::Scalar { component } => f.write_str(scalar(component))?,
            LayoutKind::Vector { component, len } => write!(f, "{}{len}", scalar(component))?,
            LayoutKind::Matrix {
                component, shape: Matrix { rows, columns, orientation }, ..
            } => {
                write!(f, "{orientation} {}{rows}x{columns}", scalar(component))?;
            }
            LayoutKind::Struct { name, .. } => write!(f, "{}", Escaped(name))?,
            LayoutKind::Array { .. } => {}
        }
        for level in self.levels() {
            if let LayoutKind::Array { len, .. } = level.kind {
                write!(f, "[{len}]")?;
            }
        }
        Ok(())
    }
}

/// A member of a struct.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Member {
    name: Vec<u8>,
    offset: u32,
    layout: Layout,
    bits: Option<(u32, u32)>,
    used: bool,
}

impl Member {
    /// Its name.
    pub fn name(&self) -> &[u8] {
        &self.name
    }

    /// Its distance in bytes from the start of its struct.
    pub fn offset(&self) -> u32 {
        self.offset
    }

    /// Its type. That of a bit field is the whole integer that holds it.
    pub fn layout(&self) -> &Layout {
        &self.layout
    }

    /// The bits that a bit field takes of the integer at its offset, counted from the lowest.
    pub fn bits(&self) -> Option<std::ops::Range<u32>> {
        self.bits.map(|(first, width)| first..first.saturating_add(width))
    }

    /// Whether the code may read it. This is tracked for a constant buffer's top-level members. Nested
    /// members inherit the answer, and those of a structured buffer count as used.
    pub fn is_used(&self) -> bool {
        self.used
    }
}

impl Matrix {
    /// How many vectors memory holds, and how long each is.
    pub fn vectors(self) -> (u32, u32) {
        match self.orientation {
            Orientation::ROW_MAJOR => (self.rows, self.columns),
            _ => (self.columns, self.rows),
        }
    }
}

/// The stride and the whole size of `count` things of `size` bytes. With `in_rows`, each starts a new row.
fn repeat(in_rows: bool, count: u32, size: u32) -> Result<(u32, u32)> {
    let stride = if in_rows { fits(size.checked_next_multiple_of(ROW_BYTES))? } else { size };
    let whole = count
        .checked_sub(1)
        .map_or(Some(0), |others| others.checked_mul(stride)?.checked_add(size));
    Ok((stride, fits(whole)?))
}

fn fits(bytes: Option<u32>) -> Result<u32> {
    bytes.ok_or_else(|| {
        Error::new(ErrorKind::Limit, "a type has no size, or is larger than 4 GiB".into())
    })
}

/// Checks how deep a type nests.
///
/// # Errors
///
/// If it is past [`limits::MAX_NESTING`].
pub fn check_depth(depth: u32) -> Result<()> {
    let too_deep = || format!("a type is nested more than {} deep", limits::MAX_NESTING);
    if depth > limits::MAX_NESTING { Err(Error::new(ErrorKind::Limit, too_deep())) } else { Ok(()) }
}

/// DXC's names for each component type, by number: with true 16-bit types, and with minimum precisions.
const HLSL_NAMES: [[&str; 2]; 19] = [
    ["unknown"; 2],
    ["bool"; 2],
    ["int16_t", "min16i"],
    ["uint16_t", "min16ui"],
    ["int"; 2],
    ["uint"; 2],
    ["int64_t"; 2],
    ["uint64_t"; 2],
    ["half", "min16float"],
    ["float"; 2],
    ["double"; 2],
    ["snorm_half", "snorm_min16f"],
    ["unorm_half", "unorm_min16f"],
    ["snorm_float"; 2],
    ["unorm_float"; 2],
    ["snorm_double"; 2],
    ["unorm_double"; 2],
    ["int8_t_packed"; 2],
    ["uint8_t_packed"; 2],
];

/// The name that DXC's listings give a component type: `CompType::GetHLSLName` in its `DxilCompType.cpp`.
pub fn hlsl_name(component: ComponentType, min_precision: bool) -> &'static str {
    HLSL_NAMES.get(component.raw() as usize).unwrap_or(&HLSL_NAMES[0])[usize::from(min_precision)]
}

/// Whether DXC made this struct for an HLSL matrix. It holds an array of the rows, whatever the orientation.
pub fn is_matrix_struct(cx: &Context, ty: Type) -> bool {
    cx.struct_name(ty).is_some_and(|name| name.starts_with(b"class.matrix."))
}
