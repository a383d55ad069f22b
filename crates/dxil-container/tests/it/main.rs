//! Tests of the public API against containers that DXC and Mesa made.

mod container;
mod damage;
mod parts;
mod rdat;
mod remake;

use std::{fs, path::PathBuf};

fn testdata(path: &str) -> PathBuf {
    PathBuf::from(env!("CARGO_MANIFEST_DIR")).join("../../testdata").join(path)
}

fn read(name: &str) -> Vec<u8> {
    fs::read(testdata(&format!("{name}.dxil"))).unwrap()
}

/// The name and bytes of each container in a folder of `testdata/`.
fn containers(folder: &str) -> Vec<(String, Vec<u8>)> {
    let mut found: Vec<_> = fs::read_dir(testdata(folder))
        .unwrap()
        .map(|entry| entry.unwrap().path())
        .filter(|path| path.extension().is_some_and(|extension| extension == "dxil"))
        .map(|path| {
            (path.file_stem().unwrap().to_str().unwrap().to_owned(), fs::read(path).unwrap())
        })
        .collect();
    assert!(!found.is_empty(), "{folder} has no containers");
    found.sort();
    found
}
