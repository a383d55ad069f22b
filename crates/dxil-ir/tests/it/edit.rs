//! Editing a module: instructions, names, constants and metadata.

use dxil_container::Container;
use dxil_ir::{
    AddressSpace, AttributeKind, AttributeList, BinaryOp, Builder, Context, DataLayout, HandleMap,
    InstKind, Linkage, Module, Remap, Uses, ValueKind, bitcode, passes, text, verify,
};

use crate::{define, testdata};

#[test]
fn a_module_that_was_read_can_be_patched() {
    let (cx, bytes) =
        (Context::new(), std::fs::read(testdata("corpus/ps-textured.debug.dxil")).unwrap());
    let program = Container::parse(&bytes).unwrap().debug_program().unwrap().unwrap();
    let mut module = bitcode::read(&cx, program.bitcode()).unwrap();
    let (function, _) = module.bodies().next().unwrap();
    let count =
        |module: &Module, word: &str| text::print(&cx, module).unwrap().matches(word).count();
    let (products, quotients) = (count(&module, "= fmul"), count(&module, "= fdiv"));
    assert!(products > 0);

    let mut b = Builder::new(&cx, &mut module, function);
    let mut replaced = Vec::new();
    for inst in b.body().all_insts().collect::<Vec<_>>() {
        if let InstKind::Binary { op: BinaryOp::FMul, lhs, rhs, .. } = b.body().kind(inst) {
            b.position_after(inst);
            replaced.push((inst.into(), b.fdiv(lhs, rhs)));
            b.body_mut().remove(inst);
        }
    }
    b.body_mut().replace_uses(&cx, replaced);
    b.finish().unwrap();

    verify(&cx, &module).unwrap();
    let again = bitcode::read(&cx, &bitcode::write(&cx, &module).unwrap()).unwrap();
    assert_eq!((count(&again, "= fmul"), count(&again, "= fdiv")), (0, products + quotients));
}

#[test]
fn replacements_follow_chains_and_reach_debug_arguments() {
    let cx = Context::new();
    let mut values = Vec::new();
    let (mut module, function) = define(&cx, cx.i32(), &[], |b| {
        let note = b.module_mut().add_function(
            &cx,
            "note",
            cx.function_type(cx.void(), &[cx.metadata_type()]),
        );
        values.extend([b.add(1, 1), b.add(2, 2), b.add(3, 3)]);
        values.push(b.call(note, &[values[2].to_metadata(&cx)]));
        b.ret(values[2]);
    });
    let body = module.body_mut(function).unwrap();
    body.replace_uses(
        &cx,
        [(values[2], values[1]), (values[1], values[0]), (values[0], values[2])],
    );
    assert_eq!(
        values[..3].iter().map(|&value| Uses::new(body).users(value).len()).collect::<Vec<_>>(),
        [1, 0, 0]
    );
    let call = values[3].as_inst().unwrap();
    assert_eq!(body.operands(call)[0].kind(), ValueKind::LocalMetadata(values[0]));

    // As in LLVM, a debug argument whose value is gone is the empty node.
    body.operands_mut(call)[0] = values[1].to_metadata(&cx);
    body.remove(values[1].as_inst().unwrap());
    let again = bitcode::read(&cx, &bitcode::write(&cx, &module).unwrap()).unwrap();
    assert!(text::print(&cx, &again).unwrap().contains("call void @note(metadata !0)"));
}

#[test]
fn splitting_a_block_keeps_the_phis_of_its_successors_right() {
    let cx = Context::new();
    let (mut module, function) = define(&cx, cx.i32(), &[], |b| {
        let (entry, next) = (b.current_block(), b.create_block());
        b.switch(0, next, (1..9).map(|case| (case, next)));
        b.switch_to(next);
        let phi = b.phi(cx.i32(), &[]);
        let other = b.phi(cx.i32(), &[]);
        for _ in 0..9 {
            b.add_phi_input(phi, 7, entry);
            b.add_phi_input(other, 8, entry);
        }
        b.ret(phi);
    });
    let mut b = Builder::new(&cx, &mut module, function);
    let entry = b.current_block();
    let switch = b.body().terminator(entry).unwrap();
    let tail = b.body_mut().split_block_before(switch);
    b.switch_to(entry);
    b.br(tail);
    b.finish().unwrap();
    verify(&cx, &module).unwrap();
}

#[test]
fn names_stay_unique() {
    let cx = Context::new();
    let (mut module, function) = define(&cx, cx.void(), &[cx.i32()], |b| b.ret_void());
    let variable = module.add_variable(&cx, "f", cx.i32(), AddressSpace::DEFAULT);
    assert_eq!((module[variable].name(), module.variable_named("f")), (&b"f.1"[..], None));
    module.rename(function, "g");
    module.rename(variable, "f");
    assert_eq!(
        (module.function_named("g"), module.variable_named("f")),
        (Some(function), Some(variable))
    );

    let body = module.body_mut(function).unwrap();
    let (entry, param) = (body.entry(), body.param(0).unwrap());
    body.set_name(param, "x");
    body.set_name(param, "x");
    body.set_block_name(entry, "x");
    assert_eq!((body.name(param), body.block_name(entry)), (&b"x"[..], &b"x.1"[..]));
}

#[test]
fn names_that_were_read_are_taken_until_they_are_given_up() {
    let cx = Context::new();
    let source = "define i32 @f(i32 %m) {\nz:\n  %a = add i32 %m, 1\n  ret i32 %a\n}\n";
    let parsed = dxil_ir::text::parse(&cx, source).unwrap();
    let read =
        dxil_ir::bitcode::read(&cx, &dxil_ir::bitcode::write(&cx, &parsed).unwrap()).unwrap();
    for module in [parsed, read] {
        for (taken, unique) in [("m", "m.1"), ("z", "z.1")] {
            let mut body = module.bodies().next().unwrap().1.clone();
            let (sum, param) = (body.first_inst(body.entry()).unwrap(), body.param(0).unwrap());
            body.set_name(sum, taken);
            body.set_name(param, "a");
            assert_eq!((body.name(sum), body.name(param)), (unique.as_bytes(), &b"a"[..]));
        }
    }
}

#[test]
fn remapping_reaches_into_expressions_and_cycles() {
    let cx = Context::new();
    let ty = cx.array(cx.i32(), 2);
    let mut globals = Vec::new();
    let (mut module, _) = define(&cx, cx.i32(), &[], |b| {
        globals.extend(
            ["old", "new"]
                .map(|name| b.module_mut().add_variable(&cx, name, ty, AddressSpace::DEFAULT)),
        );
        let value = b.load(cx.const_gep(globals[0], &[cx.constant(0), cx.constant(1)]).unwrap());
        b.ret(value);
    });
    let (cycle, apart) = (cx.md_reserve(), cx.md_distinct(cx.md_empty()));
    cx.md_define(cycle, cx.md_tuple([cx.md_tuple([cycle, cx.md_constant(globals[0])])]));
    module.set_named_metadata("nodes", [cycle, apart]);

    assert!(Remap::new().constant(globals[0], cx.constant(1)).apply(&cx, &mut module).is_err());
    Remap::new().constant(globals[0], globals[1]).apply(&cx, &mut module).unwrap();
    let listing = text::print(&cx, &module).unwrap();
    assert_eq!(
        (listing.matches("@old").count(), listing.matches("@new").count()),
        (1, 3),
        "{listing}"
    );
    assert!(listing.contains("!0 = !{!1}\n!1 = !{!0, [2 x i32]* @new}\n"), "{listing}");
    assert_eq!(module.named_metadata("nodes").unwrap()[1], apart);
}

#[test]
fn nodes_that_share_an_operand_are_equal_only_if_all_is() {
    let cx = Context::new();
    let (old, shared) = (cx.md_string("old"), cx.md_reserve());
    let make = || {
        let tuples = [&[shared][..], &[old, shared], &[shared, old], &[shared, shared]];
        let locations = [1, 2].map(|line| cx.md_location(line, 1, shared, None));
        Vec::from_iter(tuples.map(|it| cx.md_tuple(it.to_vec())).into_iter().chain(locations))
    };
    let first = make();
    assert_eq!(std::collections::BTreeSet::from_iter(&first).len(), 6);
    assert_eq!(make(), first);
    cx.md_define(shared, cx.md_empty());
    assert_eq!(make(), first);
}

#[test]
fn unused_globals_go_and_leave_null_in_metadata() {
    let cx = Context::new();
    let (mut module, _) = define(&cx, cx.void(), &[], |b| {
        let used = b.module_mut().add_function(&cx, "used", cx.function_type(cx.void(), &[]));
        b.call(used, &[]);
        b.ret_void();
    });
    let recursive = module.add_function(&cx, "recursive", cx.function_type(cx.void(), &[]));
    module[recursive].linkage = Linkage::Internal;
    let mut b = Builder::new(&cx, &mut module, recursive);
    b.call(recursive, &[]);
    b.ret_void();
    b.finish().unwrap();
    let [kept, _] = ["kept", "idle"]
        .map(|name| module.add_variable(&cx, name, cx.i32(), AddressSpace::DEFAULT));
    module
        .set_named_metadata("a", [cx.md_tuple([cx.md_constant(recursive), cx.md_constant(kept)])]);

    passes::remove_unused_globals(&cx, &mut module, [kept.into()]);
    verify(&cx, &module).unwrap();
    let names = module
        .functions()
        .map(|entry| entry.1.name())
        .chain(module.variables().map(|entry| entry.1.name()));
    assert_eq!(names.collect::<Vec<_>>(), [&b"f"[..], b"used", b"kept"]);
    assert_eq!(
        module.named_metadata("a").unwrap(),
        [cx.md_tuple([None, Some(cx.md_constant(kept))])]
    );
}

#[test]
fn sizes_follow_the_data_layout() {
    let cx = Context::new();
    let min_precision =
        "e-m:e-p:32:32-i1:32-i8:32-i16:32-i32:32-i64:64-f16:32-f32:32-f64:64-n8:16:32:64";
    let native = min_precision.replace("16:32-", "16:16-");
    let mixed = cx.literal_struct(&[cx.f16(), cx.vector(cx.i16(), 3), cx.f64(), cx.i1()]);
    for (text, offsets, size) in [(min_precision, [0, 4, 16, 24], 32), (&native, [0, 2, 8, 16], 24)]
    {
        let layout = DataLayout::new(&cx, text).unwrap();
        assert_eq!([0, 1, 2, 3].map(|field| layout.field_offset(mixed, field).unwrap()), offsets);
        assert_eq!((layout.size_of(mixed), layout.align_of(mixed)), (Some(size), Some(8)));
        assert_eq!(layout.size_of(cx.array(mixed, u64::MAX)), None);
        assert_eq!(layout.size_of(cx.declare_struct("opaque")), None);
    }
    assert!(DataLayout::new(&cx, "i32:24").unwrap_err().message().contains("`i32:24`"));
}

#[test]
fn the_empty_list_of_attributes_is_a_key_of_its_own() {
    let (cx, mut seen) = (Context::new(), HandleMap::<AttributeList, bool>::new());
    seen[AttributeList::EMPTY] = true;
    for kind in [AttributeKind::COLD, AttributeKind::NO_UNWIND, AttributeKind::READ_NONE] {
        assert!(!seen[cx.function_attributes(&[kind])], "{kind}");
    }
}

#[test]
fn a_number_keeps_its_handle_however_many_are_made_after_it() {
    let cx = Context::new();
    let numbers = [5000, 7, u32::MAX, 1000].into_iter().chain(0..6000);
    let first: Vec<_> = numbers.clone().map(|number| cx.constant(number)).collect();
    for (number, constant) in numbers.zip(first) {
        assert_eq!((cx.constant(number), cx.as_uint(constant)), (constant, Some(number.into())));
    }
}
