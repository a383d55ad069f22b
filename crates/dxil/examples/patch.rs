//! Patches a compiled shader to count how often each of its entry points runs, as a profiler would.
//!
//! `cargo run -p dxil --example patch -- shader.dxil counted.dxil`

use dxil::EmitOptions;
use dxil::container::Container;
use dxil::ir::Context;
use dxil::ops::AtomicOpKind;
use dxil::resources::{Binding, Resource};
use dxil::rootsig::RootDescriptor;
use dxil::shader::Shader;

/// The counts go to register `u0` of a space that shaders are unlikely to use.
const SPACE: u32 = 1000;

fn patch(original: &[u8]) -> Result<Vec<u8>, dxil::Error> {
    let cx = Context::new();
    let mut shader = Shader::from_container(&cx, &Container::parse(original)?)?;
    let counts =
        shader.add_resource(&cx, Resource::rw_raw_buffer("counts", Binding::new(SPACE, 0)));
    if let Some(root_signature) = &mut shader.root_signature {
        root_signature.push(RootDescriptor::uav(0).with_space(SPACE));
    }

    for (entry, offset) in shader.entry_ids().zip((0u32..).step_by(4)) {
        // A hull shader may have no code of its own.
        if shader[entry].function.is_some() {
            // The builder starts at the end of the first block, which every run goes through.
            let mut b = shader.define(&cx, entry);
            counts.handle(&mut b).atomic(&mut b, AtomicOpKind::ADD, offset, 1u32);
            b.finish()?;
        }
    }

    // The flags and the parts that list resources follow the edit.
    dxil::emit(&cx, shader, &EmitOptions::default())
}

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let [_, input, output] = &Vec::from_iter(std::env::args_os())[..] else {
        return Err("usage: patch INPUT OUTPUT".into());
    };
    Ok(std::fs::write(output, patch(&std::fs::read(input)?)?)?)
}
