//! A container to its whole listing, and DXC's listing to a container.

use anyhow::Result;
use dxil::EmitOptions;
use dxil::ir::{Context, text};

use harness::bench::{Bench, Sample};
use harness::dxc::IsolatedDxc;

pub(super) fn run(bench: &Bench) -> Result<()> {
    let containers = bench.samples(Ok)?;
    bench.compare(
        "disassemble",
        &containers,
        |bytes| Ok(dxil::disassemble(bytes)?),
        |bytes| Ok(bench.dxc.disassemble(bytes)?),
    )?;

    let (mut listings, isolated) = (Vec::new(), IsolatedDxc::new()?);
    for Sample { name, data, .. } in containers {
        let listing = isolated.disassemble(data)?;
        listings.push(Sample { name, size: listing.len(), data: listing });
    }
    bench.alone("parse", "B", &listings, |listing| Ok(text::parse(&Context::new(), listing)?))?;
    // DXC's assembler cannot read all of its own listings, and does not validate.
    listings.retain(|listing| bench.dxc.assemble(listing.data.as_bytes()).is_ok());
    let options = EmitOptions::default()
        .with_validation(false)
        .with_debug_info(true)
        .with_parts_dropped(true);
    bench.compare(
        "assemble",
        &listings,
        |listing| Ok(dxil::assemble(listing, &options)?),
        |listing| Ok(bench.dxc.assemble(listing.as_bytes())?),
    )
}
