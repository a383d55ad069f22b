//! The WGSL cases of `testdata/`, which the tests run in the executor, and the harness also on lavapipe.

#![forbid(unsafe_code)]

mod case;
pub mod debug;
mod entry;
mod execute;
mod job;
mod layout;
mod scene;
mod settings;
mod values;

pub use case::{Case, Results};
pub use entry::{Build, Entry, Source};
pub use execute::{execute, execute_with, trace};
pub use job::run;
pub use layout::wgpu_layout;
pub use scene::scene;
pub use settings::{choose, configure, format, sampler, texture};
pub use values::FILLER;
