//! We list a module as DXC does, and parse text to the module that its assembler makes.

#[path = "../../../../../crates/dxil-ir/tests/it/listing.rs"]
mod listing;
#[path = "../../../../../crates/dxil-ir/tests/it/random_module/mod.rs"]
mod random_module;

use std::fs;

use anyhow::{Context as _, Result, anyhow};
use dxil::container::{Container, PartKind};
use dxil::ir::{Context, bitcode, text};

use self::random_module::Dialect;
use harness::child::Failure;
use harness::suite::Suite;

/// The least that DXC's assembler takes for a shader.
const LIBRARY: &str = r#"
!dx.version = !{!900}
!dx.valver = !{!901}
!dx.shaderModel = !{!902}
!dx.entryPoints = !{!903}
!900 = !{i32 1, i32 3}
!901 = !{i32 0, i32 0}
!902 = !{!"lib", i32 6, i32 3}
!903 = !{null, !"", null, null, null}"#;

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
            same(&list(&input.bytes)?, &expected)?;
            same(&reprint(&expected)?, &expected)
        });
    }

    for input in suite.inputs.files("ll")? {
        suite.case(format_args!("parse/{}", input.name), || {
            let beside = input.path.with_extension("dxil");
            let container = match beside.exists() {
                true => fs::read(beside)?,
                false => suite.dxc.assemble(&input.bytes)?,
            };
            same(&reprint(&String::from_utf8_lossy(&input.bytes))?, &list(&container)?)
        });
    }

    suite.random_cases("random", 200, 5000, |rng| {
        let source = random_module::text(rng, Dialect::Llvm) + LIBRARY;
        let cx = Context::new();
        let module = text::parse(&cx, &source)?;
        let ours = text::print(&cx, &module);
        same(&ours, &suite.dxc.disassemble(&bitcode::write(&cx, &module)?)?)
            .context("from our bitcode")?;
        let assembled = suite.dxc.assemble(source.as_bytes())?;
        same(&ours, &suite.dxc.disassemble(&assembled)?).context("from DXC's bitcode")
    });
    Ok(())
}

fn list(container: &[u8]) -> Result<String> {
    let (cx, container) = (Context::new(), Container::parse(container)?);
    let program = container.debug_program()?.map_or_else(|| container.program(), Ok)?;
    Ok(text::print(&cx, &bitcode::read(&cx, program.bitcode())?))
}

fn reprint(source: &str) -> Result<String> {
    let cx = Context::new();
    Ok(text::print(&cx, &text::parse(&cx, source)?))
}

fn same(ours: &str, expected: &str) -> Result<()> {
    listing::difference(ours, expected).map_or(Ok(()), |difference| Err(anyhow!(difference)))
}
