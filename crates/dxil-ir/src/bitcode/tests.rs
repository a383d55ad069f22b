//! Bitcode that no DXIL compiler writes, put together record by record.

use super::abbreviation::Encoding;
use super::codes::{block, constant, inst, metadata, module, ty};
use super::stream_writer::StreamWriter;
use crate::{Context, Error, ErrorKind, Module};

type Records<'a> = &'a [(u64, &'a [u64])];

fn put_block(out: &mut StreamWriter, id: u64, records: Records<'_>) {
    let open = out.enter(id, 4, 0);
    for (code, fields) in records {
        out.record(*code, fields);
    }
    out.leave(open);
}

/// The error of a module that has the types `void`, `void ()` and `i32`, and then `rest`.
fn error_of(rest: impl FnOnce(&mut StreamWriter)) -> Error {
    error_with_types(&[(ty::VOID, &[]), (ty::FUNCTION, &[0, 0]), (ty::INTEGER, &[32])], rest)
}

fn error_with_types(types: Records<'_>, rest: impl FnOnce(&mut StreamWriter)) -> Error {
    super::read(&Context::new(), &module_with_types(types, rest)).unwrap_err()
}

fn module_with_types(types: Records<'_>, rest: impl FnOnce(&mut StreamWriter)) -> Vec<u8> {
    let mut out = StreamWriter::new(0);
    let open = out.enter(block::MODULE, 3, 0);
    put_block(&mut out, block::TYPES, types);
    rest(&mut out);
    out.leave(open);
    out.finish()
}

fn error_in_function(records: Records<'_>) -> Error {
    error_of(|out| {
        out.record(module::FUNCTION, &[1, 0, 0, 0, 0, 0, 0, 0]);
        put_block(out, block::FUNCTION, records);
    })
}

#[track_caller]
fn assert_error(error: Error, kind: ErrorKind, words: &str) {
    assert!(error.kind() == kind && error.message().contains(words), "{error:?}");
    assert!(error.bit_offset().is_some(), "{error}");
}

#[test]
fn what_dxil_never_holds_is_named() {
    let one_block = (inst::DECLARE_BLOCKS, &[1][..]);
    for (error, words) in [
        (error_in_function(&[one_block, (inst::INVOKE, &[])]), "exceptions"),
        (error_in_function(&[one_block, (inst::LANDING_PAD, &[])]), "exceptions"),
        (error_in_function(&[one_block, (inst::INDIRECT_BRANCH, &[])]), "indirectbr"),
        (error_of(|out| out.record(module::ASSEMBLY, &[b'x'.into()])), "inline assembly"),
        (
            error_of(|out| put_block(out, block::CONSTANTS, &[(constant::ASSEMBLY, &[])])),
            "inline assembly",
        ),
        (error_of(|out| out.record(module::ALIAS, &[])), "aliases"),
    ] {
        assert_error(error, ErrorKind::Unsupported, words);
    }
}

#[test]
fn a_later_llvm_is_named() {
    let mut out = StreamWriter::new(0);
    put_block(&mut out, block::IDENTIFICATION, &[(1, &b"LLVM17\x1b".map(u64::from))]);
    let error = super::read(&Context::new(), &out.finish()).unwrap_err();
    assert_error(error, ErrorKind::Unsupported, "later LLVM (LLVM17\\1B)");

    let (opaque_pointer, fneg) = (25, 56);
    for error in [
        error_with_types(&[(opaque_pointer, &[0])], |_| {}),
        error_in_function(&[(inst::DECLARE_BLOCKS, &[1]), (fneg, &[])]),
        error_of(|out| out.record(module::VERSION, &[2])),
    ] {
        assert_error(error, ErrorKind::Unsupported, "later LLVM");
    }
}

#[test]
fn a_few_bits_cannot_ask_for_much() {
    let blocks = error_in_function(&[(inst::DECLARE_BLOCKS, &[10_000_000])]);
    assert_error(blocks, ErrorKind::Limit, "size accounts for");

    let literals = error_of(|out| {
        let open = out.enter(block::METADATA, 3, 0);
        let mut record = [0; 1000];
        record[0] = metadata::TUPLE;
        let tuple = out.define(record.map(Encoding::Literal));
        for _ in 0..1000 {
            out.abbreviated(tuple, record);
        }
        out.leave(open);
    });
    assert_error(literals, ErrorKind::Limit, "size accounts for");

    // Each struct holds the one before twice, so the last would spell out 2^40 parts.
    let fields: Vec<[u64; 3]> = (0..40).map(|part| [0, part, part]).collect();
    let doubling = fields.iter().map(|fields| (ty::LITERAL_STRUCT, &fields[..]));
    let types: Vec<_> = [(ty::FLOAT, &[][..])].into_iter().chain(doubling).collect();
    assert_error(error_with_types(&types, |_| {}), ErrorKind::Limit, "parts");
}

#[test]
fn cycles_that_have_no_meaning_are_refused() {
    let holds_itself = error_with_types(&[(ty::NAMED_STRUCT, &[0, 0])], |_| {});
    assert_error(holds_itself, ErrorKind::Limit, "holds itself");

    let own_sum: Records<'_> = &[(constant::SET_TYPE, &[2]), (constant::BINARY, &[0, 0, 0])];
    assert_error(
        error_of(|out| put_block(out, block::CONSTANTS, own_sum)),
        ErrorKind::Limit,
        "holds itself",
    );

    let undefined = error_of(|out| put_block(out, block::METADATA, &[(metadata::TUPLE, &[7])]));
    assert_error(undefined, ErrorKind::Malformed, "metadata 6 is used and never defined");
}

#[test]
fn an_operand_of_the_wrong_type_is_refused() {
    let (int, float, pointer, array, to_array) = (1, 2, 3, 4, 5);
    let (uitofp, fptoui, float_equal, int_equal) = (5, 3, 1, 32);
    let types: Records<'_> = &[
        (ty::VOID, &[]),
        (ty::INTEGER, &[32]),
        (ty::FLOAT, &[]),
        (ty::POINTER, &[int]),
        (ty::ARRAY, &[2, int]),
        (ty::POINTER, &[array]),
        (ty::FUNCTION, &[0, 0, to_array, float, pointer, float, int]),
    ];
    // An operand counts back from the last parameter, so these numbers name the parameters too.
    for (code, fields, words) in [
        (inst::LOAD, &[pointer, float, 0, 0][..], "`i32*` does not point at a `float`"),
        (inst::LOAD, &[int, int, 0, 0], "`i32` does not point at a `i32`"),
        (inst::STORE, &[pointer, float, 0, 0], "must be `i32`, not `float`"),
        (inst::CAST, &[float, float, uitofp], "cannot turn `float` into `float`"),
        (inst::CAST, &[int, float, fptoui], "cannot turn `i32` into `float`"),
        (inst::COMPARE, &[int, int, float_equal], "not `i32`"),
        (inst::COMPARE, &[float, float, int_equal], "not `float`"),
        (inst::COMPARE, &[int, float, int_equal], "`float`"),
        (inst::GEP, &[0, array, pointer, int, int], "`i32*` does not point at a `[2 x i32]`"),
        (inst::GEP, &[0, array, to_array, float, int], "not `float`"),
        (inst::GEP, &[0, array, to_array, int, float], "not `float`"),
        (inst::BRANCH, &[0, 0, int], "must be `i1`, not `i32`"),
    ] {
        let error = error_with_types(types, |out| {
            out.record(module::FUNCTION, &[6, 0, 0, 0, 0, 0, 0, 0]);
            put_block(out, block::FUNCTION, &[(inst::DECLARE_BLOCKS, &[1]), (code, fields)]);
        });
        assert_error(error, ErrorKind::Type, words);
    }
}

#[test]
fn each_function_numbers_nodes_of_its_own_after_the_modules() {
    let bytes = module_with_types(
        &[(ty::VOID, &[]), (ty::FUNCTION, &[0, 0]), (ty::POINTER, &[1])],
        |out| {
            for _ in 0..2 {
                out.record(module::FUNCTION, &[1, 0, 0, 0, 0, 0, 0, 0]);
            }
            put_block(
                out,
                block::METADATA,
                &[(metadata::TUPLE, &[]), (metadata::KIND, &[20, b'k'.into()])],
            );
            for (letter, function) in [(b'a', 0), (b'b', 1)] {
                let open = out.enter(block::FUNCTION, 4, 0);
                out.record(inst::DECLARE_BLOCKS, &[1]);
                let own: Records<'_> = &[
                    (metadata::STRING, &[letter.into()]),
                    (metadata::VALUE, &[2, function]),
                    (metadata::DISTINCT_TUPLE, &[4, 1, 2, 3]),
                ];
                put_block(out, block::METADATA, own);
                out.record(inst::RETURN, &[]);
                put_block(out, block::ATTACHMENTS, &[(metadata::ATTACHMENT, &[0, 20, 3])]);
                out.leave(open);
            }
        },
    );
    let cx = Context::new();
    let listing = crate::text::print(&cx, &super::read(&cx, &bytes).unwrap()).unwrap();
    let nodes = r#"
!0 = distinct !{!0, !1, !"a", void ()* @0}
!1 = !{}
!2 = distinct !{!2, !1, !"b", void ()* @1}
"#;
    assert!(listing.ends_with(nodes) && listing.contains("ret void, !k !2"), "{listing}");
}

/// What reading gives: the bitcode and the text of the module, or the error.
fn outcome(
    read: fn(&Context, &[u8]) -> Result<Module, Error>,
    bytes: &[u8],
) -> Result<(Option<Vec<u8>>, String), String> {
    let cx = Context::new();
    let module = read(&cx, bytes).map_err(|error| format!("{error:?}"))?;
    Ok((super::write(&cx, &module).ok(), crate::text::print(&cx, &module).unwrap()))
}

#[test]
fn the_fast_path_for_arithmetic_agrees_with_the_general_one() {
    let mut random = fastrand::Rng::with_seed(0xa817);
    let (mut modules, mut errors) = (0, 0);
    for folder in ["corpus", "bitcode", "pitfalls", "mesa"] {
        for (name, container) in fixtures::containers(folder) {
            let container = dxil_container::Container::parse(&container).unwrap();
            if container.part(dxil_container::PartKind::DXIL).is_none() {
                continue;
            }
            let whole = container.program().unwrap().bitcode();
            for round in 0..if whole.len() < 8000 { 25 } else { 4 } {
                // The first round has no damage. Code comes last in a module, so the others aim there.
                let mut bytes = whole.to_vec();
                if round > 0 {
                    let bit = random.usize(bytes.len() * 6..bytes.len() * 8);
                    bytes[bit / 8] ^= 1 << (bit % 8);
                }
                let general = outcome(super::read::read_without_fast_path, &bytes);
                assert!(outcome(super::read, &bytes) == general, "{name}, round {round}");
                *if general.is_ok() { &mut modules } else { &mut errors } += 1;
            }
        }
    }
    assert!(modules > 500 && errors > 500, "{modules} modules and {errors} errors");
}
