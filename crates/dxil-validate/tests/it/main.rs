//! Tests of the validator against containers whose verdict is DXC's.

mod cases;
mod container;
mod edits;
mod manual;
mod places;

use std::fs;
use std::path::PathBuf;

fn testdata(path: &str) -> PathBuf {
    PathBuf::from(env!("CARGO_MANIFEST_DIR")).join("../../testdata").join(path)
}

fn read(name: &str) -> Vec<u8> {
    fs::read(testdata(&format!("{name}.dxil"))).unwrap()
}

/// The name and bytes of each container in a folder of `testdata/`.
fn containers(folder: &str) -> Vec<(String, Vec<u8>)> {
    let paths = fs::read_dir(testdata(folder)).unwrap().map(|entry| entry.unwrap().path());
    let mut found: Vec<_> = paths
        .filter(|path| path.extension().is_some_and(|extension| extension == "dxil"))
        .map(|path| (path.file_stem().unwrap().display().to_string(), fs::read(path).unwrap()))
        .collect();
    assert!(!found.is_empty(), "{folder} has no containers");
    found.sort();
    found
}
