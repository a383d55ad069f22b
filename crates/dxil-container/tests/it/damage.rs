//! Damaged input gives an error with a place or a model, and never costs more than its size justifies.

use dxil_container::psv::{PipelineState, PsvElement};
use dxil_container::rdat::{Function, Node, NodeIo, RuntimeData, Stage, Subobject, SubobjectData};
use dxil_container::signature::{Row, SemanticRows, Signature};
use dxil_container::{Container, ContainerBuilder, Error, ErrorKind, PartKind};
use dxil_core::{SemanticKind, ShaderKind, ValidatorVersion};

use crate::read;
use crate::remake::rewrite;

/// Between them, these have every part and every table.
const SAMPLES: [&str; 12] = [
    "corpus/gs-multi-stream",
    "corpus/hs-view-id",
    "corpus/ds-view-id",
    "corpus/ms-lines-view-id",
    "corpus/vs-passthrough.val10",
    "corpus/ps-textured.debug",
    "corpus/lib-subobjects",
    "corpus/lib-node-arrays",
    "corpus/lib-ray-generation.val14",
    "parts/lib-graphics-entries.unbound",
    "parts/lib-imports",
    "pitfalls/parts-unaligned",
];

/// A xorshift generator, so that every run sees the same damage.
struct Random(u64);

impl Random {
    fn below(&mut self, bound: usize) -> usize {
        self.0 ^= self.0 << 13;
        self.0 ^= self.0 >> 7;
        self.0 ^= self.0 << 17;
        (self.0 % bound as u64) as usize
    }
}

#[track_caller]
fn assert_placed(error: &Error, len: usize) {
    assert!(error.offset().is_some_and(|offset| offset <= len), "{error}");
}

/// Reads a part, and tells whether that failed. What is read must be written, and then be stable.
fn is_refused(bytes: &[u8], kind: PartKind) -> bool {
    let container = Container::parse(bytes).unwrap();
    match rewrite(&container, container.part(kind).unwrap()) {
        Ok(once) => {
            let bytes = ContainerBuilder::from(&container).set(kind, &once[..]).finish().unwrap();
            let container = Container::parse(&bytes).unwrap();
            assert!(rewrite(&container, container.part(kind).unwrap()).unwrap() == once, "{kind}");
            false
        }
        Err(error) if error.kind() == ErrorKind::Unrepresentable => true,
        Err(error) => {
            assert_eq!(error.part(), Some(kind));
            assert_placed(&error, bytes.len());
            true
        }
    }
}

/// Calls `test` with each part of each sample that has a model, but for the bulky programs.
fn for_each_part(mut test: impl FnMut(PartKind, &[u8])) {
    for bytes in SAMPLES.map(read) {
        for part in Container::parse(&bytes).unwrap().parts() {
            if !matches!(part.kind(), PartKind::DXIL | PartKind::ILDB | PartKind::STAT) {
                test(part.kind(), part.data());
            }
        }
    }
}

fn alone(kind: PartKind, data: &[u8]) -> Vec<u8> {
    ContainerBuilder::new().set(kind, data).finish().unwrap()
}

#[test]
fn every_truncation_of_a_container_is_refused() {
    for bytes in SAMPLES.map(read) {
        for len in 0..bytes.len() {
            assert_placed(&Container::parse(&bytes[..len]).unwrap_err(), len);
        }
    }
}

#[test]
fn every_truncation_of_a_part_is_refused_unless_only_padding_goes() {
    for_each_part(|kind, data| {
        for len in 0..data.len() {
            let only_padding = data.len() - len < 4 && data[len..].iter().all(|&byte| byte == 0);
            assert!(is_refused(&alone(kind, &data[..len]), kind) || only_padding, "{kind}: {len}");
        }
    });
}

#[test]
fn bit_flips_in_a_part_give_an_error_or_a_model() {
    let mut random = Random(1);
    let mut outcomes = [0; 2];
    for_each_part(|kind, data| {
        for _ in 0..data.len().min(600) {
            let mut data = data.to_vec();
            for _ in 0..=random.below(3) {
                let at = random.below(data.len());
                data[at] ^= 1 << random.below(8);
            }
            outcomes[usize::from(is_refused(&alone(kind, &data), kind))] += 1;
        }
    });
    assert!(outcomes.iter().all(|&count| count > 1000), "{outcomes:?}");
}

#[test]
fn extreme_words_anywhere_give_an_error_or_a_model() {
    for name in ["corpus/hs-view-id", "corpus/lib-subobjects", "corpus/lib-node-arrays"] {
        let original = read(name);
        for at in (0..original.len()).step_by(4) {
            for word in [0, i32::MAX as u32, u32::MAX - 1, u32::MAX] {
                let mut bytes = original.clone();
                bytes[at..at + 4].copy_from_slice(&word.to_le_bytes());
                let outcome = Container::parse(&bytes).and_then(|container| {
                    let touched = container.parts().filter(|part| part.offset() <= at + 4).last();
                    touched.map(|part| rewrite(&container, part)).transpose()
                });
                match outcome {
                    Err(error) if error.kind() != ErrorKind::Unrepresentable => {
                        assert_placed(&error, bytes.len());
                    }
                    _ => {}
                }
            }
        }
    }
}

#[track_caller]
fn assert_over_limit<T>(result: Result<T, Error>, len: usize) {
    let error = result.err().unwrap();
    assert_eq!(error.kind(), ErrorKind::Limit, "{error}");
    assert_placed(&error, len);
}

#[test]
fn rows_that_share_a_long_name_hit_the_limit() {
    let name = "n".repeat(10_000);
    let element = SemanticRows::new(&name, SemanticKind::ARBITRARY, vec![Row::default(); 1000]);
    let part = Signature::new(&[element], ValidatorVersion::V1_8).unwrap().to_bytes();
    assert_over_limit(Signature::parse(&part, PartKind::ISG1), part.len());
}

#[test]
fn elements_that_share_a_long_name_hit_the_limit() {
    let mut state = PipelineState::new(ShaderKind::VERTEX, ValidatorVersion::V1_8);
    state.entry_name = "n".repeat(100_000);
    state.inputs = vec![PsvElement::default(); 255];
    let mut part = state.to_bytes().unwrap();
    // The elements end the part. Each starts with its name's offset, and the entry's name is at 1.
    for element in part.rchunks_mut(16).take(255) {
        element[0] = 1;
    }
    assert_over_limit(PipelineState::parse(&part, ShaderKind::VERTEX), part.len());
}

#[test]
fn records_that_share_what_they_point_to_hit_the_limit() {
    let with = |change: &dyn Fn(&mut Function)| {
        let mut data = RuntimeData::new(ValidatorVersion::UNBOUND);
        let mut function = Function::new("f", ShaderKind::NODE);
        change(&mut function);
        data.functions = vec![function; 300];
        data
    };
    let mut root_signatures = RuntimeData::new(ValidatorVersion::V1_8);
    let root = SubobjectData::GlobalRootSignature(vec![0; 50_000]);
    root_signatures.subobjects = vec![Subobject::new("root", root); 300];
    let cases = [
        root_signatures,
        with(&|function| function.name = "n".repeat(50_000)),
        with(&|function| function.dependencies = vec![String::new(); 800]),
        with(&|function| {
            function.node.insert(Box::<Node>::default()).outputs = vec![NodeIo::default(); 250];
        }),
        with(&|function| {
            function.kind = ShaderKind::VERTEX;
            let inputs = &mut function.stage.insert(Box::<Stage>::default()).inputs;
            let element = inputs.push_mut(Default::default());
            (element.columns, element.indices) = (1, vec![0; 6000]);
        }),
    ];
    for data in cases {
        let part = data.to_bytes().unwrap();
        assert_over_limit(RuntimeData::parse(&part), part.len());
    }
}
