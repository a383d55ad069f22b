//! SPIR-V computes the same through `dxil-spv` as it does on lavapipe itself: the GLSL of `testdata/spirv`, and
//! random programs. Each is tried as it comes, and after `spirv-opt -O`.

mod glsl;
mod jobs;
mod reflect;
mod stages;
mod tools;

use std::fmt;

use anyhow::{Context, Result, bail, ensure};
use cases::{Case, Results};
use dxil::ShaderModel;
use dxil::ir::f16;
use dxil_naga::v31::naga::back::spv;
use dxil_naga::v31::naga::proc::{BoundsCheckPolicies, BoundsCheckPolicy};
use dxil_spv::Compiled;

use harness::child::Failure;
use harness::job::values;
use harness::suite::{Rng, Suite};

use self::jobs::Setup;
use crate::wgsl_run::random::{CONTROL_FLOW, MIXED, Programs};

/// Marks an error of lavapipe's on the SPIR-V itself.
#[derive(Debug)]
struct Original;

impl fmt::Display for Original {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("the SPIR-V itself")
    }
}

pub(super) fn compute(suite: &Suite) -> Result<()> {
    folder(suite, "testdata/spirv/compute/", "comp")
}

pub(super) fn draw(suite: &Suite) -> Result<()> {
    folder(suite, "testdata/spirv/draw/", "glsl")
}

fn folder(suite: &Suite, folder: &str, extension: &str) -> Result<()> {
    for file in suite.inputs.files(extension)? {
        let Some(name) = file.name.strip_prefix(folder) else { continue };
        suite.case(name, || {
            let text = glsl::with_ranges_drawn(file.text()?)?;
            let case = Case::without_wgsl(&text);
            check(suite, &case, &glsl::compile(&case, &text)?)
        });
    }
    Ok(())
}

pub(super) fn random(suite: &Suite) -> Result<()> {
    for programs in [MIXED, CONTROL_FLOW] {
        suite.random_cases(programs.0, 10, 1000, |rng| random_program(suite, programs, rng));
    }
    // Only two blocks that also leave its loop reach the latch, which once made dxil-spirv fail.
    suite.case("exits-before-latch", || {
        random_program(suite, CONTROL_FLOW, &mut Rng::with_seed(877))
    });
    Ok(())
}

/// A program of a WGSL generator, through naga's SPIR-V back end.
fn random_program(suite: &Suite, (name, generate): Programs, rng: &mut Rng) -> Result<()> {
    let index = BoundsCheckPolicy::Restrict;
    let options = spv::Options {
        lang_version: (1, 3),
        flags: spv::WriterFlags::DEBUG,
        bounds_check_policies: BoundsCheckPolicies { index, buffer: index, ..Default::default() },
        zero_initialize_workgroup_memory: spv::ZeroInitializeWorkgroupMemoryMode::Polyfill,
        force_loop_bounding: false,
        ..Default::default()
    };
    let (seed, text) = (rng.get_seed(), generate(rng));
    let case = Case::parse(&text)?;
    let module = spv::write_vec(case.module(), &case.entries[0].source.info, &options, None)?;
    let Err(error) = check(suite, &case, std::slice::from_ref(&module)) else { return Ok(()) };
    if error.is::<Original>() && matches!(error.downcast_ref(), Some(Failure::Crashed(_))) {
        eprintln!("{name}-{seed:05} is not judged, as lavapipe crashes on the SPIR-V itself");
        return Ok(());
    }
    let path = std::env::temp_dir().join(format!("{name}-{seed:05}.spv"));
    std::fs::write(&path, tools::to_bytes(&module))?;
    Err(error.context(format!("\n{text}{}", path.display())))
}

/// `modules` are the stages of one pipeline, in order.
fn check(suite: &Suite, case: &Case<'_>, modules: &[Vec<u32>]) -> Result<()> {
    let setup = Setup::new(case, modules)?;
    check_variant(suite, &setup, modules, None).context("as it comes")?;
    let optimized = modules.iter().map(|module| tools::optimize(module));
    let optimized = optimized.collect::<Result<Vec<_>>>()?;
    // The lowest model and this one differ in their handles and their buffer accesses.
    check_variant(suite, &setup, &optimized, Some(ShaderModel::V6_8)).context("after spirv-opt")
}

fn check_variant(
    suite: &Suite,
    setup: &Setup<'_>,
    modules: &[Vec<u32>],
    model: Option<ShaderModel>,
) -> Result<()> {
    let case = setup.case;
    let expected = setup.vulkan_job(modules)?.run(|job| suite.execute(job)).context(Original)?;
    let is_random = !case.entries.is_empty();
    ensure!(is_random || expected != setup.untouched(&expected), "the SPIR-V writes nothing");
    let compiled = stages::compile(case, modules, model)?;
    for stage in &compiled {
        suite.dxc.validate(&stage.container).context("DXC's validator")?;
    }
    if case.words("layers").contains(&"multiview") {
        return compare(case, &view_by_view(suite, setup, &compiled)?, &expected);
    }
    let job = setup.direct3d_job(&compiled)?;
    compare(case, &job.run(|job| suite.execute(job))?, &expected)?;
    // Lavapipe hides some of what Direct3D leaves undefined.
    if modules.len() == 1 && !case.has("no-executor") {
        let executed = job.run(cases::execute).and_then(|it| compare(case, &it, &expected));
        executed.context("the executor")?;
    }
    Ok(())
}

/// dxil-spirv's Rust binding cannot turn on view instancing. So each view is drawn alone, with its ID as a constant.
fn view_by_view(suite: &Suite, setup: &Setup<'_>, compiled: &[Compiled]) -> Result<Results> {
    let ([views], mut layers) = (setup.case.numbers("layers", [1]), Results::new());
    for view in 0..views {
        let fixed = compiled
            .iter()
            .map(|stage| stages::with_view(stage, view))
            .collect::<Result<Vec<_>>>()?;
        for (name, mut bytes) in setup.direct3d_job(&fixed)?.run(|job| suite.execute(job))? {
            bytes.truncate(bytes.len() / views as usize);
            layers.entry(name).or_default().extend(bytes);
        }
    }
    Ok(layers)
}

/// Results must have the same bits, unless the case has a tolerance. Then they are floats of the type that it names.
fn compare(case: &Case<'_>, ours: &Results, expected: &Results) -> Result<()> {
    let [tolerance] = case.numbers("tolerance", [0.0]);
    let (width, float): (_, fn(&[u8]) -> f64) = match case.words("tolerance") {
        [_, "f16"] => (2, |bytes| f16::from_bits(values(bytes)[0]).into()),
        [_, "f64"] => (8, |bytes| values(bytes)[0]),
        _ => (4, |bytes| values::<f32>(bytes)[0].into()),
    };
    for (name, expected) in expected {
        let ours = ours.get(name).with_context(|| format!("nothing gives `{name}`"))?;
        ensure!(ours.len() == expected.len(), "`{name}` has another size");
        let mut faults = Vec::new();
        for (index, (got, wanted)) in ours.chunks(width).zip(expected.chunks(width)).enumerate() {
            let is_near = || {
                (float(got) - float(wanted)).abs()
                    <= tolerance * float(wanted).abs().clamp(1.0, f64::MAX)
            };
            if got != wanted && !(tolerance > 0.0 && is_near()) {
                let show = |bytes: &[u8]| {
                    let digits =
                        String::from_iter(bytes.iter().rev().map(|it| format!("{it:02x}")));
                    if bytes.len() == width {
                        format!("0x{digits} ({:.6e})", float(bytes))
                    } else {
                        digits
                    }
                };
                faults.push(format!("value {index} is {}, not {}", show(got), show(wanted)));
            }
        }
        if !faults.is_empty() {
            bail!(
                "{} values of `{name}` differ: {}",
                faults.len(),
                faults[..faults.len().min(6)].join("; ")
            );
        }
    }
    Ok(())
}
