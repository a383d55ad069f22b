//! Flags, masks, view-ID state and parts come out as DXC has them, once they are wiped.

use anyhow::{Context as _, Result, anyhow, ensure};
use dxil::container::Container;
use dxil::shader::signature::Packing;
use fastrand::Rng;
use samples::rederive;

use harness::inputs::builds;
use harness::suite::{Suite, pick};

/// Part of a file's name, what may differ in it, and why.
const EXCEPTIONS: [(&str, &[&str], &str); 3] = [
    ("flags-stale", &["flags", "SFI0"], "its flags are wrong on purpose"),
    (
        "ms-lines-view-id",
        &["view-ID state", "PSV0"],
        "DXC 1.8 counts a mesh shader's primitive outputs among those of its vertices; 1.9 does not",
    ),
    (
        "sm6x_wavemma",
        &["flags", "SFI0", "RDAT"],
        "wave matrices were a preview, and were withdrawn",
    ),
];

fn compare(name: &str, bytes: &[u8]) -> Result<()> {
    let excused = EXCEPTIONS.iter().find(|(part, ..)| name.contains(part));
    let differences = |packing| {
        let mut found =
            rederive::differences(bytes, packing).map_err(|error| anyhow!("{error}"))?;
        found.retain(|what| excused.is_none_or(|(_, parts, _)| !parts.contains(&what.as_str())));
        anyhow::Ok(found)
    };
    // A container does not say how it was packed.
    let found = differences(Packing::PrefixStable);
    if !found.as_ref().is_ok_and(Vec::is_empty) {
        ensure!(differences(Packing::Optimized)?.is_empty(), "these differ: {:?}", found?);
    }
    Ok(())
}

/// Every container that DXC compiled.
pub(super) fn run(suite: &Suite) -> Result<()> {
    for input in suite.inputs.containers()? {
        let has_program = Container::parse(&input.bytes).is_ok_and(|it| it.program().is_ok());
        if has_program && !["invalid/", "mesa/"].iter().any(|folder| input.name.contains(folder)) {
            suite.case(&input.name, || compare(&input.name, &input.bytes));
        }
    }
    Ok(())
}

/// Every source, compiled for each validator version that can have it.
pub(super) fn run_validators(suite: &Suite) -> Result<()> {
    for source in suite.inputs.files("hlsl")?.iter().filter(|it| !it.name.contains("-large")) {
        for &version in suite.count(&["1.4", "1.7"][..], &VALIDATORS) {
            for build in builds(source, &suite.dxc, &["-validator-version", version])? {
                if Container::parse(&build.bytes)?.program().is_ok() {
                    let name = format!("{}-{version}", build.name);
                    suite.case(&name, || compare(&name, &build.bytes));
                }
            }
        }
    }
    Ok(())
}

const VALIDATORS: [&str; 10] =
    ["0.0", "1.0", "1.1", "1.2", "1.3", "1.4", "1.5", "1.6", "1.7", "1.8"];

/// Vertex shaders in which values reach the outputs through branches, loops, arrays and calls.
pub(super) fn run_random(suite: &Suite) -> Result<()> {
    suite.random_cases("flow", 100, 3_000, |rng| {
        let level = pick(rng, &["-O3", "-O3", "-O1", "-Od"]);
        let mut compile = || {
            let source = format!("{PROLOGUE}{}{EPILOGUE}", statements(rng, 3, false));
            let bytes = suite.dxc.compile(&source, &["-T", "vs_6_1", "-E", "main", level]);
            anyhow::Ok((bytes.with_context(|| source.clone())?, source))
        };
        // DXC crashes on about one program in 500, so there is a second.
        let (bytes, source) = compile().or_else(|_| compile())?;
        compare("", &bytes).context(source)
    });
    Ok(())
}

const PROLOGUE: &str = "
static uint kept[2];
[noinline] uint helper(uint x, uint y) { [branch] if (x > 3) return y; return 7; }
void main(uint4 a : A, uint4 b : B, uint2 rows[2] : C, uint view : SV_ViewID,
          out uint4 o : O, out uint p[3] : P) {
  uint v0 = 0, v1 = 1, v2 = a.x, v3 = 3, local[2] = { 0, 0 };
  p[0] = 0; p[1] = 1; p[2] = 2;
";
const EPILOGUE: &str = "o = uint4(v0, v1, v2, v3); }";

fn value(rng: &mut Rng) -> String {
    let input = pick(rng, &["a.x", "a.y", "a.z", "a.w", "b.x", "b.y", "b.z", "b.w", "view"]);
    let variable = rng.u32(..4);
    match rng.u32(..16) {
        0..4 => rng.u32(..4).to_string(),
        4..9 => input.into(),
        9..11 => format!("v{variable}"),
        11 => format!("(v{variable} + {input})"),
        12 => format!("rows[{input} & 1].y"),
        13 => format!("local[{input} & 1]"),
        14 => format!("kept[v{variable} & 1]"),
        _ => format!("helper(v{variable}, {input})"),
    }
}

fn statements(rng: &mut Rng, depth: u32, in_loop: bool) -> String {
    (0..rng.u32(1..4)).map(|_| statement(rng, depth, in_loop) + "\n").collect()
}

fn statement(rng: &mut Rng, depth: u32, in_loop: bool) -> String {
    let (x, y) = (value(rng), value(rng));
    let choice = rng.u32(..if depth == 0 { 9 } else { 16 });
    let (variable, jump) = (rng.u32(..4), pick(rng, &["break", "continue"]));
    let mut inner = |in_loop| statements(rng, depth - 1, in_loop);
    match choice {
        4 => format!("local[{x} & 1] = {y};"),
        5 => format!("kept[{x} & 1] = {y};"),
        6 => format!("p[{x} % 3] = {y};"),
        7 | 8 if in_loop => format!("[branch] if ({x} == 2) {jump};"),
        9..11 => format!("[branch] if ({x} > 1) {{ {} }}", inner(in_loop)),
        11..13 => {
            format!("[branch] if ({x} > 1) {{ {} }} else {{ {} }}", inner(in_loop), inner(in_loop))
        }
        13 => format!(
            "switch ({x}) {{ case 0: {} break; case 2: {} break; }}",
            inner(false),
            inner(false)
        ),
        14.. => {
            let i = format!("i{depth}");
            format!("{{ [loop] for (uint {i} = 0; {i} < ({x} & 7); {i}++) {{ {} }} }}", inner(true))
        }
        _ => format!("v{variable} = {x};"),
    }
}
