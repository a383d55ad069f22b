//! DXIL's resources: what they are, where they are bound, their records, and the code that reaches them.
//!
//! ```
//! use dxil_ir::{Builder, Context, Module};
//! use dxil_ops::BuilderExt;
//! use dxil_resources::{Binding, Resource, ResourceTable, ShaderModel, Target};
//!
//! let cx = Context::new();
//! let mut module = Module::new();
//! let mut table = ResourceTable::new(Target::shader(ShaderModel::V6_6));
//! let input = table.add(&cx, &mut module, Resource::structured_buffer("input", Binding::AUTO, 16));
//! let output = table.add(&cx, &mut module, Resource::rw_raw_buffer("output", Binding::new(0, 0)));
//!
//! let main = module.add_function(&cx, "main", cx.function_type(cx.void(), &[]));
//! let mut b = Builder::new(&cx, &mut module, main);
//! let (input, output) = (input.handle(&mut b), output.handle(&mut b));
//! let id = b.dx().thread_id(0u32);
//! let xy = input.load(&mut b, (id, 0u32), cx.f32(), 2);
//! let offset = b.shl(id, 3u32);
//! output.store(&mut b, offset, &[xy[1], xy[0]]);
//! b.ret_void();
//! b.finish()?;
//!
//! table.finish(&cx, &mut module)?;
//! assert_eq!(table.iter().next().unwrap().to_string(), "SRV `input` (t0, space0)");
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```
//!
//! | Type | Is |
//! | --- | --- |
//! | [`ResourceInfo`] | what a resource is, and the two words that annotate its handles |
//! | [`Resource`] | that with a name and a [`Binding`], and its metadata record |
//! | [`ResourceTable`] | all of a module's, with their ids and registers; it also [traces](ResourceTable::trace) handles |
//! | [`ResourceRef`] | a `Copy` value that makes handles in the form that the [`Target`] takes |
//! | [`ResourceHandle`] | a handle in a function, through which each access picks its op |

#![forbid(unsafe_code)]

mod access;
mod agreement;
mod binding;
mod bounds_checks;

mod error;
mod geometry;
mod handle;
mod identity;
mod info;
mod metadata;
mod properties;
mod record;
mod reference;
mod registers;
mod remove;
mod resource;
mod rewrite;
mod symbol;
mod table;
mod target;
mod trace;
mod values;
mod words;

pub use access::{Feedback, Fetch, Gather, Sample};
pub use binding::Binding;
pub use dxil_core::{
    ComponentType, FeedbackType, ResourceClass, ResourceKind, SamplerKind, ShaderModel,
};
pub use dxil_ops::AtomicOpKind;
pub use error::{Error, ErrorKind};
pub use geometry::Geometry;
pub use handle::ResourceHandle;
pub use info::{ResourceInfo, TypedElement, TypedKind, UavFlags};
pub use reference::ResourceRef;
pub use resource::Resource;
pub use symbol::component_type;
pub use table::ResourceTable;
pub use target::Target;
pub use trace::Origin;
pub use values::{Operands, Values};
