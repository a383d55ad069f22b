//! DXC accepts each valid container after a rebuild, and after its listing is assembled.

use anyhow::Result;
use dxil::EmitOptions;
use dxil::container::Container;
use dxil::ir::Context;
use dxil::shader::Shader;

use harness::suite::Suite;

pub(super) fn run(suite: &Suite) -> Result<()> {
    // Unchecked, so that the verdict is DXC's alone.
    let options = EmitOptions::default().with_validation(false).with_parts_dropped(true);
    for input in suite.valid_containers()? {
        suite.case(format_args!("container {}", input.name), || {
            let cx = Context::new();
            let shader = Shader::from_container(&cx, &Container::parse(&input.bytes)?)?;
            Ok(suite.dxc.validate(&dxil::emit(&cx, shader, &options)?)?)
        });
        suite.case(format_args!("text {}", input.name), || {
            let text = suite.dxc.disassemble(&input.bytes)?;
            Ok(suite.dxc.validate(&dxil::assemble(&text, &options)?)?)
        });
    }
    Ok(())
}
