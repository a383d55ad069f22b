//! The cases of testdata/wgsl give their stated results through unmodified wgpu, compiled as the pipeline is made,
//! ahead of time, and for debugging.

mod pipeline;
mod resources;
mod run;

use std::fs;

use anyhow::{Context, Error, Result};
use dxil_naga::v31::naga::valid::Capabilities;

use self::pipeline::Path;
use crate::Options;
use crate::gpu::Gpu;
use crate::suite::{Case, Outcome, Tools};

/// How a case's dispatch or draw is called.
#[derive(Clone, Copy, PartialEq)]
enum Call {
    Direct,
    /// wgpu copies the arguments, and has the command also set the root constants that built-ins come from.
    Indirect,
    /// Without wgpu's `VALIDATION_INDIRECT_CALL`, the command holds just the arguments.
    IndirectUnvalidated,
}

/// The cases that are also called indirectly. The first two read those built-ins, and so need wgpu's validation.
const INDIRECT: [&str; 8] = [
    "compute/invocation-ids.wgsl",
    "draw/first-vertex.wgsl",
    "compute/binding-arrays.wgsl",
    "compute/dynamic-offsets.wgsl",
    "compute/immediates.wgsl",
    "compute/storage-atomics.wgsl",
    "draw/sampling.wgsl",
    "draw/vertex-buffers.wgsl",
];

pub(crate) fn cases(options: &Options) -> Result<Vec<Case>> {
    let mut cases = Vec::new();
    let mut add = |name: String, text: String, call| {
        cases.push(Case::new(name, move |tools| check(tools, &text, call)));
    };
    for (name, path) in options.files("wgsl", "wgsl")? {
        let text = fs::read_to_string(path)?;
        // The others state no results.
        if text.contains("// out ") {
            add(format!("wgsl/{name}"), text, Call::Direct);
        }
    }
    for (position, name) in INDIRECT.into_iter().enumerate() {
        let text = fixtures::read_text(&format!("wgsl/{name}"));
        if position >= 2 {
            add(format!("indirect/unvalidated {name}"), text.clone(), Call::IndirectUnvalidated);
        }
        add(format!("indirect/{name}"), text, Call::Indirect);
    }
    Ok(cases)
}

fn check(tools: &Tools, text: &str, call: Call) -> Result<Outcome> {
    let gpu = if call == Call::IndirectUnvalidated { tools.unvalidated()? } else { tools.gpu()? };
    let case = cases::Case::parse(text)?;
    let lacking = lacking(gpu, &case);
    if !lacking.is_empty() {
        let names = Vec::from_iter(lacking.iter_names().map(|(name, _)| name));
        return Ok(Outcome::Skipped(format!("the device lacks {}", names.join(" and "))));
    }
    // The outer error is a refusal, and the inner one a wrong result.
    let attempt = |gpu: &Gpu, path| {
        let results = gpu.catching(|| run::run(gpu, &case, path, call != Call::Direct))?;
        anyhow::Ok(case.check(&results).map_err(|error| format!("{error:#}")))
    };
    let ours = attempt(gpu, Path::AtRunTime);
    if let Ok(Ok(())) = ours {
        let again = attempt(gpu, Path::AheadOfTime).and_then(|it| it.map_err(Error::msg));
        again.context("ahead of time")?;
        if call == Call::Direct {
            let again =
                attempt(tools.debugging()?, Path::AtRunTime).and_then(|it| it.map_err(Error::msg));
            again.context("under wgpu's debug flag")?;
        }
        return Ok(Outcome::Passed);
    }
    let is_wgpus_rule = |error: &Error| {
        let kind = error.downcast_ref::<dxil_wgpu::Error>().map(dxil_wgpu::Error::kind);
        kind == Some(dxil_wgpu::ErrorKind::Interface)
    };
    match (ours, attempt(tools.control()?, Path::PlainWgpu)) {
        (Ok(Err(ours)), Ok(Err(theirs))) if ours == theirs => {
            let first = ours.split(';').next().unwrap_or_default();
            Ok(Outcome::Skipped(format!("DXC's build is as wrong: {first}")))
        }
        (Err(ours), Err(_)) if is_wgpus_rule(&ours) => {
            Ok(Outcome::Skipped(format!("plain wgpu refuses it too: {ours}")))
        }
        (ours, _) => ours?.map(|()| Outcome::Passed).map_err(Error::msg),
    }
}

/// The capabilities that the case needs and the device does not have.
fn lacking(gpu: &Gpu, case: &cases::Case<'_>) -> Capabilities {
    let offered = wgpu_naga_bridge::features_to_naga_capabilities(
        gpu.device.features(),
        wgpu::DownlevelFlags::all(),
    );
    let text = &case.entries[0].source.text;
    let is_needed = |&it: &Capabilities| dxil_naga::v31::parse_wgsl_with(text, !it).is_err();
    if dxil_naga::v31::parse_wgsl_with(text, offered).is_ok() {
        return Capabilities::empty();
    }
    (!offered).iter().filter(is_needed).collect()
}
