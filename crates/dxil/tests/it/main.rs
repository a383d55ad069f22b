//! Tests of whole shaders, through the crate that users add.

mod bad_input;
mod built;
mod digests;
mod disassembly;
mod edited;
mod editing;
mod linking;
mod metadata;
mod misuse;
mod passes;
mod patching;
mod pdb;
mod pipeline;
mod pitfalls;
mod rebuild;
mod reflection;
mod retargeting;
mod root_parameters;
mod scale;
mod specializing;
mod traits;

use dxil::EmitOptions;
use dxil::container::{Container, PartKind};
use dxil::ir::Context;
use dxil::shader::Shader;
use fixtures::{containers, read, read_text, testdata};

/// Runs `job` on a thread with a stack of this size.
fn on_stack<T: Send>(bytes: usize, job: impl FnOnce() -> T + Send) -> T {
    std::thread::scope(|scope| {
        std::thread::Builder::new()
            .stack_size(bytes)
            .spawn_scoped(scope, job)
            .unwrap()
            .join()
            .unwrap()
    })
}

fn container(bytes: &[u8]) -> Container<'_> {
    Container::parse(bytes).unwrap()
}

fn part(bytes: &[u8], kind: PartKind) -> Option<&[u8]> {
    container(bytes).part(kind).map(|part| part.data())
}

fn shader(cx: &Context, bytes: &[u8]) -> Shader {
    Shader::from_container(cx, &container(bytes)).unwrap()
}

#[track_caller]
fn emit(cx: &Context, shader: Shader) -> Vec<u8> {
    dxil::emit(cx, shader, &EmitOptions::default()).unwrap_or_else(|error| panic!("{error}"))
}

fn unchecked() -> EmitOptions {
    EmitOptions::default().with_validation(false)
}

/// The text of the module that runs.
fn listing(bytes: &[u8]) -> String {
    let cx = Context::new();
    let module = dxil::ir::bitcode::read(&cx, container(bytes).program().unwrap().bitcode());
    dxil::ir::text::print(&cx, &module.unwrap()).unwrap()
}
