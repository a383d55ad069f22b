//! Bitcode to text, and DXC's listing to a container. DXC's disassembler also writes tables and comments.

use anyhow::Result;
use dxil::EmitOptions;
use dxil::container::Container;
use dxil::ir::{Context, bitcode, text};

use harness::bench::{Bench, Sample};

pub(super) fn run(bench: &Bench) -> Result<()> {
    let containers = bench.samples(Ok)?;
    let print = |bytes: &&[u8]| {
        let (cx, container) = (Context::new(), Container::parse(bytes)?);
        let program = container.debug_program()?.map_or_else(|| container.program(), Ok)?;
        Ok(text::print(&cx, &bitcode::read(&cx, program.bitcode())?))
    };
    bench.compare("read and print", &containers, print, |bytes| {
        Ok(bench.dxc.disassemble(bytes)?)
    })?;

    let mut listings = Vec::new();
    for Sample { name, data, .. } in containers {
        let listing = bench.dxc.disassemble(data)?;
        listings.push(Sample { name, size: listing.len(), data: listing });
    }
    bench.alone("parse", "B", &listings, |listing| Ok(text::parse(&Context::new(), listing)?))?;
    // DXC's assembler does not validate.
    let options = EmitOptions::default().with_validation(false).with_debug_info(true);
    bench.compare(
        "assemble",
        &listings,
        |listing| Ok(dxil::assemble(listing, &options)?),
        |listing| Ok(bench.dxc.assemble(listing.as_bytes())?),
    )
}
