//! What every subcommand shares: exit codes, help, and how files are read and written.

use std::{fs, io::Write};

use dxil::ir::Context;
use dxil::shader::{Compute, Shader};
use dxil::{EmitOptions, ShaderModel};

use crate::{command, fail, read, run, succeed, testdata};

const SHADER: &str = "corpus/cs-empty.dxil";

#[test]
fn a_usage_error_exits_with_2() {
    for args in [
        &[][..],
        &["sign"],
        &["extract", "-", "-o", "-"],
        &["extract", "-", "-p", "LONGER", "-o", "-"],
    ] {
        assert_eq!(run(args, b"").status.code(), Some(2), "{args:?}");
    }
}

/// What a help text lists under a heading, line by line.
fn section(help: &str, heading: &str) -> Vec<String> {
    let lines = help.lines().skip_while(|&line| line != heading).skip(1);
    lines.map_while(|line| Some(line.strip_prefix("  ")?.to_owned())).collect()
}

fn command_names() -> Vec<String> {
    let commands = section(&String::from_utf8(succeed(&["--help"], b"")).unwrap(), "Commands:");
    let names = commands.iter().filter_map(|line| line.split(' ').next());
    let names = Vec::from_iter(names.filter(|name| !["", "help"].contains(name)).map(String::from));
    assert!(names.iter().any(|name| name == "rootsig"), "{names:?}");
    names
}

#[test]
fn every_command_has_examples_a_completion_and_a_place_in_the_manual() {
    let text = |args: &[&str]| String::from_utf8(succeed(args, b"")).unwrap();
    let (script, manual) =
        (text(&["completions", "bash"]), include_str!("../../../../docs/command-line.md"));
    for name in &command_names() {
        let examples = section(&text(&[name, "--help"]), "Examples:");
        assert!(examples.iter().any(|line| line.contains(&format!("dxil {name} "))), "{name}");
        assert!(script.contains(&format!("dxil,{name})")), "{name}");
        assert!(
            manual.contains(&format!("dxil {name} ")) || manual.contains(&format!("`{name}`")),
            "{name}"
        );
    }
}

#[test]
fn standard_input_is_read_once() {
    let message = fail(&["rootsig", "attach", "-", "-", "-o", "-"], b"UAV(u0)");
    assert!(message.contains("only one input"), "{message}");
}

#[test]
fn a_failure_leaves_the_output_as_it_was() {
    let folder = tempfile::tempdir().unwrap();
    let output = folder.path().join("out");
    fs::write(&output, "old").unwrap();
    fail(&["sign", "-", "-o", output.to_str().unwrap()], &read(SHADER)[..99]);
    assert_eq!(fs::read(&output).unwrap(), b"old");
    assert_eq!(fs::read_dir(&folder).unwrap().count(), 1);
}

#[test]
fn a_bare_file_name_is_written_in_the_current_folder() {
    let folder = tempfile::tempdir().unwrap();
    assert!(
        command(&["sign", &testdata(SHADER), "-o", "out"])
            .current_dir(&folder)
            .status()
            .unwrap()
            .success()
    );
    assert!(fs::read(folder.path().join("out")).unwrap() == read(SHADER));
}

#[test]
fn a_closed_pipe_is_no_error() {
    let mut child = command(&["sign", "-", "-o", "-"]).spawn().unwrap();
    drop(child.stdout.take());
    child.stdin.take().unwrap().write_all(&read(SHADER)).unwrap();
    let output = child.wait_with_output().unwrap();
    assert!(output.status.success() && output.stderr.is_empty());
}

#[test]
fn a_file_past_the_limit_is_refused() {
    let file = tempfile::NamedTempFile::new().unwrap();
    file.as_file().set_len(dxil::limits::MAX_FILE_BYTES + 1).unwrap();
    assert!(
        fail(&["sign", file.path().to_str().unwrap(), "-o", "-"], b"").contains("over the limit")
    );
}

#[cfg(unix)]
#[test]
fn output_keeps_links_permissions_and_devices() {
    use std::os::unix::fs::{PermissionsExt, symlink};

    let folder = tempfile::tempdir().unwrap();
    let (link, target) = (folder.path().join("link"), folder.path().join("target"));
    symlink("target", &link).unwrap();
    let sign = |output: &str| succeed(&["sign", &testdata(SHADER), "-o", output], b"");
    sign(link.to_str().unwrap());
    fs::set_permissions(&target, fs::Permissions::from_mode(0o640)).unwrap();
    sign(link.to_str().unwrap());
    assert!(link.is_symlink() && fs::read(&target).unwrap() == read(SHADER));
    assert_eq!(target.metadata().unwrap().permissions().mode() & 0o777, 0o640);
    sign("/dev/null");
}

#[cfg(unix)]
#[test]
fn a_name_of_a_descriptor_does_not_replace_the_file_behind_it() {
    for name in ["/dev/stdout", "/dev/stderr", "/dev/fd/2"] {
        let mut log = tempfile::NamedTempFile::new().unwrap();
        log.write_all(b"kept").unwrap();
        let file = || log.as_file().try_clone().unwrap();
        let mut sign = command(&["sign", &testdata(SHADER), "-o", name]);
        assert!(sign.stdout(file()).stderr(file()).status().unwrap().success());
        assert!(fs::read(log.path()).unwrap() == [&b"kept"[..], &read(SHADER)].concat(), "{name}");
    }
}

#[test]
fn what_is_finished_is_printed_before_a_bad_file_ends_the_run() {
    let good = testdata(SHADER);
    for call in [&["dis"][..], &["rootsig", "check", "-"]] {
        let [alone, cut] = [&[&good[..]][..], &[&good, "missing"]]
            .map(|files| run(&[call, files].concat(), b"UAV(u0)"));
        assert_eq!(cut.status.code(), Some(1));
        assert!(!alone.stdout.is_empty() && cut.stdout.ends_with(&alone.stdout), "{call:?}");
    }
}

#[test]
fn what_is_finished_is_printed_before_a_listing_past_the_limit() {
    let (cx, mut shader) = (Context::new(), Shader::new(ShaderModel::V6_0));
    let main = shader.add_entry(&cx, "main", Compute::new([1, 1, 1]));
    let ty = cx.function_type(cx.void(), &[]);
    let callee = shader.module.add_function(&cx, "f".repeat(1 << 16), ty);
    let mut b = shader.define(&cx, main);
    for _ in 0..1000 {
        b.call(callee, &[]);
    }
    b.ret_void();
    b.finish().unwrap();
    let huge = dxil::emit(&cx, shader, &EmitOptions::default().with_validation(false)).unwrap();

    let good = testdata(SHADER);
    let cut = run(&["dis", &good, "-"], &huge);
    assert!(String::from_utf8(cut.stderr).unwrap().contains("over the limit"));
    assert!(cut.stdout.ends_with(&succeed(&["dis", &good], b"")));
}

#[test]
fn listing_stops_once_nobody_reads_but_a_bad_file_that_was_met_is_a_failure() {
    let good = testdata(SHADER);
    let past_a_batch = (2 << 20) / succeed(&["dis", &good], b"").len();
    for (count, code) in [(past_a_batch, 0), (1, 1)] {
        let mut child =
            command(&["dis", "-"]).args(vec![&good; count]).arg("missing").spawn().unwrap();
        drop(child.stdout.take());
        child.stdin.take().unwrap().write_all(&read(SHADER)).unwrap();
        assert_eq!(child.wait().unwrap().code(), Some(code), "after {count} files");
    }
}

#[test]
fn a_file_in_the_wrong_encoding_is_named_as_that() {
    let units = [0xFEFF].into_iter().chain(read(SHADER).into_iter().map(u16::from));
    let redirected = Vec::from_iter(units.flat_map(u16::to_le_bytes));
    for command in ["dis", "sign"] {
        let message = fail(&[command, "-", "-o", "-"], &redirected);
        assert!(message.contains("saved as text"), "{message}");
    }
    let message = fail(&["dis", "-"], b"; size\n; gr\xF6\xDFe\n");
    assert!(message.contains("not valid UTF-8 text, on line 2"), "{message}");
}
