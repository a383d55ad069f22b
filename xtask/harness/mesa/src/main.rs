//! `mesa INPUT STAGE ENTRY OUTPUT PASSES` translates a module, and prints its best time in seconds.
//!
//! It is a program of its own because Mesa aborts on some modules, and so that only the benchmark builds its C.

use std::error::Error;
use std::time::Instant;
use std::{env, fs};

use spirv_to_dxil::{RuntimeConfig, ShaderModel, ShaderStage, ValidatorVersion, spirv_to_dxil};

/// The last space that the crate allows for its own constant buffers.
const SPARE_SPACE: u32 = 31;

fn main() -> Result<(), Box<dyn Error>> {
    let args: Vec<_> = env::args().skip(1).collect();
    let [input, stage, entry, output, passes] = &args[..] else {
        return Err("usage: mesa INPUT STAGE ENTRY OUTPUT PASSES".into());
    };
    let stage = match stage.as_str() {
        "vertex" => ShaderStage::Vertex,
        "hull" => ShaderStage::TesselationControl,
        "domain" => ShaderStage::TesselationEvaluation,
        "geometry" => ShaderStage::Geometry,
        "pixel" => ShaderStage::Fragment,
        "compute" => ShaderStage::Compute,
        _ => return Err("Mesa lacks the stage".into()),
    };
    let words: Vec<_> =
        fs::read(input)?.as_chunks().0.iter().map(|&it| u32::from_le_bytes(it)).collect();
    let mut config = RuntimeConfig {
        zero_based_compute_workgroup_id: true,
        shader_model_max: ShaderModel::ShaderModel6_2,
        ..RuntimeConfig::default()
    };
    (config.runtime_data_cbv.register_space, config.push_constant_cbv.register_space) =
        (SPARE_SPACE, SPARE_SPACE);
    config.push_constant_cbv.base_shader_register = 1;

    // With a validator named, the crate does not sign.
    let translate =
        || spirv_to_dxil(&words, None, entry, stage, ValidatorVersion::Validator1_7, &config);
    fs::write(output, &*translate()?)?;
    let mut best = f64::INFINITY;
    for _ in 0..passes.parse::<u32>()? {
        let start = Instant::now();
        translate()?;
        best = best.min(start.elapsed().as_secs_f64());
    }
    println!("{best}");
    Ok(())
}
