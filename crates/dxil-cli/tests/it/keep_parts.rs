//! `dxil rebuild --keep-parts`.

use crate::{fail, read, succeed};

const REBUILD: &[&str] = &["rebuild", "--keep-parts", "-", "-o", "-"];

#[test]
fn a_container_comes_back_with_the_digest_of_dxc() {
    let signed = read("corpus/ps-textured.debug.dxil");
    let mut unsigned = signed.clone();
    unsigned[4..20].fill(0);
    assert!(succeed(REBUILD, &unsigned) == signed);
}

#[test]
fn damaged_bitcode_is_reported_with_its_part_and_offset() {
    let mut bytes = read("corpus/ps-textured.dxil");
    let len = bytes.len();
    bytes[len - 200..].fill(0xff);
    dxil::container::sign(&mut bytes).unwrap();
    let error = fail(REBUILD, &bytes);
    assert!(error.contains("part `DXIL`") && error.contains("bit offset"), "{error}");
}

#[test]
fn it_needs_a_container_with_dxil() {
    assert!(fail(REBUILD, &read("pitfalls/rootsig-version-1-0.dxil")).contains("holds no DXIL"));
    assert!(fail(REBUILD, &read("corpus/ps-textured.ll")).contains("is text"));
}
