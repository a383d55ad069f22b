//! The text of a GLSL case, as `testdata/spirv/README.md` describes it.

use anyhow::Result;
use cases::Case;

use harness::suite::Rng;

use super::tools;

/// A float of a range is one of this many, so that sums and products of a few are exact.
const STEPS: u32 = 256;

/// Replaces each `LOW..HIGH*COUNT` among the inputs by that many seeded random numbers.
pub(super) fn with_ranges_drawn(text: &str) -> Result<String> {
    let (mut rng, mut drawn) = (Rng::with_seed(0), String::new());
    for line in text.lines() {
        for word in line.split_inclusive(' ') {
            let (range, count) = word.trim().split_once('*').unwrap_or((word.trim(), "1"));
            let Some((low, high)) = range.split_once("..").filter(|_| line.starts_with("// in "))
            else {
                drawn += word;
                continue;
            };
            for _ in 0..count.parse()? {
                drawn += &match (low.parse::<i128>(), high.parse()) {
                    (Ok(low), Ok(high)) => format!("{} ", rng.i128(low..high)),
                    _ => {
                        let (low, high) = (low.parse::<f64>()?, high.parse::<f64>()?);
                        format!(
                            "{} ",
                            low + (high - low) * f64::from(rng.u32(..STEPS)) / f64::from(STEPS)
                        )
                    }
                };
            }
        }
        drawn.push('\n');
    }
    Ok(drawn)
}

/// A module for each stage. Each gets the text before the first, and keeps its line numbers.
pub(super) fn compile(case: &Case<'_>, text: &str) -> Result<Vec<Vec<u32>>> {
    let args = match case.words("glslang") {
        [] => &["--target-env", "vulkan1.3"],
        given => given,
    };
    let mut sections = text.split("// stage ");
    let shared = sections.next().unwrap_or_default();
    let (mut modules, mut skipped) = (Vec::new(), String::new());
    for section in sections {
        let (stage, code) = section.split_once('\n').unwrap_or_default();
        modules.push(tools::glslang(&format!("{shared}{skipped}\n{code}"), stage, args)?);
        skipped.extend(section.matches('\n'));
    }
    if modules.is_empty() {
        modules.push(tools::glslang(shared, "comp", args)?);
    }
    Ok(modules)
}
