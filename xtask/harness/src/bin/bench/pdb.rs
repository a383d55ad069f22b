//! Reading the sources of a PDB, and splitting one off a container, which DXC cannot do.

use anyhow::Result;
use dxil::container::Container;
use dxil::pdb::{Sources, split};

use harness::bench::{Bench, Sample};

pub(super) fn run(bench: &Bench) -> Result<()> {
    let mut containers = bench.samples(Ok)?;
    containers.retain(|it| {
        Container::parse(it.data).is_ok_and(|it| matches!(it.debug_program(), Ok(Some(_))))
    });
    bench.alone("split off a PDB", "B", &containers, |bytes| {
        Ok(split(&Container::parse(bytes)?, None)?)
    })?;

    let mut pdbs = Vec::new();
    for Sample { name, data, .. } in containers {
        let data = split(&Container::parse(data)?, None)?.pdb;
        pdbs.push(Sample { name, size: data.len(), data });
    }
    bench.compare(
        "read a PDB's sources",
        &pdbs,
        |pdb| Ok(Sources::read(pdb)?),
        |pdb| Ok(bench.dxc.pdb(pdb)?),
    )
}
