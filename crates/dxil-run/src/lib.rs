//! Runs DXIL shaders on the CPU, with the same results on any machine, and reports undefined behaviour.
//!
//! ```
//! use dxil::ShaderModel;
//! use dxil::ir::Context;
//! use dxil::ops::BuilderExt;
//! use dxil::resources::{Binding, Resource};
//! use dxil::shader::{Compute, Shader};
//! use dxil_run::{Bindings, Buffer, Program, Register};
//!
//! let cx = Context::new();
//! let mut shader = Shader::new(ShaderModel::V6_0);
//! let main = shader.add_entry(&cx, "main", Compute::new([4, 1, 1]));
//! let output = shader.add_resource(&cx, Resource::rw_raw_buffer("output", Binding::new(0, 0)));
//! let mut b = shader.define(&cx, main);
//! let id = b.dx().thread_id(0u32);
//! let (square, offset) = (b.mul(id, id), b.shl(id, 2u32));
//! output.handle(&mut b).store(&mut b, offset, square);
//! b.ret_void();
//! b.finish()?;
//!
//! let mut bindings = Bindings::new().with(Register::u(0), Buffer::zeroed(16));
//! Program::new(&cx, &shader)?.dispatch(&mut bindings, [1, 1, 1])?;
//! assert_eq!(bindings[Register::u(0)].to_vec::<u32>(), [0, 1, 4, 9]);
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```
//!
//! A [`Program`] is a container, or a `Shader` before or after any pass. [`Bindings`] hold what it reads and
//! writes. Each [`Check`] is a kind of undefined behaviour, which ends the run with an [`Error`] that names the
//! thread, the instruction and the source line. The repository's docs/running.md has the details.

#![forbid(unsafe_code)]

mod code;
mod decode;
mod error;
mod job;
mod machine;
mod options;
mod program;
mod stop;

pub use dxil::rootsig::{AddressMode, ComparisonFunc, Filter};

pub use self::error::{Error, ErrorKind, Thread};
pub use self::job::{
    Bindings, Buffer, Descriptor, Format, Number, Register, Sampler, Texture, Varyings,
};
pub use self::options::{Check, Options};
pub use self::program::Program;
pub use self::stop::{Stop, VariableValue};
