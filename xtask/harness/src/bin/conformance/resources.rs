//! DXC's validator accepts each shader of `testdata/resources/` with our code and records in place of its own.

use anyhow::{Context as _, Result};
use dxil::ShaderKind;
use dxil::container::Container;
use dxil::ir::{Builder, Context, bitcode};
use dxil::resources::{ResourceTable, Target};
use samples::resource_scenes::SCENES;

use harness::suite::Suite;

pub(super) fn run(suite: &Suite) -> Result<()> {
    for input in suite.inputs.containers()? {
        let Some(file) = input.name.strip_prefix("testdata/resources/") else { continue };
        suite.case(file, || {
            let scene = SCENES.iter().find(|(name, _)| file.split('.').next() == Some(name));
            let (_, scene) = scene.context("it has no scene")?;
            let (cx, program) = (&Context::new(), Container::parse(&input.bytes)?.program()?);
            let mut module = bitcode::read(cx, program.bitcode())?;
            let target = if program.kind() == ShaderKind::LIBRARY {
                Target::library
            } else {
                Target::shader
            };
            let mut table = ResourceTable::new(target(program.shader_model()));

            let main = module.function_named("main").context("it has no `main`")?;
            module[main].body = None;
            table.write(cx, &mut module);
            module.retain_globals(|global| global == main.into());
            let mut b = Builder::new(cx, &mut module, main);
            scene(&mut b, &mut table);
            b.ret_void();
            b.finish()?;
            table.finish(cx, &mut module)?;
            Ok(suite.dxc.validate(&suite.dxc.assemble(&bitcode::write(cx, &module)?)?)?)
        });
    }
    Ok(())
}
