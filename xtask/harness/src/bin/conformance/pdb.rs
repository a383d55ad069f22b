//! PDBs both ways: DXC reads the ones that we write, and we read the ones that it writes.

use anyhow::{Context, Result, ensure};
use dxil::container::Container;
use dxil::pdb::{Sources, split};

use harness::dxc::PdbContents;
use harness::inputs::{Input, builds};
use harness::suite::{Suite, expect};

/// Each spelling of an option that the reader must bring to one form.
const OPTIONS: [&str; 7] =
    ["-DSPARE=1", "/D", "OTHER", "-Ispare", "-Wno-conversion", "/Fd", "/a/b.pdb"];

pub(super) fn run(suite: &Suite) -> Result<()> {
    for input in suite.valid_containers()? {
        if Container::parse(&input.bytes)?.debug_program()?.is_some() {
            suite.case(format_args!("split/{}", input.name), || check_split(suite, &input.bytes));
        }
    }
    let sources = suite.inputs.files("hlsl")?;
    let small = sources.iter().filter(|source| !source.name.contains("-large"));
    for source in small.step_by(suite.count(5, 1)) {
        if suite.selects(&format!("build/{}", source.name)) {
            check_builds(suite, source)?;
        }
    }
    Ok(())
}

fn check_builds(suite: &Suite, source: &Input) -> Result<()> {
    let embedding = [&OPTIONS[..], &["-Zi", "-Qembed_debug"]].concat();
    let Some(build) = builds(source, &suite.dxc, &embedding)?.into_iter().next() else {
        return Ok(());
    };
    // A root signature alone has no debug info.
    if Container::parse(&build.bytes)?.program().is_err() {
        return Ok(());
    }
    suite.case(format_args!("build/{}", source.name), || {
        check_read(suite, &build.bytes)?;
        if suite.dxc.validate(&build.bytes).is_ok() {
            check_split(suite, &build.bytes)?;
        }
        let mut args = suite.dxc.pdb(&build.bytes)?.arguments;
        args.retain(|arg| !matches!(arg.as_str(), "-Zi" | "-Qembed_debug"));
        args.push("shaders//main.hlsl".into());
        for debug in ["-Zi", "-Zs"] {
            let args = [&args[..], &[debug.into()]].concat();
            let pdb = suite.dxc.compile_pdb(source.text()?, &args).context(debug)?;
            check_read(suite, &pdb).context(debug)?;
            dxil::disassemble(&pdb).context(debug)?;
        }
        Ok(())
    });
    Ok(())
}

/// We find in a PDB or a container what DXC finds.
fn check_read(suite: &Suite, file: &[u8]) -> Result<()> {
    let (ours, theirs) = (Sources::read(file)?, suite.dxc.pdb(file)?);
    expect(Vec::from_iter(ours.files.into_iter().map(|it| (it.name, it.text))), theirs.sources)?;
    expect(ours.arguments, theirs.arguments)?;
    expect(ours.defines, theirs.defines)?;
    expect(ours.main_file.unwrap_or_default(), theirs.main_file)?;
    expect(ours.profile.unwrap_or_default(), theirs.profile)?;
    expect(ours.entry.unwrap_or_default(), theirs.entry)
}

/// DXC finds in our PDB what it finds in the container, and the stripped shader leads to that PDB.
fn check_split(suite: &Suite, bytes: &[u8]) -> Result<()> {
    let whole = suite.dxc.pdb(bytes)?;
    ensure!(!whole.sources.is_empty(), "the container has no sources");
    for name in [None, Some("named.pdb")] {
        let files = split(&Container::parse(bytes)?, name)?;
        suite.dxc.validate(&files.shader)?;
        let (shader, pdb) = (suite.dxc.pdb(&files.shader)?, suite.dxc.pdb(&files.pdb)?);
        ensure!(shader.sources.is_empty() && !shader.is_full, "the shader keeps its debug info");
        // Before validator 1.5 a shader has no hash, and before 1.1 no name.
        let hash = if whole.hash.is_empty() { pdb.hash.clone() } else { whole.hash.clone() };
        expect(&shader.hash, &whole.hash)?;
        expect(&shader.name, if whole.name.is_empty() { &whole.name } else { &files.name })?;
        expect(pdb, PdbContents { name: files.name, hash, ..whole.clone() })?;
        check_read(suite, &files.pdb)?;
        ensure!(
            suite.dxc.disassemble(&files.pdb)?.contains("!DICompileUnit"),
            "DXC lists no debug info"
        );
    }
    Ok(())
}
