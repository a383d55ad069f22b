//! DXC accepts a container after we strip it or move its bindings, and sees the new bindings.

use anyhow::{Result, ensure};
use dxil::ResourceClass;
use dxil::container::{Container, PartKind};
use dxil::ir::Context;
use dxil::resources::{Binding, Resource};
use dxil::shader::Shader;
use dxil::shader::patch::{Remapping, Strip, remap, strip};

use harness::suite::{Suite, expect};

const SHIFT: u32 = 5;
/// No test shader uses the spaces from here on.
const FREE_SPACE: u32 = 1 << 24;

pub(super) fn run(suite: &Suite) -> Result<()> {
    for input in suite.valid_containers()? {
        let container = Container::parse(&input.bytes)?;
        suite.case(format_args!("strip/{}", input.name), || {
            for what in Strip::all().iter().chain([Strip::all()]) {
                let stripped = strip(&container, what)?;
                // The digest aside, most of these change nothing.
                if stripped.len() != input.bytes.len() {
                    suite.dxc.validate(&stripped)?;
                }
            }
            Ok(())
        });
        suite.case(format_args!("shift/{}", input.name), || {
            let shift = |all: Remapping, &class| all.shift(class, SHIFT.into());
            let remapping =
                ResourceClass::KNOWN.iter().fold(Remapping::new(), shift).space(0, FREE_SPACE);
            check_remap(suite, &container, &remapping, |_, space, register| {
                Binding::new(if space == 0 { FREE_SPACE } else { space }, register + SHIFT)
            })
        });
        suite.case(format_args!("scatter/{}", input.name), || {
            let place = |resource: &Resource, _, _| Binding::new(FREE_SPACE + resource.id(), 0);
            let shader = Shader::from_container(&Context::new(), &container)?;
            let bound = shader.resources.iter().filter(|it| it.binding().register().is_some());
            let remapping = bound.fold(Remapping::new(), |all, it| {
                all.register(it.class(), it.binding(), place(it, 0, 0))
            });
            check_remap(suite, &container, &remapping, place)
        });
    }
    Ok(())
}

/// `place` says where a resource at a space and a register should go.
fn check_remap(
    suite: &Suite,
    container: &Container<'_>,
    remapping: &Remapping,
    place: impl Fn(&Resource, u32, u32) -> Binding,
) -> Result<()> {
    let bytes = remap(container, remapping)?;
    suite.dxc.validate(&bytes)?;

    // The validator looks at neither of the other two modules.
    let cx = Context::new();
    let old = Shader::from_container(&cx, container)?;
    let moved = Container::parse(&bytes)?;
    for program in [Some(moved.program()?), moved.debug_program()?, moved.reflection_program()?]
        .into_iter()
        .flatten()
    {
        let new = Shader::from_module(&cx, dxil::ir::bitcode::read(&cx, program.bitcode())?)?;
        for (old, new) in old.resources.iter().zip(new.resources.iter()) {
            if let (Some(space), Some(register)) = (old.binding().space(), old.binding().register())
            {
                expect(
                    new.binding(),
                    place(old, space, register).array(old.binding().to_raw()[2]),
                )?;
            }
        }
    }
    let kinds = |container: &Container<'_>| {
        Vec::<PartKind>::from_iter(container.parts().map(|part| part.kind()))
    };
    ensure!(kinds(&moved) == kinds(container), "the list of parts changed");
    Ok(())
}
