//! `dxil validate`, and the validation in `as` and `rebuild`.

use std::fs;
use std::path::Path;

use serde_json::{Value, json};

use crate::{fail, read, run, succeed, testdata};

const VALID: &str = "corpus/cs-empty.dxil";
const UNSIGNED: &str = "pitfalls/constant-gep.dxil";
const INVALID: &str = "invalid/Meta.StructBufAlignment.dxil";

/// The exit code and the standard output.
fn validate(args: &[&str], stdin: &[u8]) -> (i32, String) {
    let output = run(&[&["validate"], args].concat(), stdin);
    assert_eq!(String::from_utf8_lossy(&output.stderr), "");
    (output.status.code().unwrap(), String::from_utf8(output.stdout).unwrap())
}

#[test]
fn a_valid_file_gets_only_the_summary() {
    let summary = "1 file: 1 valid, 0 invalid; 0 errors, 0 warnings\n".to_owned();
    assert_eq!(validate(&[&testdata(VALID)], b""), (0, summary.clone()));
    assert_eq!(validate(&["-"], &read("corpus/ps-textured.debug.ll")), (0, summary));
}

#[test]
fn warnings_fail_only_when_denied() {
    let (code, out) = validate(&["-"], &read(UNSIGNED));
    assert!(code == 0 && out.starts_with("<stdin>: warning[Runtime.Digest]: "), "{out}");
    assert_eq!(validate(&["-", "--deny-warnings"], &read(UNSIGNED)), (1, out));
}

#[test]
fn a_folder_is_searched_in_order_and_past_bad_files() {
    let folder = tempfile::tempdir().unwrap();
    fs::create_dir(folder.path().join("b")).unwrap();
    for (name, bytes) in [
        ("a.dxil", Vec::new()),
        ("b/deep.bin", read(INVALID)),
        ("b/notes.txt", b"not a shader".to_vec()),
        ("c.CSO", read(VALID)[..99].to_vec()),
        ("d.dxil", read(VALID)),
    ] {
        fs::write(folder.path().join(name), bytes).unwrap();
    }
    let root = folder.path().to_str().unwrap();
    let (code, out) = validate(&[root, "no-such-file", "--json"], b"");
    let out: Value = serde_json::from_str(&out).unwrap();
    assert_eq!(out["schema"], 1);
    let verdict = |file: &Value| {
        let path = file["path"].as_str().unwrap().trim_start_matches(root).replace('\\', "/");
        json!([
            path,
            file["valid"],
            file["error"]["message"].is_string(),
            file["findings"][0]["rule"]
        ])
    };
    assert_eq!(
        Value::from_iter(out["files"].as_array().unwrap().iter().map(verdict)),
        json!([
            ["/a.dxil", false, true, null],
            ["/b/deep.bin", false, false, "Meta.StructBufAlignment"],
            ["/c.CSO", false, false, "Container.ContentInvalid"],
            ["/d.dxil", true, false, null],
            ["no-such-file", false, true, null],
        ])
    );
    assert_eq!(
        (code, &out["summary"]["invalid"], &out["summary"]["unreadable"]),
        (1, &json!(2), &json!(2))
    );
}

#[test]
fn json_gives_the_cause_and_the_place_of_bad_text_apart() {
    let (_, out) = validate(&["-", "--json"], "; one\n@\"é\" = junk".as_bytes());
    let error = &serde_json::from_str::<Value>(&out).unwrap()["files"][0]["error"];
    assert_eq!((&error["line"], &error["column"]), (&json!(2), &json!(8)));
    let message = error["message"].as_str().unwrap();
    assert!(message.starts_with("expected") && !message.contains('\n'), "{message}");
}

#[test]
fn files_and_folders_keep_the_order_they_were_named_in() {
    let root = tempfile::tempdir().unwrap();
    let path = |name| root.path().join(name).to_str().unwrap().to_owned();
    let files = ["z.dxil/1.dxil", "z.dxil/2.dxil", "m.dxil", "a/3.dxil"].map(path);
    for file in &files {
        fs::create_dir_all(Path::new(file).parent().unwrap()).unwrap();
        fs::write(file, read(VALID)).unwrap();
    }
    let (code, out) = validate(&[&path("z.dxil"), &path("m.dxil"), &path("a"), "--json"], b"");
    let out: Value = serde_json::from_str(&out).unwrap();
    let listed = out["files"].as_array().unwrap().iter().map(|it| it["path"].as_str().unwrap());
    assert!(code == 0 && listed.map(Path::new).eq(files.iter().map(Path::new)), "{out}");
}

#[test]
fn a_folder_with_no_containers_is_an_error() {
    let (code, out) = validate(&[&testdata("corpus/hlsl")], b"");
    assert!(code == 1 && out.contains("holds no containers"), "{out}");
}

#[test]
fn text_that_does_not_parse_is_shown_with_its_line() {
    let (code, out) = validate(&["-"], b"define void @main() {\n  oops\n}\n");
    assert!(code == 1 && out.contains("<stdin>:2:3"), "{out}");
}

#[test]
fn nothing_invalid_is_signed_unless_asked() {
    let text = succeed(&["dis", &testdata(INVALID)], b"");
    for command in ["as", "rebuild"] {
        assert!(fail(&[command, "-", "-o", "-"], &text).contains("error[Meta.StructBufAlignment]"));
        let signed = succeed(&[command, "-", "-o", "-", "--no-validate"], &text);
        assert_eq!(validate(&["-"], &signed).0, 1);
    }
    assert!(fail(&["sign", "-", "-o", "-"], &read(INVALID)).contains("Meta.StructBufAlignment"));
    let signed = succeed(&["sign", "-", "-o", "-", "--no-validate"], &read(INVALID));
    assert!(!validate(&["-"], &signed).1.contains("Runtime.Digest"));
}

#[cfg(unix)]
#[test]
fn json_gives_a_path_that_can_be_opened() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("a\n\x1b.dxil");
    fs::write(&path, read(VALID)).unwrap();
    let (_, out) = validate(&["--json", folder.path().to_str().unwrap()], b"");
    assert_eq!(serde_json::from_str::<Value>(&out).unwrap()["files"][0]["path"], json!(path));
}
