//! Tests that need no DXC. `cargo xtask conformance wgsl` has DXC validate the shaders, and runs them on a driver.

mod bindings;
mod code;
mod constants;
mod debug;
mod errors;
mod external;
mod interface;
mod limits;
mod link;
mod mesh;
mod rays;
mod results;
mod spirv;

use dxil::container::Container;
use dxil::ir::Context;
use dxil::shader::Shader;
use dxil_naga::Error;
use dxil_naga::v31::{Options, compile, parse_wgsl};

fn try_compile(source: &str, options: &Options<'_>) -> Result<Vec<u8>, Error> {
    let (module, info) = parse_wgsl(source)?;
    compile(&module, &info, options)
}

/// Compiles a shader, and reads it back.
#[track_caller]
fn build(cx: &Context, source: &str, options: &Options<'_>) -> Shader {
    let bytes = try_compile(source, options).unwrap();
    Shader::from_container(cx, &Container::parse(&bytes).unwrap()).unwrap()
}

/// A compute shader with `items` before it, a buffer of words `out`, and a `u32` named `n` that varies.
fn compute(items: &str, body: &str) -> String {
    format!(
        "{items}
         @group(0) @binding(0) var<storage, read_write> out: array<u32>;
         @compute @workgroup_size(4) fn main(@builtin(local_invocation_index) n: u32) {{ {body} }}"
    )
}

#[test]
fn options_and_errors_can_cross_threads() {
    fn is_shareable<T: Send + Sync + Clone + std::fmt::Debug>() {}
    is_shareable::<Options<'_>>();
    is_shareable::<Error>();
}
