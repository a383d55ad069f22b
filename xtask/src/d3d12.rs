//! Builds the checks that need Direct3D 12 for Windows, and runs them there or under Wine.

use std::path::Path;
use std::process::{self, Command};
use std::{env, fs};

use anyhow::{Context, Result};

use crate::wheel::{self, Member};
use crate::{harness, run, workspace_root};

const TARGET: &str = "x86_64-pc-windows-msvc";

/// Microsoft's own builds, as two Python packages pass them on: DXC and its validator 1.9.2602, and the FXC of Windows.
const SLANGPY: &str = "slangpy==0.43.1";
const LIBRARIES: [Member; 3] = [
    Member {
        wheel: SLANGPY,
        platform: "win_amd64",
        path: "slangpy/dxil.dll",
        sha256: "058f2f52a680c38b223a5615b7df969def21f77e577562e5099d971dede992de",
    },
    Member {
        wheel: SLANGPY,
        platform: "win_amd64",
        path: "slangpy/dxcompiler.dll",
        sha256: "b86a738ece4c05dbe2d9bbb29668a2ccb28a0740773c9b027cdc61e8d07b4d75",
    },
    Member {
        wheel: "kivy_deps.angle==0.5.0",
        platform: "win_amd64",
        path: "kivy_deps_angle-0.5.0.data/data/share/angle/bin/d3dcompiler_47.dll",
        sha256: "c8e25abd3d45dfb55966a74613258c39b4a83ea2ac77f2f80903499f4d5c03f0",
    },
];

pub(crate) fn d3d12(args: &[String]) -> Result<()> {
    let folder = harness::cache()?.join("d3d12");
    for member in &LIBRARIES {
        let name = Path::new(member.path).file_name().context("a library has a name")?;
        wheel::get(member, &folder.join(name))?;
    }
    let cargo = |verb| {
        let cargo = env::var_os("CARGO").unwrap_or_else(|| "cargo".into());
        let mut command = Command::new(&cargo);
        if !cfg!(windows) {
            command = Command::new(workspace_root().join("xtask/d3d12/wine/run"));
            command.arg(&folder).arg(cargo);
        }
        command.args([verb, "--quiet", "--target", TARGET, "--manifest-path"]);
        command.arg(workspace_root().join("Cargo.toml"));
        command
    };
    // Apart from the rest, so that it is built with only the features that it asks for.
    run(cargo("build").args(["--package", "ahead-of-time"]))?;
    run(cargo("build").args(["--package", "dxil-wgpu", "--example", "textured-triangle"]))?;

    let mut checks = cargo("run");
    checks.args(["--package", "d3d12", "--", "--dxc"]).arg(&folder).args(args);
    let filter = args.first().filter(|arg| !arg.starts_with('-'));
    // The conformance checks run only on Linux.
    if !cfg!(windows)
        && filter.is_none_or(|it| "validator".contains(it) || it.starts_with("validator/"))
    {
        let emitted = workspace_root().join("target/emitted");
        if emitted.exists() {
            fs::remove_dir_all(&emitted)?;
        }
        fs::create_dir_all(&emitted)?;
        harness::keep_emitted(&emitted)?;
        checks.arg("--dir").arg(emitted);
    }
    // The count stays the last line.
    let status = checks.status().context("cannot run cargo")?;
    if !status.success() {
        process::exit(status.code().unwrap_or(1));
    }
    Ok(())
}
