//! A handle in a function, and the checks that every access through it shares.

use std::fmt::Display;

use dxil_core::{ResourceClass, ShaderModel};
use dxil_ir::{Builder, Value};

use crate::ResourceInfo;
use crate::geometry::Geometry;

/// A `%dx.types.Handle` value, with what is needed to pick the ops that access its resource.
///
/// An access takes the resource's own address, as [`Operands`](crate::Operands):
///
/// | Resource | Address |
/// | --- | --- |
/// | raw buffer | a byte offset |
/// | structured buffer | `(element, byte offset in it)` |
/// | constant buffer, `tbuffer` | a byte offset, or `(16-byte row, byte offset from it)` |
/// | typed buffer | an element |
/// | texture | its coordinates, then the layer if it is an array: `i32`s, or `float`s for sampling |
///
/// An access that the resource or the shader model does not allow becomes the builder's error, and its
/// results are `undef`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct ResourceHandle {
    pub(crate) value: Value,
    pub(crate) info: ResourceInfo,
    pub(crate) model: ShaderModel,
}

impl ResourceHandle {
    /// Wraps a handle that a function already has. From shader model 6.6 it must be an annotated one.
    pub fn new(value: Value, info: ResourceInfo, model: ShaderModel) -> Self {
        Self { value, info, model }
    }

    /// The value, for an op that is called directly.
    pub fn value(&self) -> Value {
        self.value
    }

    /// The same resource through another value, such as a function's parameter.
    #[must_use]
    pub fn with_value(self, value: Value) -> Self {
        Self { value, ..self }
    }

    /// What the resource is.
    pub fn info(&self) -> &ResourceInfo {
        &self.info
    }

    pub(crate) fn geometry(&self) -> Geometry {
        Geometry::of(self.info.kind)
    }

    /// Fails the builder unless the resource is `allowed` to do `what`.
    #[track_caller]
    pub(crate) fn require(&self, b: &mut Builder<'_>, allowed: bool, what: &str) -> Option<()> {
        ensure(b, allowed, format_args!("{} cannot {what}", self.subject()))
    }

    /// Fails the builder unless there are as many `values` as the resource takes.
    #[track_caller]
    pub(crate) fn require_count(
        &self,
        b: &mut Builder<'_>,
        values: &[Value],
        count: usize,
        what: &str,
    ) -> Option<()> {
        let (found, plural) = (values.len(), if count == 1 { "" } else { "s" });
        let message = format_args!("{} takes {count} {what}{plural}, not {found}", self.subject());
        ensure(b, found == count, message)
    }

    #[track_caller]
    pub(crate) fn require_address(&self, b: &mut Builder<'_>, address: &[Value]) -> Option<()> {
        self.require_count(b, address, self.geometry().coordinates(), "coordinate")
    }

    fn subject(&self) -> impl Display {
        std::fmt::from_fn(|f| match self.info.class {
            class @ (ResourceClass::SRV | ResourceClass::UAV) => {
                write!(f, "a {} {class}", self.info.kind)
            }
            class => write!(f, "a {class}"),
        })
    }
}

/// Records `message` as the builder's error, and gives `None`, unless `holds`.
#[track_caller]
pub(crate) fn ensure(b: &mut Builder<'_>, holds: bool, message: impl Display) -> Option<()> {
    if !holds {
        b.fail(b.context().void(), message);
    }
    holds.then_some(())
}

/// Fails the builder if `model` is older than the one that `what` needs.
#[track_caller]
pub(crate) fn require_model(
    b: &mut Builder<'_>,
    model: ShaderModel,
    needed: ShaderModel,
    what: impl Display,
) -> Option<()> {
    let message = format_args!("{what} needs shader model {needed}, and this is {model}");
    ensure(b, model >= needed, message)
}
