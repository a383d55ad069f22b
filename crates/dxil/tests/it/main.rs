//! Tests of whole shaders, through the crate that users add.

mod access_scenes;
mod bad_input;
mod built;
mod disassembly;
mod examples;
mod metadata;
mod misuse;
mod passes;
mod patching;
mod pitfalls;
mod rebuild;
mod reflection;
mod scale;
mod stage_scenes;
mod traits;

use std::path::{Path, PathBuf};

use dxil::EmitOptions;
use dxil::container::{Container, PartKind};
use dxil::ir::Context;
use dxil::shader::Shader;

fn testdata(path: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("../../testdata").join(path)
}

fn read(path: &str) -> Vec<u8> {
    std::fs::read(testdata(path)).unwrap()
}

fn read_text(path: &str) -> String {
    String::from_utf8(read(path)).unwrap()
}

/// The name and the bytes of each container in a folder.
fn containers(folder: &str) -> Vec<(String, Vec<u8>)> {
    let names = std::fs::read_dir(testdata(folder)).unwrap();
    let names = names.map(|entry| entry.unwrap().file_name().into_string().unwrap());
    let mut names: Vec<_> =
        names.filter_map(|name| Some(name.strip_suffix(".dxil")?.to_owned())).collect();
    assert!(!names.is_empty());
    names.sort();
    names.into_iter().map(|name| (name.clone(), read(&format!("{folder}/{name}.dxil")))).collect()
}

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
