//! Compiles the shader for the layout that it implies, with a value for its override.

use std::path::PathBuf;
use std::{env, fs};

use dxil_wgpu::{Pipeline, Source};

fn main() -> Result<(), Box<dyn std::error::Error>> {
    println!("cargo::rerun-if-changed=src/powers.wgsl");
    let source = Source::parse("src/powers.wgsl", fs::read_to_string("src/powers.wgsl")?)?;
    let stage = source.stage("main")?.with_constants(&[("exponent", 3.0)]);
    let containers = Pipeline::new([stage], None)?.compile()?;
    fs::write(PathBuf::from(env::var("OUT_DIR")?).join("cubes.dxil"), &containers[0])?;
    Ok(())
}
