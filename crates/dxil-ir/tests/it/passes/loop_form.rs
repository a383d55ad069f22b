//! The form that the last passes leave control flow in.

use dxil_ir::passes::Pipeline;
use dxil_ir::{
    Body, Builder, Cfg, Context, DominatorTree, Function, InstKind, IntPredicate, Loops, Module,
    text, verify,
};
use fastrand::Rng;

use super::executor;

/// Whether each loop has a preheader, one back edge, and exit blocks that only it reaches.
fn has_loop_form(body: &Body) -> bool {
    let cfg = Cfg::new(body);
    let loops = Loops::new(&cfg, &DominatorTree::new(&cfg));
    loops.irreducible_edge().is_none()
        && loops.headers().iter().all(|&header| {
            let is_inside = |block: &_| loops.contains(header, *block);
            let (back, entering): (Vec<_>, Vec<_>) =
                cfg.predecessors(header).iter().copied().partition(is_inside);
            let targets = body.blocks().filter(is_inside).flat_map(|block| cfg.successors(block));
            let mut exits = targets.filter(|block| !is_inside(block));
            back.len() == 1
                && matches!(entering[..], [preheader] if cfg.successors(preheader) == [header])
                && exits.all(|&exit| cfg.predecessors(exit).iter().all(is_inside))
        })
}

/// The targets of each block of a graph: first a later block, then later ones or earlier ones. In a reducible graph
/// those are dominators.
fn random_graph(rng: &mut Rng, is_reducible: bool) -> Vec<Vec<usize>> {
    let count = rng.usize(2..20);
    let mut dominators = vec![u32::MAX; count];
    let mut graph = Vec::new();
    dominators[0] = 0;
    for block in 0..count {
        let own = dominators[block] | 1 << block;
        let edges =
            if block + 1 == count { 0 } else { [0, 1, 1, 2, 2, 2, 2, 2, 3, 5][rng.usize(..10)] };
        let mut targets = Vec::new();
        for edge in 0..edges.max(usize::from(block == 0)) {
            let reach = if rng.bool() { count } else { count.min(block + 3) };
            targets.push(if edge > 0 && rng.u8(..3) == 0 {
                rng.choice(Vec::from_iter(
                    (0..=block).filter(|it| !is_reducible || own >> it & 1 == 1),
                ))
                .unwrap()
            } else {
                rng.usize(block + 1..reach)
            });
        }
        targets.iter().filter(|&&to| to > block).for_each(|&to| dominators[to] &= own);
        graph.push(targets);
    }
    graph
}

/// A function that hashes its path through a random graph, which goes only forward after 60 branches.
fn random_function(cx: &Context, module: &mut Module, rng: &mut Rng) -> Function {
    let function = module.add_function(cx, "main", cx.function_type(cx.i32(), &[cx.i32()]));
    let is_reducible = rng.u8(..3) > 0;
    let (mut b, graph) = (Builder::new(cx, module, function), random_graph(rng, is_reducible));
    let blocks = Vec::from_iter(graph.iter().map(|_| b.create_block()));
    let [steps, hashes @ ..] = [(); 4].map(|()| b.declare(cx.i32()));
    let seed = b.param(0);
    b.br(blocks[0]);
    for (&block, targets) in blocks.iter().zip(&graph) {
        b.switch_to(block);
        let [to, from] = [(); 2].map(|()| hashes[rng.usize(..hashes.len())]);
        if rng.bool() {
            let [old, other] = [to, from].map(|hash| b.get(hash));
            let scaled = b.mul(old, rng.u32(..) | 1);
            let mixed = b.xor(scaled, other);
            let new = b.add(mixed, seed);
            b.set(to, new);
        }
        let Some((&first, rest)) = targets.split_first() else {
            let values = hashes.map(|hash| b.get(hash));
            let sum = values.into_iter().fold(b.value(rng.u32(..)), |sum, it| b.add(sum, it));
            b.ret(sum);
            continue;
        };
        if rest.is_empty() {
            b.br(blocks[first]);
            continue;
        }
        let step = b.get(steps);
        let next = b.add(step, 1u32);
        b.set(steps, next);
        let mixed = b.xor(next, seed);
        let spread = b.mul(mixed, rng.u32(..) | 1);
        let high = b.lshr(spread, 16u32);
        let random = b.urem(high, targets.len() as u32);
        let is_early = b.icmp(IntPredicate::Ult, step, 60u32);
        let choice = b.select(is_early, random, 0u32);
        if let &[second] = rest {
            let is_first = b.icmp(IntPredicate::Eq, choice, 0u32);
            b.cond_br(is_first, blocks[first], blocks[second]);
        } else {
            b.switch(choice, blocks[first], (1u32..).zip(rest.iter().map(|&to| blocks[to])));
        }
    }
    b.finish().unwrap();
    function
}

#[test]
fn random_graphs_get_the_form_and_keep_their_results() {
    let count = std::env::var("DXIL_TEST_SEEDS").map_or(500, |count| count.parse().unwrap());
    let mut lacked_form = 0;
    for seed in 0..count {
        let (cx, mut original, rng) = (&Context::new(), Module::new(), &mut Rng::with_seed(seed));
        let main = random_function(cx, &mut original, rng);
        let inputs = [(); 12].map(|()| rng.u32(..));
        let results = |module: &Module| inputs.map(|x| executor::run(cx, module, main, &[x]));
        lacked_form += u64::from(!has_loop_form(original.body(main).unwrap()));
        for run in [Pipeline::optimize, Pipeline::legalize] {
            let mut module = original.clone();
            run(&Pipeline::new(), cx, &mut module).unwrap();
            let listing = || format!("seed {seed}:{}", text::print(cx, &module).unwrap());
            verify(cx, &module).unwrap_or_else(|error| panic!("{error}, {}", listing()));
            assert!(has_loop_form(module.body(main).unwrap()), "{}", listing());
            assert_eq!(results(&module), results(&original), "{}", listing());
        }
    }
    assert!(lacked_form > count / 4, "only {lacked_form} graphs needed the pass");
}

#[test]
fn only_a_loop_with_no_merge_block_gets_its_exits_unified() {
    let exit_blocks = |second_exit: &str| {
        let source = format!(
            "define i32 @main(i32 %x) {{
             entry:
               br label %loop
             loop:
               %i = phi i32 [ 0, %entry ], [ %next, %latch ]
               %is_last = icmp eq i32 %i, 5
               br i1 %is_last, label %done, label %body
             body:
               %square = mul i32 %i, %i
               %is_found = icmp eq i32 %square, %x
               br i1 %is_found, label %found, label %latch
             latch:
               %next = add i32 %i, 1
               br label %loop
             found:
               %sum = add i32 %square, %i
               {second_exit}
               br label %done
             done:
               %r = phi i32 [ 99, %loop ], [ %sum, %{last} ]
               ret i32 %r
             }}",
            last = if second_exit.is_empty() { "found" } else { "join" },
        );
        let cx = &Context::new();
        let mut module = text::parse(cx, &source).unwrap();
        Pipeline::new().legalize(cx, &mut module).unwrap();
        verify(cx, &module).unwrap();
        let (main, body) = module.bodies().next().unwrap();
        assert_eq!([9, 10].map(|x| executor::run(cx, &module, main, &[x])), [9 + 3, 99]);
        let cfg = Cfg::new(body);
        let loops = Loops::new(&cfg, &DominatorTree::new(&cfg));
        let is_inside = |block: &_| loops.innermost(*block).is_some();
        let is_exit = |it: &_| !is_inside(it) && cfg.predecessors(*it).iter().any(is_inside);
        body.blocks().filter(is_exit).count()
    };
    assert_eq!(exit_blocks(""), 2);
    assert_eq!(
        exit_blocks("br i1 %is_last, label %arm, label %join  arm: br label %join  join:"),
        1
    );
}

#[test]
fn unifying_exits_never_puts_a_handle_in_a_phi() {
    let source = "
        %dx.types.Handle = type { i8* }
        declare %dx.types.Handle @make()
        declare void @use(%dx.types.Handle)
        define void @main(i1 %a, i1 %b) {
        entry:
          br label %loop
        loop:
          br i1 %a, label %done, label %body
        body:
          %handle = call %dx.types.Handle @make()
          br i1 %b, label %found, label %loop
        found:
          br i1 %a, label %used, label %done
        used:
          call void @use(%dx.types.Handle %handle)
          br label %done
        done:
          ret void
        }";
    let cx = &Context::new();
    let mut module = text::parse(cx, source).unwrap();
    Pipeline::new().legalize(cx, &mut module).unwrap();
    verify(cx, &module).unwrap();
    let (_, body) = module.bodies().next().unwrap();
    assert!(has_loop_form(body));
    assert_eq!(body.blocks().flat_map(|block| body.phis(block)).count(), 0);
}

#[test]
fn a_latch_that_would_mislead_a_translator_gets_another_behind_it() {
    let is_replaced = |first: &str, second: &str, last: &str| {
        let source = format!(
            "define void @main(i1 %c) {{
             entry: br label %a
             a: br i1 %c, label %b, label %{first}
             b: br i1 %c, label %d, label %{second}
             d: br i1 %c, label %latch, label %{first}
             latch: br {last}
             other: ret void
             done: ret void
             }}"
        );
        let cx = &Context::new();
        let mut module = text::parse(cx, &source).unwrap();
        let blocks = Vec::from_iter(module.bodies().next().unwrap().1.blocks());
        Pipeline::new().legalize(cx, &mut module).unwrap();
        let (_, body) = module.bodies().next().unwrap();
        assert!(has_loop_form(body));
        !body.successors(blocks[4]).contains(&blocks[1])
    };
    let (jump, branch) = ("label %a", "i1 %c, label %a, label %done");
    assert!(!is_replaced("done", "latch", jump) && !is_replaced("done", "latch", branch));
    assert!(is_replaced("latch", "done", jump), "four edges meet in it");
    assert!(is_replaced("latch", "other", branch), "the loop has another exit block");
    assert!(is_replaced("done", "done", branch), "the loop has four exits");
}

#[test]
fn an_address_is_computed_again_outside_its_loop() {
    let source = "
        define i32 @main(i32 %x) {
        entry:
          %squares = alloca [8 x i32]
          br label %loop
        loop:
          %i = phi i32 [ 0, %entry ], [ %next, %loop ]
          %slot = getelementptr inbounds [8 x i32], [8 x i32]* %squares, i32 0, i32 %i
          %square = mul i32 %i, %i
          store i32 %square, i32* %slot
          %next = add i32 %i, 1
          %again = icmp ult i32 %i, %x
          br i1 %again, label %loop, label %done
        done:
          %last = load i32, i32* %slot
          ret i32 %last
        }";
    let cx = &Context::new();
    let mut module = text::parse(cx, source).unwrap();
    Pipeline::new().legalize(cx, &mut module).unwrap();
    verify(cx, &module).unwrap();
    let (main, body) = module.bodies().next().unwrap();
    assert_eq!(executor::run(cx, &module, main, &[5]), 25);
    let load = body.all_insts().find(|&it| matches!(body.kind(it), InstKind::Load { .. })).unwrap();
    assert_eq!(body.block_of(body.operands(load)[0].as_inst().unwrap()), body.block_of(load));
}

#[test]
fn each_hint_goes_to_the_latch_of_its_loop() {
    let source = r#"
        define void @main(i32 %x, i1 %c) {
        entry:
          br label %outer
        outer:
          br label %inner
        inner:
          br i1 %c, label %inner, label %both, !dbg !DILocation(line: 1, scope: !0)
        both:
          switch i32 %x, label %rest [ i32 0, label %outer  i32 1, label %inner ],
            !dbg !DILocation(line: 2, scope: !0), !llvm.loop !1
        rest:
          br i1 %c, label %outer, label %done, !dbg !DILocation(line: 3, scope: !0), !llvm.loop !2
        done:
          ret void
        }
        !0 = !DISubprogram(name: "main")
        !1 = distinct !{!1, !{!"llvm.loop.unroll.disable"}}
        !2 = distinct !{!2, !{!"llvm.loop.unroll.full"}}"#;
    let cx = &Context::new();
    let mut module = text::parse(cx, source).unwrap();
    let kind = cx.attachment_kind("llvm.loop");
    let hints = |body: &Body| {
        Vec::from_iter(body.all_insts().filter_map(|inst| body.attachment(inst, kind)))
    };
    let [inner, outer] = hints(module.bodies().next().unwrap().1)[..] else { panic!() };
    Pipeline::new().legalize(cx, &mut module).unwrap();

    let (_, body) = module.bodies().next().unwrap();
    let cfg = Cfg::new(body);
    let loops = Loops::new(&cfg, &DominatorTree::new(&cfg));
    let latches = loops.headers().iter().map(|&header| {
        let latch = cfg.predecessors(header).iter().find(|&&from| loops.contains(header, from));
        let jump = body.terminator(*latch.unwrap()).unwrap();
        let line = cx.as_md_debug(body.location(jump)).and_then(|it| it.number("line"));
        (body.attachment(jump, kind), line)
    });
    assert!(has_loop_form(body));
    assert_eq!(Vec::from_iter(latches), [(Some(outer), Some(3)), (Some(inner), Some(2))]);
    assert_eq!(hints(body).len(), 2);
}
