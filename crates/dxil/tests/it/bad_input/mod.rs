//! Input that is damaged, or at and past a limit. All of it runs on a stack of 1 MB, as on Windows.

mod limits;

use std::fs;

use samples::exercise;

use crate::{on_stack, testdata};

const STACK_BYTES: usize = 1 << 20;

#[test]
fn what_the_fuzzer_found_stays_mended() {
    let paths = fs::read_dir(testdata("fuzz")).unwrap().map(|entry| entry.unwrap().path());
    for path in paths {
        let run = match path.extension().unwrap().to_str().unwrap() {
            "container" => exercise::container,
            "bitcode" => exercise::bitcode,
            "text" => exercise::text,
            "pdb" => exercise::pdb,
            "rootsig" => exercise::root_signature,
            other => panic!("no target is named {other}"),
        };
        println!("{}", path.display());
        on_stack(STACK_BYTES, || run(&fs::read(&path).unwrap()));
    }
}
