//! Dominators against their definition, on random graphs.

use dxil_ir::{Block, Cfg, Context, DominatorTree};

use crate::define;

/// Whether `goal` can be reached from `roots` without passing `removed`.
fn reaches<'a>(
    edges: impl Fn(Block) -> &'a [Block],
    roots: &[Block],
    goal: Block,
    removed: Option<Block>,
) -> bool {
    let (mut waiting, mut seen) = (roots.to_vec(), Vec::new());
    while let Some(block) = waiting.pop() {
        if Some(block) != removed && !seen.contains(&block) {
            seen.push(block);
            waiting.extend(edges(block));
        }
    }
    seen.contains(&goal)
}

#[test]
fn dominators_and_frontiers_follow_their_definitions() {
    for seed in 0..300 {
        let (cx, mut random) = (Context::new(), fastrand::Rng::with_seed(seed));
        let (module, function) = define(&cx, cx.void(), &[], |b| {
            let (entry, others): (_, Vec<_>) =
                (b.current_block(), (0..random.usize(1..14)).map(|_| b.create_block()).collect());
            for &block in [entry].iter().chain(&others) {
                b.switch_to(block);
                let [first, second] = [(); 2].map(|()| others[random.usize(..others.len())]);
                match random.u32(..7) {
                    0 => b.ret_void(),
                    1 | 2 => b.br(first),
                    _ => b.cond_br(true, first, second),
                }
            }
        });
        let body = module.body(function).unwrap();
        let cfg = Cfg::new(body);
        let exits: Vec<_> =
            body.blocks().filter(|&block| cfg.successors(block).is_empty()).collect();
        for (post, tree, roots) in [
            (false, DominatorTree::new(&cfg), vec![body.entry()]),
            (true, DominatorTree::post(&cfg), exits),
        ] {
            let edges = |back: bool, block| {
                if back { cfg.predecessors(block) } else { cfg.successors(block) }
            };
            let reached =
                |goal, removed| reaches(|block| edges(post, block), &roots, goal, removed);
            let frontiers = tree.frontiers(&cfg);
            for b in body.blocks() {
                assert_eq!(tree.contains(b), reached(b, None), "seed {seed}");
                for a in body.blocks() {
                    assert_eq!(tree.dominates(a, b), !reached(b, Some(a)), "seed {seed}");
                    let enters = edges(!post, b)
                        .iter()
                        .any(|&edge| tree.contains(edge) && tree.dominates(a, edge));
                    assert_eq!(
                        frontiers.of(a).contains(&b),
                        enters && (a == b || !tree.dominates(a, b)),
                        "seed {seed}"
                    );
                }
            }
        }
        let order = cfg.reverse_postorder();
        let tree = DominatorTree::new(&cfg);
        assert!(order.iter().enumerate().all(|(at, &block)| {
            tree.parent(block).is_none_or(|parent| order[..at].contains(&parent))
        }));
    }
}
