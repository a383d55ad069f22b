//! Shaders that are changed after they are built: DXC accepts them, and they do what the change says.

use anyhow::Result;
use dxil::ir::{Context, DebugKind};
use dxil::resources::{Binding, Resource};
use dxil::shader::{Compute, Shader};
use dxil::{EmitOptions, ShaderModel};

use harness::job::{Buffer, Job, u};
use harness::suite::{Suite, expect};

pub(super) fn run(suite: &Suite) -> Result<()> {
    for model in [ShaderModel::V6_0, ShaderModel::V6_6] {
        suite.case(format_args!("references {model}"), || old_references(suite, model));
    }
    suite.case("locations", || locations(suite));
    Ok(())
}

/// Stores through references that were made before their resources were renumbered and swapped.
fn old_references(suite: &Suite, model: ShaderModel) -> Result<()> {
    let (cx, mut shader) = (&Context::new(), Shader::new(model));
    let main = shader.add_entry(cx, "main", Compute::new([1; 3]));
    let [_, second, third] = [0, 1, 2].map(|register| {
        shader.add_resource(
            cx,
            Resource::rw_raw_buffer(format!("u{register}"), Binding::new(0, register)),
        )
    });
    let store = |shader: &mut Shader, offset: u32| {
        let mut b = shader.define(cx, main);
        second.handle(&mut b).store(&mut b, offset, 20 + offset);
        third.handle(&mut b).store(&mut b, offset, 30 + offset);
        if offset == 0 {
            b.ret_void();
        }
        b.finish()
    };
    store(&mut shader, 0)?;
    shader.resources.remove_unused(cx, &mut shader.module);
    store(&mut shader, 4)?;
    shader.resources.rebind(cx, &mut shader.module, |it| Binding::new(0, 2 - it.id()))?;
    store(&mut shader, 8)?;

    let bytes = dxil::emit(cx, shader, &EmitOptions::default())?;
    suite.dxc.validate(&bytes)?;
    let job =
        Job::dispatch(&bytes, [1; 3]).bind(u(1), Buffer::zeroed(12)).bind(u(2), Buffer::zeroed(12));
    let output = suite.execute(&job)?;
    expect(output.values::<u32>(u(2)), [20, 24, 28])?;
    expect(output.values::<u32>(u(1)), [30, 34, 38])
}

/// Debug info that is only locations, with no compile unit.
fn locations(suite: &Suite) -> Result<()> {
    let (cx, mut shader) = (&Context::new(), Shader::new(ShaderModel::V6_0));
    let main = shader.add_entry(cx, "main", Compute::new([1; 3]));
    let file = cx.md_debug(DebugKind::FILE, &[("filename", cx.md_string("a.src").into())])?;
    let scope = cx.md_debug(DebugKind::SUBPROGRAM, &[("file", file.into())])?;
    let mut b = shader.define(cx, main);
    b.set_location(cx.md_location(8, 1, scope, None));
    b.ret_void();
    b.finish()?;
    for keeps in [true, false] {
        let bytes = dxil::emit(cx, shader.clone(), &EmitOptions::default().with_debug_info(keeps))?;
        suite.dxc.validate(&bytes)?;
        expect(suite.dxc.disassemble(&bytes)?.contains("a.src"), keeps)?;
    }
    Ok(())
}
