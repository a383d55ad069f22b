//! DXC answers as the other checks rely on: it accepts what is good and refuses what is not.

use anyhow::{Result, ensure};
use dxil::container::Container;

use harness::suite::{Suite, expect_error};

const SHADER: &str =
    "RWBuffer<uint> output; [numthreads(8, 1, 1)] void main() { output[0] = 1234; }";

pub(super) fn run(suite: &Suite) -> Result<()> {
    let dxc = &suite.dxc;
    let container = dxc.compile(SHADER, &["-T", "cs_6_0"])?;
    let text = dxc.disassemble(&container)?;

    suite.case("accepts", || Ok(dxc.validate(&dxc.assemble(text.as_bytes())?)?));
    suite.case("refuses", || {
        let broken = dxc.assemble(text.replace("i32 1234", "i32 undef").as_bytes())?;
        expect_error(dxc.validate(&broken), "undefined values")
    });
    suite.case("rewrites", || {
        let rewritten = dxc.rewrite(Container::parse(&container)?.program()?.bitcode())?;
        ensure!(dxc.disassemble(&dxc.assemble(&rewritten)?)?.contains("i32 1234"));
        expect_error(dxc.rewrite(b"no bitcode"), "refused")
    });
    suite.case("reports-errors", || expect_error(dxc.compile("}", &["-T", "cs_6_0"]), "error:"));
    suite.case("root-signature", || {
        ensure!(dxc.rootsig("UAV(u0)", "1_1")?.windows(4).any(|name| name == b"RTS0"));
        expect_error(dxc.rootsig("UAV(u0),\nUAV(u0)", "1_0"), "overlaps")
    });
    Ok(())
}
