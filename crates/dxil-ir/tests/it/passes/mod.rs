//! The passes: on random programs that are run after each, and on large inputs. The facade has cases in text.

mod executor;
mod loop_form;
mod scale;

use dxil_ir::passes::{Pass, Pipeline};
use dxil_ir::{Context, DebugNode, InstKind, Module, TypeKind, text, verify};
use samples::programs;

/// Whether no call is left, and no type that shader models before 6.9 refuse.
fn is_scalar_code(cx: &Context, module: &Module) -> bool {
    let is_number =
        |ty| cx.float_bits(ty).is_some() || matches!(cx.int_bits(ty), Some(1 | 16 | 32 | 64));
    let is_memory = |ty| {
        let element =
            if let TypeKind::Array { element, .. } = cx.type_kind(ty) { element } else { ty };
        is_number(element) && element != cx.i1()
    };
    module.bodies().all(|(_, body)| {
        body.all_insts().all(|inst| {
            let mut types = body.operands(inst).iter().map(|&operand| body.value_type(cx, operand));
            !matches!(body.kind(inst), InstKind::Call { .. })
                && types.all(|ty| is_number(ty) || cx.pointee(ty).is_some_and(is_memory))
        })
    })
}

#[test]
fn random_programs_keep_their_results() {
    let count = std::env::var("DXIL_TEST_SEEDS").map_or(150, |count| count.parse().unwrap());
    for seed in 0..count {
        let (cx, mut original) = (&Context::new(), Module::new());
        let mut rng = fastrand::Rng::with_seed(seed);
        let main = programs::add_program(cx, &mut original, &mut rng, seed as usize % 4);
        let inputs = [[0, 1], [rng.u32(..), rng.u32(..8)], [rng.u32(..), rng.u32(..)]];
        let results = |module: &Module| {
            executor::run_each(cx, module, main, &inputs).map_err(|it| it.to_string())
        };
        let expected = Ok(results(&original).unwrap());
        for (optimize, native_vectors) in [(true, false), (false, false), (true, true)] {
            let mut module = original.clone();
            let pipeline = Pipeline::new().with_native_vectors(native_vectors);
            let pipeline = if seed % 8 == 0 {
                pipeline.with_kept([main])
            } else {
                pipeline.with_entry_points([main])
            };
            let listing = |module: &Module| {
                format!("seed {seed}, {pipeline:?}:{}", text::print(cx, module).unwrap())
            };
            let check = |pass: Pass, module: &Module| {
                verify(cx, module)
                    .unwrap_or_else(|error| panic!("after {pass}: {error}, {}", listing(module)));
                assert_eq!(results(module), expected, "after {pass}, {}", listing(module));
            };
            match optimize {
                true => pipeline.optimize_with(cx, &mut module, check),
                false => pipeline.legalize_with(cx, &mut module, check),
            }
            .unwrap_or_else(|error| panic!("seed {seed}: {error}"));
            assert!(native_vectors || is_scalar_code(cx, &module), "{}", listing(&module));
        }
    }
}

#[test]
fn passes_keep_results_alone_and_in_any_order() {
    for seed in 0..60 {
        let (cx, mut module) = (&Context::new(), Module::new());
        let mut rng = fastrand::Rng::with_seed(seed);
        let main = programs::add_program(cx, &mut module, &mut rng, seed as usize % 4);
        let inputs = [[0, 1], [rng.u32(..), rng.u32(..8)]];
        let expected = executor::run_each(cx, &module, main, &inputs).unwrap();
        let mut passes = Pass::ALL.to_vec();
        rng.shuffle(&mut passes);
        for &pass in &passes {
            let step = format!("seed {seed}, {pass} of {passes:?}");
            Pipeline::new().with_entry_points([main]).run_pass(cx, &mut module, pass).expect(&step);
            verify(cx, &module).expect(&step);
            assert_eq!(
                executor::run_each(cx, &module, main, &inputs).expect(&step),
                expected,
                "{step}"
            );
        }
    }
}

#[test]
fn the_phis_of_a_callee_keep_their_inputs() {
    let source = "
        define internal i32 @choose(i32 %x) {
        entry:
          %small = icmp ult i32 %x, 2
          br i1 %small, label %done, label %other
        other:
          %sum = add i32 %x, 100
          br label %done
        done:
          %r = phi i32 [ 5, %entry ], [ %sum, %other ]
          ret i32 %r
        }
        define internal i32 @triangle(i32 %x) {
        entry:
          %n = call i32 @choose(i32 %x)
          br label %loop
        loop:
          %i = phi i32 [ 0, %entry ], [ %next, %loop ]
          %sum = phi i32 [ 0, %entry ], [ %more, %loop ]
          %next = add i32 %i, 1
          %more = add i32 %sum, %next
          %again = icmp ult i32 %next, %n
          br i1 %again, label %loop, label %done
        done:
          ret i32 %more
        }
        define i32 @main(i32 %x) {
          %a = call i32 @triangle(i32 %x)
          %b = call i32 @choose(i32 %x)
          %c = sub i32 %a, %b
          ret i32 %c
        }";
    for run in [Pipeline::optimize, Pipeline::legalize] {
        let cx = &Context::new();
        let mut module = text::parse(cx, source).unwrap();
        run(&Pipeline::new(), cx, &mut module).unwrap();
        verify(cx, &module).unwrap();
        let (main, _) = module.bodies().next().unwrap();
        let results = [1, 2].map(|x| executor::run(cx, &module, main, &[x]));
        assert_eq!(results, [5 * 6 / 2 - 5, 102 * 103 / 2 - 102]);
    }
}

#[test]
fn inlined_code_says_where_it_was_inlined() {
    let source = r#"
        define internal i32 @inner(i32 %x) {
          %y = mul i32 %x, %x, !dbg !DILocation(line: 1, scope: !0)
          ret i32 %y
        }
        define internal i32 @outer(i32 %x) {
          %y = call i32 @inner(i32 %x), !dbg !DILocation(line: 2, scope: !1)
          ret i32 %y
        }
        define i32 @main(i32 %x) {
          %y = call i32 @outer(i32 %x), !dbg !DILocation(line: 3, scope: !2)
          %z = call i32 @inner(i32 %y)
          ret i32 %z
        }
        !0 = !DISubprogram(name: "inner")
        !1 = !DISubprogram(name: "outer")
        !2 = !DISubprogram(name: "main")"#;
    let cx = &Context::new();
    let mut module = text::parse(cx, source).unwrap();
    Pipeline::new().optimize(cx, &mut module).unwrap();
    let (_, body) = module.bodies().next().unwrap();
    let chain = |inst| {
        let outer = |node: &DebugNode<'_>| cx.as_md_debug(node.operand("inlinedAt"));
        let name = |node: DebugNode<'_>| {
            cx.as_md_string(cx.as_md_debug(node.operand("scope"))?.operand("name"))
        };
        let links = std::iter::successors(cx.as_md_debug(body.location(inst)), outer);
        links.map(|node| (name(node).unwrap(), node.number("line").unwrap())).collect::<Vec<_>>()
    };
    let chains: Vec<_> = body.all_insts().map(chain).collect();
    assert_eq!(chains, [vec![(&b"inner"[..], 1), (b"outer", 2), (b"main", 3)], vec![], vec![]]);
}
