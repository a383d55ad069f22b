//! Random programs: whether dxil-spirv translates them as it does DXC's build of naga's HLSL, and what they compute.
//!
//! dxil-spirv fails on some valid control flow. That is our fault if it translates DXC's build.

use std::collections::BTreeMap;
use std::io::Write;
use std::process::{Command, Stdio};

use anyhow::{Context, Result, bail};
use cases::Case;
use dxil::ShaderModel;

use harness::child::Failure;
use harness::job::{Job, values};
use harness::suite::{Rng, Suite, expect};

use super::job::{self, Compiler};
use super::{control_flow, generator};

/// A generator, with the name of its cases.
pub(crate) type Programs = (&'static str, fn(&mut Rng) -> String);

pub(crate) const MIXED: Programs = ("program", generator::program);
pub(crate) const CONTROL_FLOW: Programs = ("control-flow", control_flow::program);

pub(crate) fn run(suite: &Suite) -> Result<()> {
    each_program(suite, MIXED, (40, 2000), |case, ours, theirs| compare(suite, case, ours, theirs));
    each_program(suite, CONTROL_FLOW, (60, 2000), |case, ours, _| {
        case.check(&job::on_both(suite, case, ours)?).map(|()| true)
    });
    Ok(())
}

pub(crate) fn translate_only(suite: &Suite) -> Result<()> {
    each_program(suite, MIXED, (40, 1000), |_, _, _| Ok(true));
    each_program(suite, CONTROL_FLOW, (200, 1000), |_, _, _| Ok(true));
    Ok(())
}

/// Compares the results of two builds, and tells whether there was one of DXC's that translates.
fn compare(suite: &Suite, case: &Case<'_>, ours: Vec<u8>, theirs: Option<Vec<u8>>) -> Result<bool> {
    let results = |build| -> Result<Vec<u32>> {
        Ok(values(&job::on_lavapipe(suite, case, &[build])?["results"]))
    };
    let ours = values(&job::on_both(suite, case, ours).context("our build")?["results"]);
    let mut expected = theirs.map(results).transpose().context("DXC's build")?;
    // At -O3, DXC sometimes drops the zeros that a private array starts with.
    if expected.as_ref() != Some(&ours)
        && let (plain, None) = build(suite, case, Compiler::UnoptimizedDxc)?
    {
        expected = Some(results(plain).context("DXC's build at -Od")?);
    }
    expected.map_or(Ok(false), |expected| expect(ours, expected).map(|()| true))
}

/// Gives `check` our build of each program if it translates, and DXC's if that does. It tells whether it
/// could judge them. Prints how many did not translate, and how many were not judged.
fn each_program(
    suite: &Suite,
    (name, generate): Programs,
    (ci, full): (u64, u64),
    check: impl Fn(&Case<'_>, Vec<u8>, Option<Vec<u8>>) -> Result<bool>,
) {
    let (mut programs, mut unbuilt, mut unjudged) = (0, 0, 0);
    let mut faults = BTreeMap::<Fault, [usize; 2]>::new();
    suite.random_cases(name, ci, full, |rng| {
        let (seed, text) = (rng.get_seed(), generate(rng));
        let mut judge = || {
            let case = Case::parse(&text)?;
            let (ours, our_fault) = build(suite, &case, Compiler::Ours).context("our build")?;
            if let Some(fault) = &our_fault {
                faults.entry(fault.0).or_default()[0] += 1;
            }
            let theirs = match build(suite, &case, Compiler::Dxc) {
                Ok((theirs, None)) => Some(theirs),
                Ok((_, Some((fault, _)))) => {
                    faults.entry(fault).or_default()[1] += 1;
                    None
                }
                // A rare build fails DXC's own validation.
                Err(error) if matches!(error.downcast_ref(), Some(Failure::Refused(_))) => {
                    eprintln!("DXC cannot compile {name}-{seed:05}");
                    unbuilt += 1;
                    None
                }
                Err(error) => return Err(error.context("DXC's build")),
            };
            match (our_fault, theirs) {
                (None, theirs) => check(&case, ours, theirs),
                (Some((_, why)), Some(_)) => bail!("dxil-spirv fails on our build alone: {why}"),
                (Some(_), None) => Ok(false),
            }
        };
        programs += 1;
        if !judge().with_context(|| format!("\n{text}"))? {
            unjudged += 1;
            eprintln!("{name}-{seed:05} is not judged, as no build of DXC's translates");
        }
        Ok(())
    });
    if programs == 0 {
        return;
    }
    let [ours, theirs] = [0, 1].map(|at| faults.values().map(|it| it[at]).sum::<usize>());
    println!(
        "{name}: of {programs}, dxil-spirv fails on {ours} of our builds and {theirs} of DXC's"
    );
    for (fault, [ours, theirs]) in faults {
        println!("  {fault:?}: {ours} and {theirs}");
    }
    println!("  DXC cannot compile {unbuilt}, and {unjudged} are not judged");
}

/// How dxil-spirv fails on a shader. A driver may run invalid SPIR-V, refuse it or miscompile it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
enum Fault {
    Refusal,
    Crash,
    Hang,
    InvalidOutput,
}

/// A failure, and its message.
type Finding = (Fault, String);

/// Compiles a case, and has dxil-spirv translate the container.
fn build(suite: &Suite, case: &Case<'_>, compiler: Compiler) -> Result<(Vec<u8>, Option<Finding>)> {
    let container = job::build(suite, case, compiler, ShaderModel::V6_0)?.remove(0);
    let finding = match suite.execute(&Job::translate(&container)) {
        Ok(output) => {
            spirv_val(&output.spirv).context("cannot run spirv-val; .ci/install gets it")?
        }
        Err(error) => match error.downcast_ref() {
            Some(Failure::Refused(_)) => Some((Fault::Refusal, error.to_string())),
            Some(Failure::Crashed(_)) => Some((Fault::Crash, error.to_string())),
            Some(Failure::Hung(_)) => Some((Fault::Hang, error.to_string())),
            _ => return Err(error),
        },
    };
    Ok((container, finding))
}

/// The errors that `spirv-val` reports for a module.
fn spirv_val(words: &[u32]) -> Result<Option<Finding>> {
    let mut child = Command::new("spirv-val")
        .args(["--target-env", "vulkan1.3", "-"])
        .stdin(Stdio::piped())
        .stderr(Stdio::piped())
        .spawn()?;
    let bytes = Vec::from_iter(words.iter().flat_map(|word| word.to_le_bytes()));
    child.stdin.take().expect("it is piped").write_all(&bytes)?;
    let output = child.wait_with_output()?;
    let complaint = String::from_utf8_lossy(&output.stderr).trim().to_owned();
    Ok((!output.status.success()).then_some((Fault::InvalidOutput, complaint)))
}
