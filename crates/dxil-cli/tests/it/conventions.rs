//! What every subcommand shares: exit codes, help, and how files are read and written.

use std::{fs, io::Write};

use crate::{command, fail, read, run, succeed, testdata};

const SHADER: &str = "corpus/cs-empty.dxil";

#[test]
fn a_wrong_call_exits_with_2() {
    for args in [
        &[][..],
        &["sign"],
        &["extract", "-", "-o", "-"],
        &["extract", "-", "-p", "LONGER", "-o", "-"],
    ] {
        assert_eq!(run(args, b"").status.code(), Some(2), "{args:?}");
    }
}

#[test]
fn help_has_examples_and_completions_name_the_commands() {
    let script = String::from_utf8(succeed(&["completions", "bash"], b"")).unwrap();
    for name in ["sign", "extract", "rootsig", "completions"] {
        assert!(String::from_utf8(succeed(&[name, "--help"], b"")).unwrap().contains("Examples:"));
        assert!(script.contains(name));
    }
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
