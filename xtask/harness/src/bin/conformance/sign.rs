//! DXC accepts a container after we sign it, and one that was signed gets the same digest again.

use anyhow::{Result, ensure};
use dxil::container::{Container, DigestStatus};

use harness::suite::{Suite, expect};

/// Where a container's header holds the digest.
const DIGEST: std::ops::Range<usize> = 4..20;

pub(super) fn run(suite: &Suite) -> Result<()> {
    for input in suite.valid_containers()? {
        suite.case(&input.name, || {
            let mut signed = input.bytes.clone();
            signed[DIGEST].fill(0);
            dxil::container::sign(&mut signed)?;
            expect(Container::parse(&signed)?.digest_status(), DigestStatus::Valid)?;
            // DXC 1.8 does not look at the digest, so the one that a later DXC wrote is the judge.
            let status = Container::parse(&input.bytes)?.digest_status();
            let was_signed = matches!(status, DigestStatus::Valid | DigestStatus::Wrong);
            ensure!(!was_signed || signed == input.bytes, "the digest is not the original one");
            Ok(suite.dxc.validate(&signed)?)
        });
    }
    Ok(())
}
