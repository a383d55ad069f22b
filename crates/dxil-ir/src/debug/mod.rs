//! Debug info: what lets a debugger show a shader's own source, and its variables.
//!
//! ```
//! use dxil_ir::debug::DebugBuilder;
//! use dxil_ir::{Builder, Context, Module};
//!
//! let (cx, mut module) = (Context::new(), Module::new());
//! let halve = module.add_function(&cx, "halve", cx.function_type(cx.f32(), &[cx.f32()]));
//!
//! let mut debug = DebugBuilder::new(&cx, "my compiler 1.0");
//! let file = debug.file("halve.src", "fn halve(x)\n    x * 0.5\n");
//! let scope = debug.function(halve, "halve", file, 1);
//! let x = debug.parameter(scope, 0, "x", 1, debug.float(32));
//!
//! let mut b = Builder::new(&cx, &mut module, halve);
//! let value = b.param(0);
//! b.debug_value(x, value);
//! b.set_location(debug.location(scope, 2, 7));
//! let half = b.fmul(value, 0.5f32);
//! b.ret(half);
//! b.finish()?;
//! debug.finish(&mut module);
//! assert!(dxil_ir::text::print(&cx, &module)?.contains("@llvm.dbg.value(metadata float %0"));
//! # Ok::<(), dxil_ir::Error>(())
//! ```

mod builder;
pub(crate) mod calls;
pub(crate) mod dwarf;
#[cfg(feature = "passes")]
pub(crate) mod globals;
mod read;
mod types;

use smallvec::SmallVec;

pub use self::builder::{DebugBuilder, DebugFile, DebugScope, DebugVariable};
pub use self::read::{DebugCall, DebugMember, DebugShape, Dimension, global_variables};
pub use self::types::DebugType;
use crate::{Context, DataLayout, DebugField, DebugKind, Metadata, Type};

/// A range of a variable's bits.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Piece {
    pub(crate) variable: Metadata,
    /// In the variable's scope. Its `inlinedAt` tells the copies of an inlined function apart.
    pub(crate) location: Metadata,
    pub(crate) offset: u64,
    pub(crate) bits: u64,
}

/// Outermost first.
pub(crate) type Dimensions = SmallVec<[Dimension; 2]>;

/// Where the scalars of a value are in a variable, in bits: each at its own alignment, and an `i1` in 32.
pub(crate) struct BitLayout<'a> {
    #[cfg_attr(not(feature = "passes"), expect(dead_code, reason = "only SROA splits values"))]
    cx: &'a Context,
    layout: DataLayout<'a>,
}

impl<'a> BitLayout<'a> {
    pub(crate) fn new(cx: &'a Context) -> Self {
        let layout = DataLayout::new(cx, DataLayout::NATIVE).expect("it is well formed");
        Self { cx, layout }
    }

    pub(crate) fn size_of(&self, ty: Type) -> u64 {
        self.layout.size_of(ty).unwrap_or(0).saturating_mul(8)
    }

    #[cfg(feature = "passes")]
    pub(crate) fn offset_of(&self, ty: Type, member: u64) -> u64 {
        if let crate::TypeKind::Struct { .. } = self.cx.type_kind(ty) {
            return self.layout.field_offset(ty, member as usize).unwrap_or(0).saturating_mul(8);
        }
        self.cx.member_type(ty, 0).map_or(0, |it| self.size_of(it).saturating_mul(member))
    }

    /// The offset of each member, and for an array or a vector of any number of further ones.
    #[cfg(feature = "passes")]
    pub(crate) fn offsets(&self, ty: Type) -> impl Iterator<Item = u64> {
        let fields = self.layout.field_offsets(ty);
        let stride = if fields.is_none() { self.offset_of(ty, 1) } else { 0 };
        (0..).map_while(move |member: u64| match &fields {
            Some(fields) => Some(fields.get(member as usize)?.saturating_mul(8)),
            None => Some(stride.saturating_mul(member)),
        })
    }
}

/// A node whose fields are known to fit.
fn node(cx: &Context, kind: DebugKind, fields: &[(&str, DebugField)]) -> Metadata {
    cx.md_debug(kind, fields).expect("the fields are those of the node's kind")
}

fn text(cx: &Context, text: impl AsRef<[u8]>) -> DebugField {
    cx.md_string(text).into()
}

fn number(number: impl Into<u64>) -> DebugField {
    DebugField::Number(number.into())
}
