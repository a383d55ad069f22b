//! Root signatures through the public API, against the answers of DXC and Clang.

mod cases;
mod hlsl;
#[cfg(feature = "ir")]
mod metadata;
mod model;
mod properties;
mod rts0;
mod shaders;

use dxil_rootsig::{Finding, RootSignature};
use fixtures::{read, read_text};

#[track_caller]
fn parse(text: &str) -> RootSignature {
    text.parse().unwrap()
}

fn rules(findings: &[Finding]) -> Vec<&'static str> {
    findings.iter().map(|finding| finding.rule().name()).collect()
}
