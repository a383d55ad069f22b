//! The program that `cargo xtask fuzz` runs, in a folder that holds `seeds/` and `findings/`.
//!
//! `DXIL_FUZZ_TARGET` names the target, and `DXIL_FUZZ_SEEDS` lists the folders whose files seed it.

#![no_main]

mod findings;
mod mutate;
mod records;
mod seeds;
mod spirv;

use std::env;
use std::sync::LazyLock;

use fastrand::Rng;
use libfuzzer_sys::{fuzz_mutator, fuzz_target};
use samples::exercise;

struct Target {
    name: &'static str,
    /// The inputs that a file yields, by its extension and its bytes.
    seeds: fn(&str, &[u8]) -> Vec<Vec<u8>>,
    /// A structure-aware mutation, if the input is well-formed enough for one.
    mutate: fn(&[u8], &mut Rng) -> Option<Vec<u8>>,
    run: fn(&[u8]),
}

#[rustfmt::skip]
const TARGETS: &[Target] = &[
    Target { name: "container", seeds: seeds::container, mutate: mutate::container, run: exercise::container },
    Target { name: "bitcode", seeds: seeds::bitcode, mutate: mutate::bitcode, run: exercise::bitcode },
    Target { name: "text", seeds: seeds::text, mutate: mutate::text, run: exercise::text },
    Target { name: "pdb", seeds: seeds::pdb, mutate: mutate::pdb, run: exercise::pdb },
    Target { name: "rootsig", seeds: seeds::root_signature, mutate: mutate::root_signature, run: exercise::root_signature },
    Target { name: "spirv", seeds: spirv::seeds, mutate: spirv::mutate, run: spirv::run },
];

/// One mutation in this many is libFuzzer's own, which ignores the structure.
const BLIND_ODDS: u32 = 5;

static TARGET: LazyLock<&Target> = LazyLock::new(|| {
    let name = env::var("DXIL_FUZZ_TARGET").unwrap_or_default();
    TARGETS.iter().find(|it| it.name == name).expect("DXIL_FUZZ_TARGET names a target")
});

fuzz_target!(
    init: {
        seeds::write(TARGET.seeds).expect("the seeds are written");
        findings::catch_panics();
    },
    |input: &[u8]| -> libfuzzer_sys::Corpus { findings::run(TARGET.run, input) }
);

fuzz_mutator!(|room: &mut [u8], len: usize, max_len: usize, seed: u32| {
    let rng = &mut Rng::with_seed(seed.into());
    let mutated = (rng.u32(..BLIND_ODDS) != 0).then(|| (TARGET.mutate)(&room[..len], rng));
    match mutated.flatten().filter(|it| it.len() <= max_len) {
        Some(mutated) => {
            room[..mutated.len()].copy_from_slice(&mutated);
            mutated.len()
        }
        None => libfuzzer_sys::fuzzer_mutate(room, len, max_len),
    }
});
