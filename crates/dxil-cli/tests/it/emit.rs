//! `dxil as` and `dxil rebuild`.

use dxil::container::{Container, ContainerBuilder, DigestStatus, PartKind};

use crate::{fail, read, run, succeed, testdata};

const AS: &[&str] = &["as", "-", "-o", "-"];
const REBUILD: &[&str] = &["rebuild", "-", "-o", "-"];

fn part(bytes: &[u8], kind: PartKind) -> Option<&[u8]> {
    Container::parse(bytes).unwrap().part(kind).map(|part| part.data())
}

fn listing(bytes: &[u8]) -> String {
    String::from_utf8(succeed(&["dis", "-"], bytes)).unwrap()
}

#[test]
fn text_assembles_however_it_was_saved() {
    let text = String::from_utf8(read("corpus/ps-textured.ll")).unwrap();
    let bytes = succeed(AS, text.as_bytes());
    assert_eq!(Container::parse(&bytes).unwrap().digest_status(), DigestStatus::Valid);
    assert_eq!(
        part(&bytes, PartKind::PSV0),
        part(&read("corpus/ps-textured.dxil"), PartKind::PSV0)
    );

    let windows = format!("\u{FEFF}{}", text.replace('\n', "\r\n"));
    assert!(succeed(AS, windows.as_bytes()) == bytes);
    assert!(succeed(AS, format!("{text}\0").as_bytes()) == bytes);
    assert!(
        succeed(AS, &Vec::from_iter(windows.encode_utf16().flat_map(u16::to_le_bytes))) == bytes
    );
}

#[test]
fn as_keeps_stale_flags_and_rebuild_mends_them() {
    let text = read("pitfalls/flags-stale.ll");
    assert!(fail(AS, &text).contains("Meta.FlagsUsage"));
    let stale = succeed(&[AS, &["--no-validate"]].concat(), &text);
    assert!(listing(&stale).contains("i32 0, i64 33554448,"));
    for input in [text, stale] {
        assert!(listing(&succeed(REBUILD, &input)).contains("i32 0, i64 16,"));
    }
}

#[test]
fn a_rebuild_of_dxcs_shader_changes_nothing() {
    for name in ["corpus/ps-textured.dxil", "corpus/lib-subobjects-only.micromaps.dxil"] {
        assert!(succeed(REBUILD, &read(name)) == read(name), "{name}");
    }
}

#[test]
fn a_refusal_names_the_cause_and_leaves_the_output_alone() {
    let folder = tempfile::tempdir().unwrap();
    let output = folder.path().join("out.dxil");
    std::fs::write(&output, "old").unwrap();
    let container = testdata("corpus/ps-textured.dxil");
    for (command, input, stdin, cause) in [
        ("as", &container[..], "", "is a container already"),
        ("as", "-", "define void @main() {\n  ret voyd\n}", "<stdin>:2:7"),
        ("rebuild", "-", "define void @main() { ret void }", "the module has no `!dx.shaderModel`"),
        ("rebuild", "-", "", "is empty"),
    ] {
        let message = fail(&[command, input, "-o", output.to_str().unwrap()], stdin.as_bytes());
        assert!(message.contains(cause), "{message}");
        assert_eq!(std::fs::read(&output).unwrap(), b"old");
    }
}

#[test]
fn a_listing_gets_back_the_parts_of_its_container() {
    for name in ["cs-root-signature", "ps-textured", "lib-subobjects-only.micromaps"] {
        let path = format!("corpus/{name}.dxil");
        let (original, path) = (read(&path), testdata(&path));
        let args = [REBUILD, &["--parts-from", &path]].concat();
        let bytes = succeed(&args, listing(&original).as_bytes());
        // Text lacks the table of metadata kinds, so the bitcode has another hash.
        let [ours, dxc] = [&bytes, &original].map(|bytes| listing(bytes));
        let is_kept = |line: &&str| !line.starts_with("; shader hash");
        assert!(ours.lines().filter(is_kept).eq(dxc.lines().filter(is_kept)), "{name}");
        for kind in [PartKind::RTS0, PartKind::RDAT, PartKind::VERS] {
            assert_eq!(part(&bytes, kind), part(&original, kind), "{name} {kind}");
        }
    }
}

#[test]
fn parts_from_a_shader_with_other_resources_come_with_a_warning() {
    let text = listing(&read("corpus/cs-casts.dxil"));
    for (donor, is_foreign) in [("cs-casts", false), ("cs-doubles", true)] {
        let path = testdata(&format!("corpus/{donor}.dxil"));
        let output = run(&[REBUILD, &["--parts-from", &path]].concat(), text.as_bytes());
        assert!(output.status.success());
        assert_eq!(String::from_utf8_lossy(&output.stderr).contains("other resources"), is_foreign);
    }
}

#[test]
fn a_rebuild_warns_of_the_parts_that_it_drops() {
    let (original, other) =
        (read("corpus/ps-textured.debug.dxil"), read("corpus/cs-thread-ids.debug.dxil"));
    assert!(run(REBUILD, &original).stderr.is_empty());

    let mut parts = ContainerBuilder::from(&Container::parse(&original).unwrap());
    parts.set(PartKind::ILDB, part(&other, PartKind::ILDB).unwrap());
    parts.set(PartKind::from_bytes(*b"MINE"), &b"data"[..]);
    let patched = parts.finish().unwrap();
    let output = run(REBUILD, &patched);
    assert_eq!(part(&output.stdout, PartKind::DXIL), part(&original, PartKind::DXIL));
    let warnings = String::from_utf8(output.stderr).unwrap();
    assert!(warnings.contains("part ILDB is dropped") && warnings.contains("part MINE is dropped"));

    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("patched.dxil").display().to_string();
    std::fs::write(&path, &patched).unwrap();
    assert!(fail(&["rebuild", &path, "-o", &path], b"").contains("would lose part"));
    assert_eq!(std::fs::read(&path).unwrap(), patched);
    succeed(&["rebuild", &path, "--drop-parts", "-o", &path], b"");
    assert_eq!(std::fs::read(&path).unwrap(), output.stdout);
}

/// The first has flags that text can only spell as `fast`.
#[test]
fn a_listing_with_no_edit_gets_the_hash_of_its_container() {
    for name in ["corpus/vs-view-id.dxil", "editing/scale-by-half.source-hash.dxil"] {
        let (original, path) = (read(name), testdata(name));
        for command in [AS, REBUILD] {
            let bytes = succeed(
                &[command, &["--parts-from", &path]].concat(),
                listing(&original).as_bytes(),
            );
            for kind in [PartKind::DXIL, PartKind::HASH, PartKind::ILDN] {
                assert!(part(&bytes, kind) == part(&original, kind), "{name} {kind}");
            }
        }
    }
}

#[test]
fn a_use_that_is_not_dominated_is_shown_with_its_line() {
    let listing = fixtures::read_text("corpus/cs-casts.ll");
    let text = format!("define i32 @f() {{\n  %x = add i32 %x, 1\n  ret i32 %x\n}}\n{listing}");
    let message = fail(&["as", "-", "-o", "-"], text.as_bytes());
    assert!(message.contains("the definition of `%x`"), "{message}");
    assert!(message.contains("<stdin>:2:3\n"), "{message}");
}
