//! `dxil dis`, and with it the loading of a module from a container, bitcode or text.

use std::fs;

use crate::{fail, read, succeed, testdata};

const SHADER: &str = "corpus/cs-empty.dxil";

fn module_text(listing: Vec<u8>) -> String {
    let listing = String::from_utf8(listing).unwrap();
    listing[listing.find("target datalayout").unwrap()..].trim_end().to_owned()
}

#[test]
fn a_container_bitcode_and_text_in_any_encoding_list_alike() {
    let listing = read("corpus/cs-empty.ll");
    let expected = module_text(listing.clone());
    let windows = format!("\u{feff}{}", expected.replace('\n', "\r\n"));
    for input in [
        read(SHADER),
        succeed(&["extract", "-", "--bitcode", "-o", "-"], &read(SHADER)),
        listing,
        windows.encode_utf16().flat_map(u16::to_le_bytes).collect(),
        windows.encode_utf16().flat_map(u16::to_be_bytes).collect(),
        windows.into_bytes(),
    ] {
        assert_eq!(module_text(succeed(&["dis", "-"], &input)), expected);
    }
}

#[test]
fn several_files_are_named_and_written_whole_or_not_at_all() {
    let folder = tempfile::tempdir().unwrap();
    let (shader, output) = (testdata(SHADER), folder.path().join("out.ll"));
    let args = ["dis", &shader, "-", "-o", output.to_str().unwrap()];
    fail(&args, b"define");
    assert!(!output.exists());
    succeed(&args, b"declare void @f()");
    let listing = fs::read_to_string(output).unwrap();
    assert!(listing.starts_with(&format!("; {shader}\n")), "{listing}");
    assert!(
        listing.contains("\n; <stdin>\n") && listing.ends_with("declare void @f()\n"),
        "{listing}"
    );
}

#[test]
fn a_fault_in_text_is_shown_with_its_line_and_a_caret() {
    let message = fail(&["dis", "-"], b"; one\r\ndeclare void @f(ptr)\r\n");
    assert!(message.starts_with("error: `ptr` belongs to a later LLVM"), "{message}");
    assert!(message.contains("<stdin>:2:17\n"), "{message}");
    assert!(message.contains("| declare void @f(ptr)\n  |                 ^^^"), "{message}");
}

#[test]
fn what_holds_no_module_is_named() {
    for (input, words) in [
        (&b" \n"[..], "<stdin> is empty"),
        (b"\x03\x02\x23\x07\0\0\x01\0", "expected a container, bitcode or text"),
        (b"d\0e\0", "UTF-16 with no byte order mark"),
        (b"BC\xC0\xDE", "bit offset"),
        (&read("pitfalls/rootsig-version-1-0.dxil"), "only a root signature"),
    ] {
        let message = fail(&["dis", "-"], input);
        assert!(message.contains(words), "{message}");
    }
}
