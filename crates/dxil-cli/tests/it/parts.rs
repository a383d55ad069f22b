//! `dxil sign` and `dxil extract`.

use crate::{fail, read, succeed};

#[test]
fn sign_restores_the_digest_of_dxc() {
    let signed = read("corpus/ps-textured.dxil");
    let mut unsigned = signed.clone();
    unsigned[4..20].fill(0);
    assert!(succeed(&["sign", "-", "-o", "-"], &unsigned) == signed);
}

#[test]
fn extract_takes_a_part_or_its_bitcode() {
    let shader = read("corpus/ps-textured.debug.dxil");
    let extract = |what: &[&str]| succeed(&[&["extract", "-", "-o", "-"], what].concat(), &shader);
    let part = extract(&["--part", "dxil"]);
    assert!(shader.ends_with(&part));
    assert!(extract(&["--bitcode"]) == part[24..]);
    assert!(succeed(&["dis", "-"], &part) == succeed(&["dis", "-"], &part[24..]));
    assert!(extract(&["--part", "ILDB", "--bitcode"]) == extract(&["--part", "ILDB"])[24..]);
}

#[test]
fn extract_says_what_is_missing() {
    let shader = read("corpus/cs-empty.dxil");
    let error = fail(&["extract", "-", "--part", "RTS0", "-o", "-"], &shader);
    assert!(error.contains("no part RTS0; it has SFI0, ISG1"), "{error}");
    assert!(
        fail(&["extract", "-", "-p", "HASH", "-b", "-o", "-"], &shader)
            .contains("holds no bitcode")
    );
}

#[test]
fn input_that_is_no_container_is_named() {
    let cases: [(&[u8], _); 5] = [
        (b"", "is empty"),
        (b"BC\xC0\xDE", "is bare LLVM bitcode"),
        (b"\xFF\xFE;\0", "is text"),
        (b"\x89PNG", "not a shader container"),
        (b"DXBC", "cut short"),
    ];
    for (input, expected) in cases {
        let error = fail(&["sign", "-", "-o", "-"], input);
        assert!(error.contains(expected), "{error}");
    }
}
