use dxil::ShaderModel;
use dxil::limits::MAX_SPIRV_DEPTH;
use dxil_spv::{Error, ErrorKind, Module, Options, compile};
use spirv::Op;

use crate::{bytes, container, module};

fn words(name: &str) -> Vec<u32> {
    bytes(name).as_chunks().0.iter().map(|&word| u32::from_le_bytes(word)).collect()
}

fn build(words: &[u32]) -> Result<Vec<u8>, Error> {
    Ok(compile(&Module::from_words(words)?, &Options::new())?.container)
}

fn offset_of(words: &[u32], op: Op) -> usize {
    let mut offsets =
        std::iter::successors(Some(5), |&offset| Some(offset + (words[offset] >> 16) as usize));
    offsets.find(|&offset| words[offset] & 0xffff == op as u32).unwrap()
}

fn instruction(op: Op, operands: &[u32]) -> Vec<u32> {
    [&[(operands.len() as u32 + 1) << 16 | op as u32], operands].concat()
}

#[test]
fn either_byte_order_gives_one_shader() {
    let swapped: Vec<_> = words("halve.comp").iter().flat_map(|word| word.to_be_bytes()).collect();
    assert!(dxil_spv::is_spirv(&swapped));
    let compiled = compile(&Module::parse(&swapped).unwrap(), &Options::new()).unwrap();
    assert_eq!(compiled.container, container("halve.comp", &Options::new()));
}

#[test]
fn a_fault_is_named_with_its_word() {
    let original = words("halve.comp");
    let faults = [
        (Op::FDiv, 0, Op::FDiv as u32, "a length of 0"),
        (Op::FDiv, 0, 5 << 16 | 0xfff0, "65520 is no known opcode"),
        (Op::Return, 0, 9 << 16 | Op::Return as u32, "runs past the end"),
        (Op::FDiv, 3, 9999, "%9999 is not defined as a value"),
        (Op::FDiv, 0, 5 << 16 | Op::IAdd as u32, "`add`"),
        (Op::TypeVector, 3, 7, "two to four scalars"),
        (Op::Variable, 3, 777, "777 is no known `StorageClass`"),
        (Op::EntryPoint, 1, 777, "777 is no known `ExecutionModel`"),
    ];
    for (op, position, word, message) in faults {
        let (mut words, offset) = (original.clone(), offset_of(&original, op));
        words[offset + position] = word;
        let error = build(&words).unwrap_err();
        assert_eq!((error.kind(), error.offset()), (ErrorKind::Malformed, Some(offset)), "{error}");
        assert!(
            error.to_string().starts_with(&format!("word {offset}: "))
                && error.message().contains(message),
            "{error}"
        );
    }
}

#[test]
fn a_module_that_is_cut_short_is_refused() {
    let bytes = bytes("halve.comp");
    for len in 0..bytes.len() {
        let outcome =
            Module::parse(&bytes[..len]).and_then(|module| compile(&module, &Options::new()));
        assert!(
            matches!(outcome.unwrap_err().kind(), ErrorKind::Malformed | ErrorKind::EntryPoint),
            "{len} bytes"
        );
    }
}

#[test]
fn no_changed_word_causes_a_panic() {
    for name in ["shapes", "halve.comp", "layered.frag"] {
        let original = words(name);
        for (offset, step) in
            (0..original.len()).flat_map(|offset| [(offset, 1), (offset, u32::MAX)])
        {
            let mut words = original.clone();
            words[offset] = words[offset].wrapping_add(step);
            match build(&words) {
                Ok(container) => assert!(dxil::validate::validate(&container).is_valid()),
                Err(error) => assert!(
                    error.kind() != ErrorKind::Malformed || error.offset().is_some(),
                    "{error}"
                ),
            }
        }
    }
}

#[test]
fn what_direct3d_lacks_is_named_by_its_capability() {
    let error = compile(&module("address.comp"), &Options::new()).unwrap_err();
    assert_eq!(error.kind(), ErrorKind::Unsupported);
    assert!(error.message().contains("`PhysicalStorageBufferAddresses`"), "{error}");
}

#[test]
fn wrong_options_are_refused() {
    let refusal = |name, options: Options<'_>| compile(&module(name), &options).unwrap_err();
    assert_eq!(
        refusal("halve.comp", Options::new().with_entry_point("other")).kind(),
        ErrorKind::EntryPoint
    );
    assert_eq!(
        refusal("halve.comp", Options::new().with_overrides([("radius", 1.0)])).kind(),
        ErrorKind::Override
    );
    assert_eq!(
        refusal("specialized.comp", Options::new().with_overrides([("count", 3e9)])).kind(),
        ErrorKind::Override
    );
    let too_old = refusal("layouts.comp", Options::new().with_shader_model(ShaderModel::V6_1));
    assert_eq!(too_old.needed_shader_model(), Some(ShaderModel::V6_2));
}

/// A compute shader of functions that each call the next `calls` times. The last calls the first if it `recurses`.
fn call_chain(functions: u32, calls: u32, recurses: bool) -> Vec<u32> {
    let (void, ty, first) = (1, 2, 3);
    let mut words = vec![spirv::MAGIC_NUMBER, 0x10000, 0, 1 << 20, 0];
    let mut add = |op, operands: &[u32]| words.extend(instruction(op, operands));
    add(Op::EntryPoint, &[spirv::ExecutionModel::GLCompute as u32, first, b'f'.into()]);
    add(Op::ExecutionMode, &[first, spirv::ExecutionMode::LocalSize as u32, 1, 1, 1]);
    add(Op::TypeVoid, &[void]);
    add(Op::TypeFunction, &[ty, void]);
    let mut ids = first + functions..;
    for function in 0..functions {
        add(Op::Function, &[void, first + function, 0, ty]);
        add(Op::Label, &[ids.next().unwrap()]);
        for _ in (0..calls).filter(|_| recurses || function + 1 < functions) {
            add(Op::FunctionCall, &[void, ids.next().unwrap(), first + (function + 1) % functions]);
        }
        add(Op::Return, &[]);
        add(Op::FunctionEnd, &[]);
    }
    words
}

#[test]
fn calls_are_bounded() {
    let depth = MAX_SPIRV_DEPTH as u32;
    build(&call_chain(depth, 1, false)).unwrap();
    assert_eq!(build(&call_chain(depth + 1, 1, false)).unwrap_err().kind(), ErrorKind::Limit);
    assert_eq!(build(&call_chain(40, 2, false)).unwrap_err().kind(), ErrorKind::Limit);
    assert!(build(&call_chain(3, 1, true)).unwrap_err().message().contains("recursive"));
}

#[test]
fn paths_that_meet_with_no_merge_are_unsupported() {
    let [boolean, condition, yes, no, shared, merge] = [100, 101, 102, 103, 104, 105];
    let (pointer, variable, class) = (106, 107, spirv::StorageClass::Function as u32);
    let types = [
        instruction(Op::TypeBool, &[boolean]),
        instruction(Op::TypePointer, &[pointer, class, boolean]),
    ];
    let body = [
        instruction(Op::Variable, &[pointer, variable, class]),
        instruction(Op::Load, &[boolean, condition, variable]),
        instruction(Op::SelectionMerge, &[merge, 0]),
        instruction(Op::BranchConditional, &[condition, yes, no]),
        instruction(Op::Label, &[yes]),
        instruction(Op::Branch, &[shared]),
        instruction(Op::Label, &[no]),
        instruction(Op::Branch, &[shared]),
        instruction(Op::Label, &[shared]),
        instruction(Op::Branch, &[merge]),
        instruction(Op::Label, &[merge]),
    ];
    let mut words = call_chain(1, 0, false);
    for (before, added) in [(Op::Return, body.concat()), (Op::Function, types.concat())] {
        let offset = offset_of(&words, before);
        words.splice(offset..offset, added);
    }
    let error = build(&words).unwrap_err();
    assert!(error.kind() == ErrorKind::Unsupported && error.message().contains("%104"), "{error}");
}
