//! Each way to break a module by editing it is caught, and none makes the writer or the printer panic.

use dxil_ir::{AddressSpace, Block, Body, Context, Inst, Linkage, Module, bitcode, text, verify};

use crate::define;

/// `entry` branches to `side` or `join`, and `join` merges a value of each.
struct Diamond<'a> {
    cx: &'a Context,
    body: &'a mut Body,
    blocks: Vec<Block>,
    /// The add and the branch, the multiply and the jump, the phi and the return.
    insts: Vec<Inst>,
}

#[track_caller]
fn assert_broken(words: &str, edit: impl FnOnce(&Context, &mut Module)) {
    let cx = Context::new();
    let (mut module, _) = define(&cx, cx.i32(), &[cx.i1()], |b| {
        let (entry, side, join, condition) =
            (b.current_block(), b.create_block(), b.create_block(), b.param(0));
        let sum = b.add(1, 2);
        b.cond_br(condition, side, join);
        b.switch_to(side);
        let product = b.mul(sum, 3);
        b.br(join);
        b.switch_to(join);
        let phi = b.phi(cx.i32(), &[(sum, entry)]);
        b.add_phi_input(phi, product, side);
        b.ret(phi);
    });
    verify(&cx, &module).unwrap();
    edit(&cx, &mut module);
    let error = verify(&cx, &module).unwrap_err();
    assert!(error.message().contains(words), "{error}");
    assert!(text::print(&cx, &module).unwrap().contains("@f"));
    _ = bitcode::write(&cx, &module);
}

#[track_caller]
fn assert_broken_body(words: &str, edit: impl FnOnce(Diamond<'_>)) {
    assert_broken(words, |cx, module| {
        let (_, body) = module.bodies_mut().next().unwrap();
        edit(Diamond {
            cx,
            blocks: body.blocks().collect(),
            insts: body.all_insts().collect(),
            body,
        });
    });
}

#[test]
fn faults_in_a_function() {
    assert_broken_body("does not dominate", |d| {
        d.body.operands_mut(d.insts[5])[0] = d.insts[2].into()
    });
    assert_broken_body("does not dominate", |d| {
        d.body.operands_mut(d.insts[4])[0] = d.insts[2].into()
    });
    assert_broken_body("does not dominate", |d| {
        d.body.operands_mut(d.insts[0])[0] = d.insts[0].into()
    });
    assert_broken_body("has been removed", |d| d.body.remove(d.insts[0]));
    assert_broken_body("has no terminator", |d| d.body.remove(d.insts[5]));
    assert_broken_body("not in the function", |d| d.body.remove_block(d.blocks[1]));
    assert_broken_body("must be last", |d| d.body.move_before(d.insts[3], d.insts[1]));
    assert_broken_body("must come before", |d| {
        d.body.operands_mut(d.insts[4])[1] = d.insts[0].into();
        d.body.move_before(d.insts[2], d.insts[4]);
    });
    assert_broken_body("entry block", |d| d.body.block_operands_mut(d.insts[3])[0] = d.blocks[0]);
    assert_broken_body("1 inputs, and its block has 2", |d| {
        d.body.retain_phi_inputs(d.insts[4], |_, from| from == d.blocks[0])
    });
    assert_broken_body("not its block's predecessors", |d| {
        d.body.block_operands_mut(d.insts[4])[0] = d.blocks[2]
    });
    assert_broken_body("two values for one block", |d| {
        d.body.block_operands_mut(d.insts[4])[0] = d.blocks[1]
    });
    assert_broken_body("must have one type", |d| {
        d.body.operands_mut(d.insts[0])[0] = d.cx.constant(1u64).into()
    });
    assert_broken_body("now give `i64`", |d| {
        d.body.operands_mut(d.insts[0]).fill(d.cx.constant(1u64).into())
    });
    assert_broken_body("must be a DILocation", |d| {
        d.body.set_location(d.insts[0], Some(d.cx.md_empty()))
    });
}

#[test]
fn an_error_names_the_instruction_its_block_and_the_operand() {
    let words = "@f: `ret i32 %4` in block %5: the definition of `%4`, in block %3, does not dominate this use";
    assert_broken_body(words, |d| d.body.operands_mut(d.insts[5])[0] = d.insts[2].into());
    let words = "the definition of `%4`, in block %3, does not dominate the edge from %1";
    assert_broken_body(words, |d| d.body.operands_mut(d.insts[4])[0] = d.insts[2].into());
    let words = "`%4 = mul i32 %2, 3` in block %3: the block has no terminator after this";
    assert_broken_body(words, |d| d.body.remove(d.insts[3]));
}

#[test]
fn an_error_in_parsed_text_has_its_line() {
    let code = "define i32 @f(i1 %c) {\n  br i1 %c, label %a, label %b\na:\n  %x = add i32 1, 2\n  br label %b\nb:\n  ret i32 %x\n}";
    for ending in ["\n", "\r\n", "\r"] {
        let text = format!("define void @e() {{\n  ret void\n}}\n{code}").replace('\n', ending);
        let error = text::parse_and_verify(&Context::new(), &text).unwrap_err();
        assert_eq!(&text[error.span().unwrap()], "ret i32 %x");
        assert!(error.to_string().ends_with("this use (at line 10 of the text)"), "{error}");
    }
    let error =
        text::parse_and_verify(&Context::new(), "\n\ndeclare internal void @g()").unwrap_err();
    assert_eq!(error.line(), Some(3), "{error}");
}

#[test]
fn faults_in_a_module() {
    assert_broken("never defined", |cx, module| module.set_named_metadata("a", [cx.md_reserve()]));
    assert_broken("only nodes", |cx, module| module.set_named_metadata("a", [cx.md_string("b")]));
    assert_broken("only to nodes", |cx, module| {
        module.set_named_metadata("a", [cx.md_location(1, 1, cx.md_string("b"), None)])
    });
    assert_broken("not in the module", |cx, module| {
        let stranger = Module::new().add_variable(cx, "g", cx.i32(), AddressSpace::DEFAULT);
        module.set_named_metadata("a", [cx.md_tuple([cx.md_constant(stranger)])]);
    });
    assert_broken("`[2 x void]` is not a legal type", |cx, module| {
        module.add_variable(cx, "g", cx.array(cx.void(), 2), AddressSpace::DEFAULT);
    });
    assert_broken("@g: the initializer must be `i32`", |cx, module| {
        let variable = module.add_variable(cx, "g", cx.i32(), AddressSpace::DEFAULT);
        module[variable].initializer = Some(cx.constant(1f32));
    });
    assert_broken("needs a definition", |cx, module| {
        let function = module.add_function(cx, "g", cx.function_type(cx.void(), &[]));
        module[function].linkage = Linkage::Internal;
    });
    assert_broken("holds itself", |cx, module| {
        let ty = cx.declare_struct("s");
        cx.define_struct(ty, &[cx.array(ty, 1)]);
        module.add_variable(cx, "g", ty, AddressSpace::DEFAULT);
    });
}

/// LLVM's text has no spelling for any other.
#[test]
fn an_alignment_in_an_attribute_is_a_power_of_two() {
    use dxil_ir::{Attribute, AttributeKind as Kind, AttributeTarget as Target};
    for (target, kind) in [(Target::Param(0), Kind::ALIGN), (Target::Function, Kind::ALIGN_STACK)] {
        for bytes in [0, 41, 1 << 30] {
            assert_broken("must be a power of two", |cx, module| {
                let function = module.function_named("f").unwrap();
                module[function].attributes =
                    cx.attribute_list(&[(target, Attribute::Number(kind, bytes))]);
            });
        }
    }
}

#[test]
fn the_cases_of_a_switch_differ_in_whatever_order_they_stand() {
    for (cases, differ) in
        [([1, 2, 3], true), ([3, 1, 2], true), ([1, 2, 2], false), ([2, 1, 2], false)]
    {
        let cx = Context::new();
        let constants = [0, 1, 2, 3u32].map(|number| cx.constant(number));
        let mut module = Module::new();
        let function = module.add_function(&cx, "f", cx.function_type(cx.void(), &[]));
        let mut b = dxil_ir::Builder::new(&cx, &mut module, function);
        let end = b.create_block();
        b.switch(0u32, end, [1, 2, 3u32].map(|case| (case, end)));
        b.switch_to(end);
        b.ret_void();
        b.finish().unwrap();

        let body = module.body_mut(function).unwrap();
        let switch = body.terminator(body.entry()).unwrap();
        body.operands_mut(switch)[1..].copy_from_slice(&cases.map(|it| constants[it].into()));
        match verify(&cx, &module) {
            Ok(()) => assert!(differ, "{cases:?}"),
            Err(error) => assert!(!differ && error.message().contains("same value"), "{error}"),
        }
    }
}
