//! The WGSL entry points of the inputs, and DXC's builds of naga's HLSL.

use anyhow::Result;
use cases::Entry;
use dxil::ShaderModel;
use dxil_naga::ErrorKind;
use dxil_naga::v31::naga::back::hlsl;
use dxil_naga::v31::naga::valid::{Capabilities, ValidationFlags, Validator};

use crate::dxc::IsolatedDxc;
use crate::inputs::Inputs;
use crate::suite::catch_panic;

macro_rules! vello {
    ($($name:ident),*) => {
        [$((concat!("vello/", stringify!($name)), vello_shaders::SHADERS.$name.wgsl.code.as_ref())),*]
    };
}

/// The entry points of every WGSL input, and of the crate `vello_shaders`.
///
/// Of the files from `--dir`, what naga refuses and what needs a feature that we lack is named and left out.
pub fn entries(inputs: &Inputs) -> Result<Vec<Entry>> {
    let files = inputs.files("wgsl")?;
    let vello = vello![
        backdrop,
        backdrop_dyn,
        bbox_clear,
        binning,
        clip_leaf,
        clip_reduce,
        coarse,
        draw_leaf,
        draw_reduce,
        fine_area,
        fine_msaa16,
        fine_msaa8,
        flatten,
        path_count,
        path_count_setup,
        path_tiling,
        path_tiling_setup,
        pathtag_reduce,
        pathtag_reduce2,
        pathtag_scan1,
        pathtag_scan_large,
        pathtag_scan_small,
        tile_alloc
    ];
    let mut texts = Vec::from(vello);
    for file in &files {
        texts.push((&file.name, file.text()?));
    }
    let mut entries = Vec::new();
    for (name, text) in texts {
        let is_foreign =
            !name.starts_with("testdata/") && !vello.iter().any(|&(own, _)| own == name);
        match Entry::all(name, text) {
            Ok(found) => {
                entries.extend(found.into_iter().filter(|entry| !is_foreign || is_supported(entry)))
            }
            Err(error) if is_foreign => eprintln!("left out {name}: {error}"),
            Err(error) => return Err(error.context(name.to_owned())),
        }
    }
    Ok(entries)
}

fn is_supported(entry: &Entry) -> bool {
    let refusal =
        entry.compile(None, None).err().filter(|error| error.kind() == ErrorKind::Unsupported);
    refusal.inspect(|error| eprintln!("left out {}: {error}", entry.name)).is_none()
}

/// DXC's build of naga's HLSL. Those two cannot compile all that we do; then the reason is printed.
pub fn peer_build(
    entry: &Entry,
    dxc: &IsolatedDxc,
    layout: &hlsl::Options,
    model: ShaderModel,
) -> Option<Vec<u8>> {
    let build = || -> Result<Vec<u8>> {
        let capabilities = hlsl::supported_capabilities() | Capabilities::CLIP_DISTANCES;
        Validator::new(ValidationFlags::all(), capabilities).validate(&entry.source.module)?;
        let (text, args) = entry.hlsl(layout, model)?;
        Ok(dxc.compile(&text, &args)?)
    };
    let report = |error: &anyhow::Error| {
        let reason = error.root_cause().to_string();
        eprintln!(
            "no HLSL build of {}: {}",
            entry.name,
            reason
                .lines()
                .find(|line| line.contains("error"))
                .or(reason.lines().next())
                .unwrap_or_default()
        );
    };
    catch_panic(build).inspect_err(report).ok()
}
