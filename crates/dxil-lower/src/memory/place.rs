//! Typed pointers into buffers, and their arithmetic.

use std::hash::{Hash, Hasher};
use std::sync::Arc;

use dxil_ir::{Builder, IntoValue, Value};
use dxil_resources::ResourceHandle;

use super::Layout;
use super::layout::Parts;
use crate::Sign;
use crate::math::{convert, integer};

/// A typed pointer into a raw, structured or constant buffer. It is `Copy`, and emits code only for the part of
/// its address that varies.
///
/// A wrong step or access becomes the builder's error. `docs/lowering.md` has an example.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Place<'l> {
    pub(super) handle: ResourceHandle,
    layout: ByAddress<'l>,
    /// The element of a structured buffer.
    pub(super) element: Option<Value>,
    /// The byte address is `base + index * scale + constant`.
    pub(super) base: Option<Value>,
    pub(super) index: Option<Value>,
    pub(super) scale: u32,
    pub(super) constant: u32,
    /// An index that is in bounds is less than this.
    pub(super) choices: u32,
    pub(super) is_root_constants: bool,
}

/// Compares in constant time.
#[derive(Clone, Copy, Debug, Eq)]
struct ByAddress<'l>(&'l Layout);

impl PartialEq for ByAddress<'_> {
    fn eq(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.0.0, &other.0.0)
    }
}

impl Hash for ByAddress<'_> {
    fn hash<H: Hasher>(&self, state: &mut H) {
        Arc::as_ptr(&self.0.0).hash(state);
    }
}

impl<'l> Place<'l> {
    /// The start of a raw buffer, a constant buffer or a `tbuffer`.
    pub fn new(buffer: ResourceHandle, layout: &'l Layout) -> Self {
        Self {
            handle: buffer,
            layout: ByAddress(layout),
            element: None,
            base: None,
            index: None,
            scale: 1,
            constant: 0,
            choices: 1,
            is_root_constants: false,
        }
    }

    /// One element of a structured buffer.
    #[track_caller]
    pub fn structured(
        b: &mut Builder<'_>,
        buffer: ResourceHandle,
        index: impl IntoValue,
        element: &'l Layout,
    ) -> Self {
        Self { element: Some(word(b, b.value(index))), ..Self::new(buffer, element) }
    }

    /// The start of a constant buffer that may be bound as root constants. It is read only as 32-bit words of
    /// constant rows, and a dynamic index selects among all that it could name.
    ///
    /// Direct3D refuses a pipeline that reads root constants at a computed row, and dxil-spirv one that reads
    /// them at another width.
    pub fn root_constants(buffer: ResourceHandle, layout: &'l Layout) -> Self {
        Self { is_root_constants: true, ..Self::new(buffer, layout) }
    }

    /// The buffer.
    pub fn handle(self) -> ResourceHandle {
        self.handle
    }

    /// What it points at.
    pub fn layout(self) -> &'l Layout {
        self.layout.0
    }

    /// The same place, some bytes further on.
    #[track_caller]
    #[must_use]
    pub fn offset(self, b: &mut Builder<'_>, bytes: impl IntoValue) -> Self {
        let bytes = word(b, b.value(bytes));
        match b.context().as_uint(bytes) {
            Some(bytes) => Self { constant: self.constant.wrapping_add(bytes as u32), ..self },
            None => Self { base: Some(self.base.map_or(bytes, |base| b.add(base, bytes))), ..self },
        }
    }

    /// A member of a struct, or an element, a column or a component at a constant position.
    #[track_caller]
    #[must_use]
    pub fn member(self, b: &mut Builder<'_>, position: u32) -> Self {
        let Some((offset, layout)) = self.layout().part(position) else {
            return self.refuse(b, format_args!("has no member {position}"));
        };
        Self { layout: ByAddress(layout), constant: self.constant.wrapping_add(offset), ..self }
    }

    /// An element, a column or a component. The index is an unsigned integer of any width. It is not clamped,
    /// unless it is a constant: the validator refuses some that are out of bounds.
    #[track_caller]
    #[must_use]
    pub fn index(self, b: &mut Builder<'_>, index: impl IntoValue) -> Self {
        let Parts::Elements { ref element, len, stride } = self.layout().0.parts else {
            return self.refuse(b, "cannot be indexed");
        };
        let (index, last) = (word(b, b.value(index)), len.wrapping_sub(1));
        if let Some(index) = b.context().as_uint(index) {
            return self.member(b, last.min(index as u32));
        }
        let layout = ByAddress(element);
        let Some(outer) = self.index else {
            return Self {
                layout,
                index: Some(index),
                scale: stride,
                choices: last.saturating_add(1),
                ..self
            };
        };
        // Both indices become one, which counts in the largest step that they share.
        let scale = greatest_common_divisor(self.scale, stride);
        let (outer_step, step) = (self.scale / scale, stride / scale);
        let last =
            (self.choices - 1).saturating_mul(outer_step).saturating_add(last.saturating_mul(step));
        let (outer, inner) = (integer::scale(b, outer, outer_step), integer::scale(b, index, step));
        Self {
            layout,
            index: Some(b.add(outer, inner)),
            scale,
            choices: last.saturating_add(1),
            ..self
        }
    }

    /// The bytes before it in its buffer, or in its element of a structured buffer.
    pub fn byte_address(self, b: &mut Builder<'_>) -> Value {
        let varying = self.varying_bytes(b);
        sum(b, varying, self.constant)
    }

    /// How many elements an array has, as an `i32`. One of length 0 has as many as fit in its raw buffer's view.
    #[track_caller]
    pub fn len(self, b: &mut Builder<'_>) -> Value {
        match self.layout().0.parts {
            Parts::Elements { len: len @ 1.., .. } => b.value(len),
            Parts::Elements { stride, .. } if self.element.is_none() => {
                let mut bytes = self.handle.size(b).first().copied().unwrap_or(b.value(0u32));
                if let Some(varying) = self.varying_bytes(b) {
                    bytes = b.sub(bytes, varying);
                }
                let bytes = integer::offset(b, bytes, self.constant.wrapping_neg());
                b.udiv(bytes, stride)
            }
            _ => {
                let _ = self.refuse(b, "has no length");
                b.value(0u32)
            }
        }
    }

    /// The same place with each IR value in it replaced, the handle first. To pass a place to a function, pass
    /// those values, and there replace them with the parameters.
    #[must_use]
    pub fn map_values(self, mut map: impl FnMut(Value) -> Value) -> Self {
        let handle = self.handle.with_value(map(self.handle.value()));
        let [element, base, index] =
            [self.element, self.base, self.index].map(|it| it.map(&mut map));
        Self { handle, element, base, index, ..self }
    }

    /// The part of the byte address that is not constant.
    pub(super) fn varying_bytes(self, b: &mut Builder<'_>) -> Option<Value> {
        match (self.base, self.index.map(|index| integer::scale(b, index, self.scale))) {
            (Some(base), Some(index)) => Some(b.add(base, index)),
            (base, index) => base.or(index),
        }
    }

    #[track_caller]
    pub(super) fn refuse(self, b: &mut Builder<'_>, fault: impl std::fmt::Display) -> Self {
        let (cx, ty) = (b.context(), self.layout().ty());
        b.fail(ty, format_args!("a `{}` in a buffer {fault}", ty.display(cx)));
        self
    }
}

/// An integer of any width as an `i32`.
#[track_caller]
fn word(b: &mut Builder<'_>, x: Value) -> Value {
    let (cx, ty) = (b.context(), b.type_of(x));
    match (cx.as_uint(x), cx.int_bits(ty)) {
        (Some(constant), _) => b.value(u32::try_from(constant).unwrap_or(u32::MAX)),
        (None, Some(_)) => convert::resize(b, Sign::Unsigned, x, cx.i32()),
        _ => b.fail(
            cx.i32(),
            format_args!("an index or an offset is an integer, not `{}`", ty.display(cx)),
        ),
    }
}

pub(super) fn sum(b: &mut Builder<'_>, varying: Option<Value>, constant: u32) -> Value {
    match varying {
        Some(varying) => integer::offset(b, varying, constant),
        None => b.value(constant),
    }
}

fn greatest_common_divisor(mut x: u32, mut y: u32) -> u32 {
    while y != 0 {
        (x, y) = (y, x % y);
    }
    x
}
