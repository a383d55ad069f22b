//! We list a module as DXC does, and parse text to the module that its assembler makes.

use std::fs;

use anyhow::{Context as _, Result, anyhow};
use dxil::container::{Container, PartKind};
use dxil::ir::{Context, Module, bitcode, text};
use fixtures::listing;
use fixtures::random_module::{self, Dialect};

use harness::child::Failure;
use harness::suite::Suite;

/// The least that DXC's assembler takes for a shader.
const SHADER: &str = r#"
define void @main() { ret void }
!dx.version = !{!900}
!dx.valver = !{!901}
!dx.shaderModel = !{!902}
!dx.entryPoints = !{!903}
!900 = !{i32 1, i32 3}
!901 = !{i32 0, i32 0}
!902 = !{!"cs", i32 6, i32 3}
!903 = !{void ()* @main, !"main", null, null, !{i32 4, !{i32 1, i32 1, i32 1}}}"#;

pub(super) fn run(suite: &Suite) -> Result<()> {
    for input in suite.inputs.containers()? {
        if !Container::parse(&input.bytes).is_ok_and(|it| it.part(PartKind::DXIL).is_some()) {
            continue;
        }
        // DXC lists no shader whose metadata it cannot load: one that is too new, or is meant to be wrong.
        let expected = match suite.dxc.disassemble(&input.bytes) {
            Err(Failure::Refused(_) | Failure::Crashed(_)) => continue,
            listing => listing?,
        };
        suite.case(format_args!("list/{}", input.name), || {
            let cx = Context::new();
            same(&text::print(&cx, &read(&cx, &input.bytes)?)?, &expected)?;
            parses_to(&expected, &input.bytes)
        });
    }

    for input in suite.inputs.files("ll")? {
        suite.case(format_args!("parse/{}", input.name), || {
            let beside = input.path.with_extension("dxil");
            let container = match beside.exists() {
                true => fs::read(beside)?,
                false => suite.dxc.assemble(&input.bytes)?,
            };
            parses_to(&String::from_utf8_lossy(&input.bytes), &container)
        });
    }

    suite.random_cases("random", 200, 5000, |rng| {
        let source = random_module::text(rng, Dialect::Llvm) + SHADER;
        let cx = Context::new();
        let module = text::parse(&cx, &source)?;
        let ours = text::print(&cx, &module)?;
        same(&ours, &suite.dxc.disassemble(&bitcode::write(&cx, &module)?)?)
            .context("from our bitcode")?;
        let assembled = suite.dxc.assemble(source.as_bytes())?;
        same(&ours, &suite.dxc.disassemble(&assembled)?).context("from DXC's bitcode")
    });
    Ok(())
}

/// The module that DXC lists for a container.
fn read(cx: &Context, container: &[u8]) -> Result<Module> {
    let container = Container::parse(container)?;
    let program = container.debug_program()?.map_or_else(|| container.program(), Ok)?;
    Ok(bitcode::read(cx, program.bitcode())?)
}

fn parses_to(source: &str, container: &[u8]) -> Result<()> {
    let cx = Context::new();
    let mut expected = read(&cx, container)?;
    // Any edit drops the use-list order, which text does not hold.
    expected.set_triple(expected.triple().to_owned());
    same(&text::print(&cx, &text::parse(&cx, source)?)?, &text::print(&cx, &expected)?)
}

fn same(ours: &str, expected: &str) -> Result<()> {
    listing::difference(ours, expected).map_or(Ok(()), |difference| Err(anyhow!(difference)))
}
