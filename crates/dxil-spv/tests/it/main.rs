//! Compiles the modules of `testdata/spirv`, and runs them.

mod compute;
mod errors;
mod graphics;
mod stages;

use dxil::container::Container;
use dxil::ir::Context;
use dxil::shader::Shader;
use dxil_spv::{Module, Options, compile};

fn bytes(name: &str) -> Vec<u8> {
    fixtures::read(&format!("spirv/{name}.spv"))
}

fn module(name: &str) -> Module {
    Module::parse(&bytes(name)).unwrap()
}

fn container(name: &str, options: &Options<'_>) -> Vec<u8> {
    compile(&module(name), options).unwrap().container
}

fn shader(name: &str, options: &Options<'_>) -> Shader {
    Shader::from_container(&Context::new(), &Container::parse(&container(name, options)).unwrap())
        .unwrap()
}

fn listing(name: &str, options: &Options<'_>) -> String {
    dxil::disassemble(&container(name, options)).unwrap()
}

fn check_link(first: &Shader, second: &Shader) -> Result<(), dxil::Error> {
    first.entries()[0].signatures.check_link(&second.entries()[0].signatures)
}
