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

/// A file of `testdata/`.
fn read(path: &str) -> Vec<u8> {
    std::fs::read(format!("{}/../../testdata/{path}", env!("CARGO_MANIFEST_DIR"))).unwrap()
}

fn read_text(path: &str) -> String {
    String::from_utf8(read(path)).unwrap()
}

#[track_caller]
fn parse(text: &str) -> RootSignature {
    text.parse().unwrap()
}

fn rules(findings: &[Finding]) -> Vec<&'static str> {
    findings.iter().map(|finding| finding.rule().name()).collect()
}
