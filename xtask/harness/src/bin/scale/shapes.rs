//! Runs the jobs on the shapes of `testdata/scale`.

use anyhow::{Context, Result, anyhow};
use dxil::rootsig::{Parsed, Version};
use dxil_naga::v31;
use fixtures::shapes::{LINKING, MODULES, ROOT_SIGNATURES, Shape, WGSL};
use samples::jobs::{self, Input, Job, LINKING_JOBS, MODULE_JOBS, ROOT_SIGNATURE_JOBS};

use crate::commands::{Call, MODULE_CALLS, ROOT_SIGNATURE_CALLS, RTS0_CALLS};
use crate::growth::{Cost, Table};

/// The shapes of one file, and the jobs that run on them.
struct Family {
    name: &'static str,
    file: &'static str,
    /// Shapes of the file that do not apply.
    without: &'static [&'static str],
    calls: &'static [Call],
    jobs: &'static [Job],
    input: fn(String, bool) -> jobs::Result<Input>,
    /// What the sizes are divided by.
    divisor: usize,
}

#[rustfmt::skip]
const FAMILIES: &[Family] = &[
    Family { name: "module", file: MODULES, without: &[], calls: MODULE_CALLS, jobs: MODULE_JOBS, input: Input::of_module, divisor: 1 },
    Family { name: "link", file: LINKING, without: &[], calls: &[], jobs: LINKING_JOBS, input: of_text, divisor: 1 },
    Family { name: "rootsig", file: ROOT_SIGNATURES, without: &[], calls: ROOT_SIGNATURE_CALLS, jobs: ROOT_SIGNATURE_JOBS, input: of_text, divisor: 1 },
    Family { name: "rts0", file: ROOT_SIGNATURES, without: &["invalid-overlaps", "macros"], calls: RTS0_CALLS, jobs: &[], input: of_root_signature, divisor: 1 },
    Family { name: "wgsl", file: WGSL, without: &[], calls: &[], jobs: WGSL_JOBS, input: of_text, divisor: 4 },
];

/// naga's parser is not measured, since it takes quadratic time.
const WGSL_JOBS: &[Job] = &[
    ("compile", |input, meter| {
        let (module, info) = v31::parse_wgsl(&input.text)?;
        meter(&mut || Ok(v31::compile(&module, &info, &v31::Options::new()).map(drop)?))
    }),
    ("compile -g", |input, meter| {
        let (module, info) = v31::parse_wgsl(&input.text)?;
        let options = v31::Options::new().with_debug_info("main.wgsl", &input.text);
        meter(&mut || Ok(v31::compile(&module, &info, &options).map(drop)?))
    }),
];

fn of_text(text: String, is_valid: bool) -> jobs::Result<Input> {
    Ok(Input { text, bytes: Vec::new(), is_valid })
}

fn of_root_signature(text: String, is_valid: bool) -> jobs::Result<Input> {
    let bytes = Parsed::from_hlsl(&text, "RS", Version::V1_1)?.signature().to_container()?;
    Ok(Input { text, bytes, is_valid })
}

pub(crate) struct Row {
    shape: Shape,
    family: &'static Family,
}

pub(crate) fn rows() -> Vec<Row> {
    let mut rows = Vec::new();
    for family in FAMILIES {
        for shape in Shape::all_in(family.file) {
            if !family.without.contains(&shape.name) {
                rows.push(Row { shape, family });
            }
        }
    }
    rows
}

impl Row {
    pub(crate) fn name(&self) -> String {
        format!("{}-{}", self.family.name, self.shape.name)
    }

    pub(crate) fn run(&self, table: &mut Table) -> Result<()> {
        let (Self { shape, family }, name) = (self, self.name());
        let [small, large] = table.sizes.map(|size| {
            (family.input)(shape.text(size / family.divisor), shape.is_valid())
                .map_err(|error| anyhow!("{name}: {error}"))
        });
        let (small, large) = (small?, large?);
        let mut add = |job: &str, cost: &dyn Fn(&Input) -> Result<Cost>| {
            if table.selects(job) {
                let cost = |input| cost(input).with_context(|| format!("{name}/{job}"));
                table.add(&name, job, [cost(&small)?, cost(&large)?]);
            }
            anyhow::Ok(())
        };
        for job in family.jobs {
            add(job.0, &|input| job_cost(job, input))?;
        }
        for call in family.calls {
            add(&call.name(), &|input| call.cost(input))?;
        }
        Ok(())
    }
}

fn job_cost((_, job): &Job, input: &Input) -> Result<Cost> {
    let mut cost = Cost::default();
    let outcome = job(input, &mut |work| {
        let outcome;
        (outcome, cost) = Cost::of(work)?;
        outcome
    });
    outcome.map_err(|error| anyhow!(error))?;
    Ok(cost)
}
