//! Which digest the output of each editing command gets.

use dxil::container::{Container, ContainerBuilder, DigestStatus, PartKind};

use crate::{fail, read, run, succeed, testdata};

const VALID: &str = "corpus/cs-thread-ids.dxil";
const INVALID: &str = "invalid/Meta.StructBufAlignment.dxil";

/// Calls `check` with each command that edits the container on standard input.
fn for_each_edit(shader: &str, check: impl Fn(&[&str])) {
    let signature = tempfile::NamedTempFile::new().unwrap();
    std::fs::write(&signature, succeed(&["rootsig", "derive", "-"], &read(shader))).unwrap();
    for edit in [
        &["strip", "-"][..],
        &["remap", "-", "u+1"],
        &["rebuild", "-", "--keep-parts"],
        &["rebuild", "-", "--no-validate"],
        &["rootsig", "attach", signature.path().to_str().unwrap(), "-"],
    ] {
        check(&[edit, &["-o", "-"]].concat());
    }
}

fn with_digest(shader: &str, byte: u8) -> Vec<u8> {
    let mut bytes = read(shader);
    bytes[4..20].fill(byte);
    bytes
}

#[test]
fn an_invalid_shader_stays_unsigned_and_a_warning_says_why() {
    for_each_edit(INVALID, |edit| {
        for byte in 0..3 {
            let output = run(edit, &with_digest(INVALID, byte));
            assert!(output.status.success() && output.stdout[4..20] == [byte; 16], "{edit:?}");
            let warning = String::from_utf8(output.stderr).unwrap();
            assert!(warning.contains("not signed") && warning.contains("Meta."), "{warning}");
        }
    });
}

#[test]
fn a_valid_shader_is_signed() {
    for_each_edit(VALID, |edit| {
        let output = run(edit, &with_digest(VALID, 0));
        let status = Container::parse(&output.stdout).unwrap().digest_status();
        assert!(status == DigestStatus::Valid && output.stderr.is_empty(), "{edit:?}");
    });
}

#[test]
fn only_sign_takes_a_damaged_container() {
    let check = |edit: &[&str], shader| {
        assert!(fail(edit, &with_digest(shader, 7)).contains("is damaged"), "{edit:?}");
    };
    for_each_edit(VALID, |edit| check(edit, VALID));
    let rooted = "corpus/cs-root-signature.dxil";
    check(&["rebuild", "-", "-o", "-"], VALID);
    check(&["rebuild", &testdata(VALID), "--parts-from", "-", "-o", "-"], VALID);
    check(&["rootsig", "compile", "-", "-o", "-"], rooted);
    check(&["rootsig", "attach", "-", &testdata(rooted), "-o", "-"], rooted);
    for reader in ["info", "dis"] {
        succeed(&[reader, "-"], &with_digest(VALID, 7));
    }
    assert!(succeed(&["sign", "-", "-o", "-"], &with_digest(VALID, 7)) == read(VALID));
}

#[test]
fn the_listing_of_a_damaged_container_comes_with_a_warning() {
    let output = run(&["dis", "-"], &with_digest("corpus/vs-view-id.dxil", 7));
    assert!(output.status.success() && output.stderr.starts_with(b"warning: "));
}

#[test]
fn shader_model_5_is_signed_without_a_validator() {
    let signed = ContainerBuilder::new().set(PartKind::SHEX, &[0; 8][..]).finish().unwrap();
    let mut unsigned = signed.clone();
    unsigned[4..20].fill(0);
    assert!(succeed(&["sign", "-", "-o", "-"], &unsigned) == signed);
}

#[test]
fn bytes_after_the_container_are_an_error() {
    let check = |call: &[&str]| {
        let message = fail(call, &[&read(VALID)[..], b"extra"].concat());
        assert!(message.contains("5 bytes are left over"), "{message}");
    };
    for_each_edit(VALID, check);
    for command in ["info", "dis", "sign", "rebuild"] {
        check(&[command, "-", "-o", "-"]);
    }
}
