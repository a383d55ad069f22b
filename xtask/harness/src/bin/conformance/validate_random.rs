//! Our validator and DXC's give the same verdict on valid modules after one small random edit.
//!
//! docs/validation.md lists the kinds of difference that are ignored.

use std::cell::RefCell;
use std::collections::BTreeMap;

use anyhow::{Context as _, Result, bail, ensure};
use dxil::container::{Container, ContainerBuilder, PartKind};
use dxil::ir::{Context, bitcode};
use dxil::shader::{Shader, derive};
use dxil::validate::{Finding, Report, Rule, validate};

use harness::child::Failure;
use harness::edits;
use harness::inputs::Input;
use harness::suite::{Rng, Suite, pick};

/// Larger shaders take longer, and hold no other kinds of code.
const MAX_BYTES: usize = 24 << 10;

/// We must reject fewer than one in this many of the edits that DXC accepts.
const TOLERANCE: usize = 1000;

/// What only DXC 1.8 rejects, each identified by a substring of its message.
const DROPPED_IN_1_9: &[(&str, &str)] = &[
    ("groupshared memory counted by module", "Total Thread Group Shared Memory storage"),
    (
        "groupshared memory counted by module",
        "Thread Group Shared Memory not supported in Shader Model",
    ),
    ("validator version 1.9", "Validator version in metadata (1.9) is not supported"),
    ("validator version 1.10", "Validator version in metadata (1.10) is not supported"),
    ("derivatives in coalescing nodes", "launch node shader uses derivatives"),
    ("longer chains of groupshared addresses", "TGSM pointers must originate from an unambiguous"),
];

/// What only DXC 1.9 rejects, each identified by a rule and a substring of our finding.
const ADDED_IN_1_9: &[(&str, Rule, &str)] = &[
    ("registers of `createHandleFromBinding`", Rule::InstrOpConstRange, "createHandleFromBinding"),
    ("reorder coherence", Rule::InstrReorderCoherentRequiresSM69, ""),
    ("integer widths in instructions", Rule::TypesIntWidth, ""),
    ("groupshared memory counted by entry point", Rule::SmTGSMUnsupported, ""),
    ("groupshared memory counted by entry point", Rule::SmMaxTGSMSizeOnEntry, ""),
    ("class tests of `half`", Rule::SmIsSpecialFloat, ""),
    ("flags of ray queries", Rule::DeclAllocateRayQueryFlagsAreConst, ""),
    ("an index for each row", Rule::ContainerContentMatches, "semantic indices"),
    ("packed bytes as a view's components", Rule::SmInvalidResourceCompType, "Packed"),
    ("the program's header", Rule::SmProgramVersion, ""),
];

/// The source of the other parts of an edited module's container.
#[derive(Clone, Copy, PartialEq, Eq)]
enum PartsFrom {
    Original,
    Dxc,
    Us,
}

const PARTS_FROM: [PartsFrom; 8] = {
    use PartsFrom::{Dxc, Original, Us};
    [Original, Dxc, Dxc, Dxc, Us, Us, Us, Us]
};

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Debug)]
enum Outcome {
    BothAccept,
    BothRefuse,
    OnlyWeRefuse,
    DxcCrashes,
    DxcReadsPastTheEnd,
    VersionsDiffer(&'static str),
}

pub(super) fn run(suite: &Suite) -> Result<()> {
    // DXC 1.8 accepts some of the inputs that are there to break a rule of 1.9.
    let is_fit = |input: &&Input| {
        input.bytes.len() <= MAX_BYTES
            && !input.name.contains("invalid/")
            && Container::parse(&input.bytes).is_ok_and(|container| container.program().is_ok())
    };
    let inputs: Vec<_> = suite.valid_containers()?.iter().filter(is_fit).collect();
    let counts = RefCell::new(BTreeMap::<Outcome, usize>::new());
    suite.random_cases("edit", 2_000, 20_000, |rng| {
        let input = *rng.choice(&inputs).context("there is no valid shader")?;
        let (edit, bytes) = loop {
            if let Some(edited) = edited(suite, &input.bytes, rng)? {
                break edited;
            }
        };
        let (ours, edit) = (validate(&bytes), format!("{}: {edit}", input.name));
        let outcome = compare(&ours, suite.dxc.validate(&bytes)).context(edit.clone())?;
        if outcome == Outcome::OnlyWeRefuse {
            println!("only we refuse {edit}: {ours}");
        }
        *counts.borrow_mut().entry(outcome).or_default() += 1;
        Ok(())
    });
    let counts = counts.into_inner();
    for (outcome, count) in &counts {
        println!("{count:>6} {outcome:?}");
    }
    suite.case("strictness", || {
        let count = |outcome| counts.get(&outcome).copied().unwrap_or(0);
        let refused = count(Outcome::OnlyWeRefuse);
        let accepted = refused + count(Outcome::BothAccept);
        // A small sample may hold one by chance.
        let allowed = (accepted.saturating_sub(1) / TOLERANCE).max(1);
        ensure!(refused <= allowed, "we refuse {refused} of the {accepted} edits that DXC accepts");
        Ok(())
    });
    Ok(())
}

/// The container with one edit to its module, and what the edit was. Its parts are most often derived anew,
/// by DXC or by us, so that the verdict is on the edit and not on stale parts.
fn edited(suite: &Suite, original: &[u8], rng: &mut Rng) -> Result<Option<(String, Vec<u8>)>> {
    let (cx, container) = (Context::new(), Container::parse(original)?);
    let program = container.program()?;
    let mut module = bitcode::read(&cx, program.bitcode())?;
    let Some(edit) = edits::edit(&cx, &mut module, rng) else { return Ok(None) };
    let Ok(code) = bitcode::write(&cx, &module) else { return Ok(None) };
    let parts_from = pick(rng, &PARTS_FROM);
    if parts_from == PartsFrom::Dxc
        && let Ok(assembled) = suite.dxc.assemble(&code)
    {
        return Ok(Some((format!("{edit}, with DXC's parts"), assembled)));
    }
    let mut parts = ContainerBuilder::from(&container);
    parts.remove(PartKind::ILDB);
    parts.set(PartKind::DXIL, program.with_bitcode(&code).to_bytes()?);
    if parts_from != PartsFrom::Original
        && let Ok(mut shader) = Shader::from_module(&cx, module)
    {
        shader.subobjects = container.runtime_data()?.map_or_else(Vec::new, |data| data.subobjects);
        let mut derived = parts.clone();
        if derive::add_parts(&cx, &shader, &mut derived).is_ok() {
            parts = derived;
        }
    }
    Ok(Some((edit, parts.finish()?)))
}

fn compare(ours: &Report, theirs: Result<(), Failure>) -> Result<Outcome> {
    Ok(match theirs {
        Ok(()) if ours.is_valid() => Outcome::BothAccept,
        Ok(()) if ours.to_string().contains("ends before its last table") => {
            Outcome::DxcReadsPastTheEnd
        }
        // One such error is enough for DXC 1.9 to refuse it too.
        Ok(()) => ours
            .errors()
            .find_map(added_kind)
            .map_or(Outcome::OnlyWeRefuse, Outcome::VersionsDiffer),
        Err(Failure::Refused(_)) if !ours.is_valid() => Outcome::BothRefuse,
        Err(Failure::Refused(why)) => {
            let errors = why.lines().filter(|line| line.contains("error:"));
            match errors.map(dropped_kind).collect::<Option<Vec<_>>>().as_deref() {
                Some(&[kind, ..]) => Outcome::VersionsDiffer(kind),
                _ => bail!("we accept what DXC refuses: {why}"),
            }
        }
        Err(Failure::Crashed(_) | Failure::Hung(_)) => Outcome::DxcCrashes,
        Err(failure) => return Err(failure.into()),
    })
}

fn dropped_kind(error: &str) -> Option<&'static str> {
    DROPPED_IN_1_9.iter().find(|(_, words)| error.contains(words)).map(|(kind, _)| *kind)
}

fn added_kind(finding: &Finding) -> Option<&'static str> {
    let text = finding.to_string();
    let row = ADDED_IN_1_9
        .iter()
        .find(|&&(_, rule, words)| finding.rule() == rule && text.contains(words));
    row.map(|(kind, ..)| *kind)
}
