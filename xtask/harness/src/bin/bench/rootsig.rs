//! Compiling a root signature's macro to a container, for the signatures that the shaders carry.

use anyhow::Result;
use dxil::container::Container;
use dxil::rootsig::{Parsed, RootSignature};

use harness::bench::{Bench, Sample};

pub(super) fn run(bench: &Bench) -> Result<()> {
    let mut samples = Vec::new();
    for input in &bench.containers {
        if let Some(signature) = RootSignature::from_container(&Container::parse(&input.bytes)?)? {
            let (source, version) = (format!("#define RS \"{signature}\"\n"), signature.version());
            let target = format!("rootsig_{version}").replace('.', "_");
            let name = input.name.clone();
            samples.push(Sample { name, size: source.len(), data: (source, version, target) });
        }
    }
    bench.compare(
        "compile a root signature",
        &samples,
        |(source, version, _)| {
            Ok(Parsed::from_hlsl(source, "RS", *version)?.signature().to_container()?)
        },
        |(source, _, target)| Ok(bench.dxc.compile(source, &["-T", target, "-E", "RS"])?),
    )
}
