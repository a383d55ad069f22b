//! What DXC makes of our debug builds of WGSL: its validator, its reader of PDBs, and its passes for PIX.

use std::collections::BTreeSet;

use anyhow::{Context as _, Result, ensure};
use cases::debug::{check_same_code, declared_variables, function_of, located_variables};
use cases::{Build, Entry, wgpu_layout};
use dxil::container::{Container, PartKind};
use dxil::ir::debug::DebugCall;
use dxil::ir::{Context, bitcode};
use dxil::shader::programs::read_part;

use harness::dxc::PdbContents;
use harness::suite::{Suite, expect};
use harness::wgsl::{entries, peer_build};

/// What PIX runs before it instruments a shader, as in `RunAnnotationPasses` of DXC's `PixTestUtils.cpp`.
const PIX_PASSES: [&str; 3] =
    ["-opt-mod-passes", "-dxil-dbg-value-to-dbg-declare", "-dxil-annotate-with-virtual-regs"];

/// The attachment with which those give an `alloca` its registers.
const PIX_STORAGE: &str = "pix-alloca-reg";

pub(super) fn run(suite: &Suite) -> Result<()> {
    for entry in entries(&suite.inputs)? {
        for build in [Build::WithDebugInfo, Build::DebugLevel] {
            suite.case(format_args!("{}:{build:?}", entry.name), || {
                check(suite, &entry.with_build(build))
            });
        }
    }
    Ok(())
}

fn check(suite: &Suite, entry: &Entry) -> Result<()> {
    let bytes = entry.compile(None, None)?;
    let container = Container::parse(&bytes)?;
    suite.dxc.validate(&bytes)?;
    suite.dxc.rewrite(debug_bitcode(&bytes)?).context("LLVM's verifier")?;
    if entry.build == Build::DebugLevel {
        let cx = Context::new();
        let module = read_part(&cx, &container, PartKind::ILDB)?.context("there is no ILDB")?;
        let missing = &declared_variables(entry)? - &located_variables(&cx, &module);
        ensure!(missing.is_empty(), "these have no location: {missing:?}");
    } else {
        check_same_code(&entry.with_build(Build::Optimized).compile(None, None)?, &bytes)?;
    }

    let embedded = suite.dxc.pdb(&bytes)?;
    let text = entry.source.text.trim_start_matches('\u{feff}');
    expect(&embedded.sources[..], &[("./main.wgsl".to_owned(), Vec::from(text))][..])?;
    expect(&*embedded.entry, entry.stage_and_name().1)?;
    let program = container.program()?;
    expect(Some(embedded.profile.clone()), program.kind().profile(program.shader_model()))?;
    let files = dxil::pdb::split(&container, None)?;
    suite.dxc.validate(&files.shader)?;
    let PdbContents { name, hash, .. } = suite.dxc.pdb(&files.shader)?;
    ensure!(!name.is_empty() && !hash.is_empty(), "the shader does not lead to a PDB");
    expect(suite.dxc.pdb(&files.pdb)?, PdbContents { name, hash, ..embedded })
}

fn debug_bitcode(container: &[u8]) -> Result<&[u8]> {
    Ok(Container::parse(container)?.debug_program()?.context("there is no ILDB")?.bitcode())
}

/// Each local variable of the WGSL that has storage in DXC's `-Od` build of naga's HLSL has some in ours.
pub(super) fn run_pix(suite: &Suite) -> Result<()> {
    let (mut declared_count, mut our_count, mut their_count) = (0, 0, 0);
    for entry in entries(&suite.inputs)?.into_iter().step_by(suite.count(3, 1)) {
        suite.case(&entry.name, || {
            let (entry, model) = (entry.with_build(Build::DebugLevel), entry.lowest_model()?);
            let layout = wgpu_layout(&entry.source.module);
            let ours = stored_variables(suite, &entry.compile(Some(&layout), Some(model))?)?;
            let optimized =
                entry.with_build(Build::WithDebugInfo).compile(Some(&layout), Some(model))?;
            stored_variables(suite, &optimized).context("the optimised build")?;
            let theirs = peer_build(&entry, &suite.dxc, &layout, model)
                .map(|it| stored_variables(suite, &it));
            let Some(Ok(theirs)) = theirs else {
                eprintln!("{} is not compared, as DXC's side fails", entry.name);
                return Ok(());
            };
            let theirs = BTreeSet::from_iter(theirs.iter().map(without_suffixes));
            let mut declared = declared_variables(&entry)?;
            declared.retain(|(function, _)| !function.is_empty());
            declared_count += declared.len();
            our_count += declared.intersection(&ours).count();
            for variable in declared.iter().filter(|it| theirs.contains(&without_suffixes(it))) {
                their_count += 1;
                ensure!(ours.contains(variable), "{variable:?} has storage only in DXC's build");
            }
            Ok(())
        });
    }
    println!(
        "of {declared_count} variables, {our_count} have storage in our builds, and {their_count} in DXC's"
    );
    Ok(())
}

/// naga makes a name unique in HLSL by adding `_` and a number.
fn without_suffixes((function, name): &(String, String)) -> [&str; 2] {
    [function, name].map(|it| it.trim_end_matches(|c: char| c == '_' || c.is_ascii_digit()))
}

/// The function and the name of each variable that has registers after the passes for PIX.
fn stored_variables(suite: &Suite, container: &[u8]) -> Result<BTreeSet<(String, String)>> {
    let cx = &Context::new();
    let module = bitcode::read(cx, &suite.dxc.run_passes(debug_bitcode(container)?, &PIX_PASSES)?)?;
    let mut stored = BTreeSet::new();
    for (_, body) in module.bodies() {
        for call in body.all_insts().filter_map(|inst| DebugCall::at(cx, &module, body, inst)) {
            let address = call.value.and_then(|it| it.as_inst()).filter(|_| call.is_declare);
            if address
                .is_some_and(|it| body.attachment(it, cx.attachment_kind(PIX_STORAGE)).is_some())
            {
                stored.extend(function_of(cx, call.variable));
            }
        }
    }
    Ok(stored)
}
