//! The options that decide what code a front end makes.

use anyhow::{Result, bail, ensure};
use dxil::ShaderModel;

use super::debug::Debugging;
use super::spirv::SpirvSettings;
use super::wgpu::Target;

#[derive(Debug, clap::Args)]
pub(super) struct Settings {
    /// From 6.0 to 6.9 [default: the lowest that the shader allows]
    #[arg(long, value_name = "MODEL", value_parser = shader_model)]
    pub(super) shader_model: Option<ShaderModel>,
    /// Give an override a number such as `0.5` or `0xff`, `true` or `false`, by its `@id` or, if it has none, its name. As in WebGPU, an
    /// integer drops a fraction, and a `bool` is true unless it gets 0. It applies to each file that has that key.
    /// In SPIR-V it sets a specialization constant, by its id or its name
    #[arg(long = "override", value_name = "KEY=VALUE", value_parser = override_value)]
    pub(super) overrides: Vec<(String, f64)>,
    /// Declare every binding of the file in each shader, and not only those that its code uses
    #[arg(long)]
    pub(super) keep_unused_bindings: bool,
    /// Trust every index to be in bounds: none is clamped, and a storage buffer may be a root descriptor
    #[arg(long, help_heading = "Safety rules")]
    pub(super) unchecked_indices: bool,
    /// Trust every loop to end: none gets a counter
    #[arg(long, help_heading = "Safety rules")]
    pub(super) unbounded_loops: bool,
    /// Trust workgroup memory to be written before it is read: it is not set to zero
    #[arg(long, help_heading = "Safety rules")]
    pub(super) uninitialized_workgroup_memory: bool,
    /// Trust each ray query to get valid rays, and its calls in order: its state is not tracked
    #[arg(long, help_heading = "Safety rules")]
    pub(super) unchecked_ray_queries: bool,
    /// Trust task shaders to launch no more groups than Direct3D allows, and mesh shaders to index only their vertices
    #[arg(long, help_heading = "Safety rules")]
    pub(super) unchecked_meshes: bool,
    #[command(flatten)]
    pub(super) debugging: Debugging,
    #[command(flatten)]
    pub(super) spirv: SpirvSettings,
    #[command(flatten)]
    pub(super) target: Target,
}

fn shader_model(text: &str) -> Result<ShaderModel> {
    let model = text.parse()?;
    if !(ShaderModel::V6_0..=ShaderModel::V6_9).contains(&model) {
        bail!("DXIL has the shader models 6.0 to 6.9");
    }
    Ok(model)
}

fn override_value(text: &str) -> Result<(String, f64)> {
    let Some((key, value)) = text.split_once('=') else { bail!("it has no `=`") };
    Ok((key.trim().to_owned(), number(value.trim())?))
}

fn number(text: &str) -> Result<f64> {
    let digits = text.strip_prefix(['-', '+']).unwrap_or(text);
    let magnitude = match digits.strip_prefix("0x").or(digits.strip_prefix("0X")) {
        Some(digits) => Some(u64::from_str_radix(digits, 16)?),
        None if digits.starts_with('+') => None,
        None => digits.parse().ok(),
    };
    let Some(magnitude) = magnitude else {
        return Ok(text.parse::<bool>().map(f64::from).or_else(|_| text.parse())?);
    };
    let value = magnitude as f64;
    ensure!(
        value as u128 == u128::from(magnitude),
        "a value is a double, which would round this integer: add `.0` to its decimal form to allow that"
    );
    Ok(if text.starts_with('-') { -value } else { value })
}
